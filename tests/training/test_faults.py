"""Whole jobs whose ranks freeze, die, fail or get SLURM's signal."""

import os
import signal
import time

import numpy as np
import pytest
import torch

from synvec.training.checkpoints import Stopped, read_checkpoint
from synvec.training.links import RankLost
from tests.forking import Forked, forked
from tests.support import REPOSITORY, runs_in, toy_overrides, train
from tests.training.test_cluster import free_port

JOB = "trainer=ddp_cpu", "+callbacks.fault._target_=tests.training.faults.Fault"


@pytest.fixture(autouse=True)
def with_little_patience(monkeypatch):
    monkeypatch.setenv("SYNVEC_RANK_TIMEOUT", "4")
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY), prepend=os.pathsep)


def test_no_fault_changes_the_vectors_of_the_same_command(tmp_path, monkeypatch, similarity):
    job = *JOB, "model.epochs=3"
    broken = *job, "checkpoint_seconds=0", "score_every=0.3", *similarity

    def saved_step():
        return read_checkpoint(runs_in(tmp_path)[0].checkpoint)["global_step"]

    monkeypatch.setenv("FAULT", "1 SIGSTOP 40")
    with pytest.raises(RankLost, match=r"Rank 1 froze.*same command resumes"):
        train(tmp_path, *broken)
    assert "Rank 1 froze" in runs_in(tmp_path)[0].record["error"] and saved_step() == 32

    monkeypatch.setenv("FAULT", "all SIGUSR2 35")
    requeued = []
    earlier = signal.signal(signal.SIGUSR2, lambda *_: requeued.append(saved_step()))
    with pytest.raises(Stopped):
        train(tmp_path, *broken)
    signal.signal(signal.SIGUSR2, earlier)
    assert requeued == [50]

    monkeypatch.setenv("FAULT", "1 SIGKILL 70")
    with pytest.raises(RankLost, match="Rank 1 ended unexpectedly"):
        train(tmp_path, *broken)
    assert saved_step() == 64

    monkeypatch.setenv("FAULT", "0 busy 70")
    resumed = train(tmp_path, *broken)

    monkeypatch.delenv("FAULT")
    destroy = torch.distributed.destroy_process_group
    monkeypatch.setattr(torch.distributed, "destroy_process_group", lambda: time.sleep(99))
    whole = train(tmp_path / "whole", *job)
    destroy()
    assert np.array_equal(resumed.vectors.matrix, whole.vectors.matrix)


def test_a_frozen_rank_zero_is_ended_by_the_others(tmp_path):
    done = forked("train", *toy_overrides(tmp_path, *JOB), cwd=tmp_path, FAULT="0 SIGSTOP 3")
    assert done.returncode == -signal.SIGKILL and "Traceback" not in done.stderr
    assert "Rank 0 froze" in done.stderr and "same command resumes" in done.stderr


def test_under_srun_a_job_trains_and_the_next_names_a_rank_that_fails_alone(tmp_path):
    srun = {"SLURM_STEP_ID": "0", "SLURM_NTASKS": "2", "SLURM_NODEID": "0", "FAULT": "1 error 40"}
    srun |= {"SLURM_STEP_NODELIST": "127.0.0.1", "MASTER_PORT": str(free_port())}
    job = "train", "-m", *toy_overrides(tmp_path, *JOB, "model.epochs=1,2")
    tasks = [Forked(*job, cwd=tmp_path, SLURM_PROCID=n, SLURM_LOCALID=n, **srun) for n in "01"]
    first, second = (task.finish() for task in tasks)
    assert first.returncode == second.returncode == 1
    assert "Rank 1 failed" in first.stderr and "no room" in first.stderr
    assert sorted(run.record["status"] for run in runs_in(tmp_path)) == ["failed", "finished"]
