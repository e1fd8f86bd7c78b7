"""Whole jobs on two processes, whose ranks die, fail, freeze or are told to stop."""

import lzma
import os
import signal
import time
from itertools import islice

import numpy as np
import pytest

from synvec import SynvecError
from synvec.training.checkpoints import Stopped, read_checkpoint
from tests.forking import Forked
from tests.support import REPOSITORY, runs_in, text_corpus, toy_overrides, train
from tests.training.test_cluster import free_port

pytestmark = pytest.mark.slow
JOB = "trainer=ddp_cpu", "+callbacks.fault._target_=tests.training.faults.Fault"


@pytest.fixture(autouse=True)
def with_the_tests_importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY), prepend=os.pathsep)


def saved_step(folder):
    return read_checkpoint(runs_in(folder)[0].checkpoint)["global_step"]


def test_no_fault_changes_the_vectors_of_the_same_command(tmp_path, monkeypatch):
    job = *JOB, "model.epochs=3", "checkpoint_seconds=0"
    monkeypatch.setenv("FAULT", "1 SIGKILL 40")
    with pytest.raises(SynvecError, match=r"(?s)Rank 1 was ended by SIGKILL.*same command resumes"):
        train(tmp_path, *job)
    assert saved_step(tmp_path) == 32

    monkeypatch.setenv("FAULT", "0 requeue 35")
    requeued = []
    earlier = signal.signal(signal.SIGUSR2, lambda *_: requeued.append(saved_step(tmp_path)))
    with pytest.raises(Stopped):
        train(tmp_path, *job)
    signal.signal(signal.SIGUSR2, earlier)
    assert requeued == [50]

    monkeypatch.delenv("FAULT")
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    resumed, whole = train(tmp_path, *job), train(tmp_path / "whole", *job)
    assert np.array_equal(resumed.vectors.matrix, whole.vectors.matrix)
    assert [signal.getsignal(number) for number in signal.valid_signals()] == handlers


def test_a_command_on_real_text_is_killed_and_resumes(tmp_path, real_data, from_a_wheel):
    with lzma.open(real_data / "corpus" / "english.txt.xz", "rt", encoding="utf-8") as stream:
        corpus = text_corpus(tmp_path, "".join(islice(stream, 3000)))
    job = *corpus, "trainer=ddp_cpu", "model.epochs=8", "checkpoint_seconds=0"
    arguments = "train", *toy_overrides(tmp_path, *job)
    process = from_a_wheel.start(*arguments, cwd=tmp_path)
    while process.poll() is None and not list(tmp_path.glob("runs/*/*/last.ckpt")):
        time.sleep(0.01)
    process.kill()
    process.communicate(timeout=100)  # which ends only when the ranks have closed their output
    (run,) = runs_in(tmp_path)
    assert not run.has_vectors
    step = saved_step(tmp_path)
    printed = from_a_wheel.start(*arguments, cwd=tmp_path).communicate()[1]
    assert f"from the checkpoint at step {step}" in printed
    assert run.record["status"] == "finished" and run.record["processes"] == 2


def test_a_frozen_rank_ends_the_job_after_the_groups_timeout(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNVEC_RANK_TIMEOUT", "8")
    monkeypatch.setenv("FAULT", "1 hang 3")
    with pytest.raises(SynvecError, match=r"(?si)Rank 0 failed.*time.*same command resumes"):
        train(tmp_path, *JOB)


def test_under_srun_a_job_trains_and_the_next_names_a_rank_that_fails_alone(tmp_path):
    srun = {"SLURM_STEP_ID": "0", "SLURM_NTASKS": "2", "SLURM_NODEID": "0", "FAULT": "1 error 40"}
    srun |= {"SLURM_STEP_NODELIST": "127.0.0.1", "MASTER_PORT": str(free_port())}
    job = "train", "-m", *toy_overrides(tmp_path, *JOB, "model.epochs=1,2")
    tasks = [Forked(*job, cwd=tmp_path, SLURM_PROCID=n, SLURM_LOCALID=n, **srun) for n in "01"]
    first, second = (task.finish() for task in tasks)
    assert first.returncode == second.returncode == 1
    assert "Rank 1 failed" in second.stderr and "no room" in second.stderr
    assert sorted(run.record["status"] for run in runs_in(tmp_path)) == ["failed", "finished"]
