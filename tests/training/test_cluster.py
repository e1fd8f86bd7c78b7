"""Two real processes over gloo."""

import lzma
import os
import signal
import socket
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch

import synvec
from synvec.errors import SynvecError
from tests.support import (
    REPOSITORY,
    SYNVEC,
    command,
    runs_in,
    text_corpus,
    toy_overrides,
    train,
    wandb_runs,
)


def on_two_nodes(*arguments, cwd):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--nproc-per-node=1"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    variables = os.environ | {"PYTHONPATH": str(REPOSITORY)}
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
        "model=gbow optimizer.merge=touched": "contexts",
        "model=glove optimizer.merge=mean": "words",
        "model=ssg optimizer.merge=sum": "words",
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


def test_a_multirun_works_under_torchrun(tmp_path, similarity):
    overrides = toy_overrides(tmp_path, *similarity, "trainer.num_nodes=2", "model=gsg,won")
    on_two_nodes("-m", "synvec", "train", "--multirun", *overrides, cwd=tmp_path)
    records = [run.record for run in runs_in(tmp_path)]
    assert [(r["status"], r["processes"]) for r in records] == [("finished", 2)] * 2


def test_a_multirun_gives_one_run_a_job_though_one_of_them_fails(tmp_path):
    grid = "trainer=ddp_cpu", "logger=wandb", "optimizer.lr=0.025,1e30,0.05"
    done = command("train", "-m", *toy_overrides(tmp_path, *grid), cwd=tmp_path)
    assert done.returncode == 1 and "2 finished in 2 runs, 1 failed" in done.stderr
    assert "Traceback" not in done.stderr and "diverged" in done.stderr
    ids = [logged["id"] for run in runs_in(tmp_path) for logged in wandb_runs(run)]
    assert len(ids) == len(set(ids)) == 3


def test_sigterm_saves_and_the_ranks_resume_exactly(tmp_path):
    job = "trainer=ddp_cpu", "model=won", "optimizer.batch_size=4"
    process = subprocess.Popen([*SYNVEC, "train", *toy_overrides(tmp_path, *job)], cwd=tmp_path)
    while process.poll() is None and not any(
        "train/loss" in file.read_text() for file in tmp_path.glob("runs/*/history.csv")
    ):
        time.sleep(0.02)
    process.send_signal(signal.SIGTERM)
    assert process.wait(120) == 128 + signal.SIGTERM
    (run,) = runs_in(tmp_path)
    assert run.checkpoint.exists() and not run.has_vectors
    resumed, whole = train(tmp_path, *job), train(tmp_path / "whole", *job)
    assert np.array_equal(resumed.vectors.matrix, whole.vectors.matrix)


def test_two_processes_score_no_worse_than_one_on_real_text(tmp_path, real_data):
    with lzma.open(real_data / "corpus" / "english.txt.xz", "rt", encoding="utf-8") as stream:
        corpus = text_corpus(tmp_path, "".join(islice(stream, 120_000)))
    job = *corpus[:3], "model.dim=48", "model.epochs=4", "threads=1", "task=[men]", "logger=csv"
    job += f"output_dir={tmp_path}", f"data_dir={real_data}"
    one, two = (synvec.train(*job, f"trainer={name}").scores["men"] for name in ("cpu", "ddp_cpu"))
    assert one > 0.25 and two > one - 0.02


def test_a_launcher_of_another_size_is_named(tmp_path, monkeypatch):
    for name, value in {"TORCHELASTIC_RUN_ID": "x", "WORLD_SIZE": "4", "RANK": "0"}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SynvecError, match="4 processes were started"):
        train(tmp_path, "trainer=ddp_cpu")
