import csv
import os
import random
import signal
import time
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import torch

from synvec.errors import SynvecError
from synvec.models.progress import Progress
from synvec.training.checkpoints import Stopped, read_checkpoint
from tests.forking import Forked
from tests.support import TRAINED_MODELS, runs_in, toy_overrides, train, wandb_runs

SMALL_BATCHES = "optimizer.batch_size=24"
WITH_SUBWORDS = [f"{model} model.subwords=true" for model in ("gsg", "glove", "won")]


def stop(monkeypatch, step, folder, *overrides, number=signal.SIGTERM):
    """Train until a real signal arrives during the given step."""

    def show(self, trainer, model, show=Progress._log):
        show(self, trainer, model)
        if trainer.global_step == step:
            os.kill(os.getpid(), number)

    with monkeypatch.context() as patch, pytest.raises(Stopped) as stopped:
        patch.setattr(Progress, "_log", show)
        train(folder, *overrides)
    assert stopped.value.code == 128 + number
    run = runs_in(folder)[0]
    assert read_checkpoint(run.checkpoint)["global_step"] == step and not run.has_vectors
    return run


def curves(run):
    with (run.path / "history.csv").open() as stream:
        return [row for row in csv.reader(stream) if "second" not in row[1]]


@pytest.mark.parametrize(
    "job", [*TRAINED_MODELS, "won_fused", "glove optimizer=adagrad", *WITH_SUBWORDS]
)
def test_a_resumed_run_ends_bit_for_bit_as_an_unbroken_one(tmp_path, monkeypatch, job):
    overrides = *f"model={job}".split(), "model.subsample=0.02"
    if job == "won_fused":
        overrides = "model=won", f"model.fuse_with={train(tmp_path / 'source').path}"
    overrides += (SMALL_BATCHES,) * ("won" in job or "lstmlm" in job)
    whole = train(tmp_path / "whole", *overrides)
    steps = read_checkpoint(whole.checkpoint)["global_step"]
    for step in (4, steps // 2, steps):  # mid-epoch, at an epoch's end, and at the very end
        stop(monkeypatch, step, tmp_path / "broken", *overrides)
    resumed = train(tmp_path / "broken", *overrides)
    assert np.array_equal(resumed.vectors.matrix, whole.vectors.matrix)
    assert curves(resumed) == curves(whole)


def test_the_time_of_training_covers_all_legs(tmp_path, monkeypatch):
    stop(monkeypatch, 63, tmp_path)
    record = train(tmp_path).record
    assert record["timings"]["train"] >= record["metrics"]["train/seconds"]


def test_ctrl_c_saves_and_wandb_goes_on_under_its_id(tmp_path, monkeypatch):
    handler = signal.getsignal(signal.SIGINT)
    run = stop(monkeypatch, 9, tmp_path, "logger=wandb", number=signal.SIGINT)
    assert signal.getsignal(signal.SIGINT) is handler and run.record["status"] == "failed"
    time.sleep(1)  # W&B names an offline folder by the second
    first, second = wandb_runs(train(tmp_path, "logger=wandb"))
    assert first["id"] == second["id"] and (first["exit_code"], second["exit_code"]) == (1, 0)
    assert second["history"][0]["train/step"] == 10


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_checkpoint_is_named_and_left_alone(tmp_path, monkeypatch, damage):
    run = stop(monkeypatch, 3, tmp_path)
    content = bytearray(run.checkpoint.read_bytes())
    content[len(content) // 2] ^= 0xFF
    run.checkpoint.write_bytes(content := content[:999] if damage == "cut" else content)
    with pytest.raises(SynvecError, match=r"last\.ckpt is damaged"):
        train(tmp_path)
    assert run.checkpoint.read_bytes() == content


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
def test_a_checkpoint_that_cannot_be_written_is_named_and_the_last_one_stays(tmp_path, monkeypatch):
    def save_to_a_full_disk(checkpoint, stream, save=torch.save):
        if isinstance(stream, BytesIO):
            return save(checkpoint, stream)
        with Path("/dev/full").open("wb", buffering=0) as full:
            save(checkpoint, full)

    run = stop(monkeypatch, 3, tmp_path)
    monkeypatch.setattr(torch, "save", save_to_a_full_disk)
    with pytest.raises(SynvecError, match="No space left"):
        train(tmp_path, "checkpoint_seconds=0")
    assert read_checkpoint(run.checkpoint)["global_step"] == 3


def test_a_changed_world_size_is_named(tmp_path, monkeypatch):
    stop(monkeypatch, 3, tmp_path)
    with pytest.raises(SynvecError, match=r"begun on 1 process.*now there are 2"):
        train(tmp_path, "trainer=ddp_cpu")


@pytest.mark.slow
@pytest.mark.parametrize("job", ["model=gbow model.epochs=6", f"model=won {SMALL_BATCHES}"])
def test_sigkill_at_any_moment_loses_nothing(tmp_path, job):
    overrides = *job.split(), "checkpoint_seconds=0"
    arguments = ["train", *toy_overrides(tmp_path / "killed", *overrides)]

    def checkpoints():
        return [path.stat().st_mtime_ns for path in tmp_path.glob("killed/runs/*/*/last.ckpt")]

    for delay in random.Random(0).sample(range(40), 2):
        before, doomed = checkpoints(), Forked(*arguments, cwd=tmp_path)
        doomed.wait_until(lambda before=before: checkpoints() != before)
        time.sleep(delay / 1000)
        assert doomed.finish(sending=signal.SIGKILL).returncode == -signal.SIGKILL
    assert not runs_in(tmp_path / "killed")[0].has_vectors
    resumed, whole = train(tmp_path / "killed", *job.split()), train(tmp_path, *job.split())
    assert np.array_equal(resumed.vectors.matrix, whole.vectors.matrix)
    assert curves(resumed) == curves(whole)
    left = resumed.checkpoint.parent.iterdir()  # a kill just after a save leaves an empty lock
    assert [path.name for path in left if path.suffix != ".lock"] == ["last.ckpt"]
