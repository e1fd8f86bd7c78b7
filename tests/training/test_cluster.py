"""Two real processes over gloo."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from tests.forking import forked
from tests.support import (
    REPOSITORY,
    runs_in,
    text_corpus,
    toy_overrides,
    wandb_runs,
)

pytestmark = pytest.mark.slow


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def on_two_nodes(*arguments, cwd):
    port = free_port()
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--nproc-per-node=1"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(REPOSITORY), *sys.path])}
    nodes = [
        subprocess.Popen([*torchrun, f"--node-rank={node}", *arguments], cwd=cwd, env=variables)
        for node in (0, 1)
    ]
    try:
        assert [node.wait(300) for node in nodes] == [0, 0]
    finally:
        for node in nodes:
            node.terminate()


def test_ranks_end_equal_and_learn_from_each_other(tmp_path):
    lines = "\n".join(f"a{n} b{n} c{n} the" for n in range(200))
    shared = " ".join([*text_corpus(tmp_path, lines), "trainer.num_nodes=2", "model.epochs=1"])
    tables = {
        "model=gsg": "contexts",
        "model=gbow": "contexts",
        "model=glove": "words",
        "model=ssg": "words",
        "model=fasttext": "contexts",
        "model=won optimizer.batch_size=8 model.subwords=true": "table",
        "model=gsg optimizer=sgd": "contexts",
        "model=won optimizer.batch_size=8": "table",
        "model=lstmlm optimizer.batch_size=8": "table",
    }
    script = Path(__file__).with_name("each_rank.py")
    on_two_nodes(script, tmp_path, *(f"{job} {shared}" for job in tables), cwd=tmp_path)
    for number, (job, table) in enumerate(tables.items()):
        first, second = (torch.load(tmp_path / f"{number}-{rank}.pt") for rank in (0, 1))
        torch.testing.assert_close(first["after"], second["after"], rtol=0, atol=0)
        only_second = sorted(set(second["seen"]) - set(first["seen"]))
        moved = (first["after"][table] != first["before"][table]).any(1)[only_second]
        assert len(moved) and moved.float().mean() > 0.8, job


def test_a_multirun_works_under_torchrun_with_a_job_that_has_no_steps(tmp_path, similarity):
    grid = "model=svd,won_fused", "++model.pretrain=[model=sgns,model.epochs=1]"
    overrides = toy_overrides(tmp_path, *similarity, "trainer.num_nodes=2", *grid)
    on_two_nodes("-m", "synvec", "train", "--multirun", *overrides, cwd=tmp_path)
    records = [run.record for run in runs_in(tmp_path)]
    assert [(r["status"], r["processes"]) for r in records] == [("finished", n) for n in (2, 1, 2)]


def test_a_multirun_gives_one_run_a_job_though_one_of_them_fails(tmp_path):
    grid = "trainer=ddp_cpu", "logger=wandb", "optimizer.lr=1e30,0.05"
    done = forked("train", "-m", *toy_overrides(tmp_path, *grid), cwd=tmp_path)
    assert done.returncode == 1 and "1 finished in 1 run, 1 failed" in done.stderr
    assert "Traceback" not in done.stderr and "diverged" in done.stderr
    ids = [logged["id"] for run in runs_in(tmp_path) for logged in wandb_runs(run)]
    assert len(ids) == len(set(ids)) == 2
