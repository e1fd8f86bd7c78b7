"""The variables that SLURM and torchrun set, here set by hand."""

import os

import pytest
import torch

import synvec
from synvec.errors import SynvecError
from synvec.training.placement import Placement
from tests.support import train

SALLOC = {"SLURM_JOB_ID": 7, "SLURM_NTASKS": 8, "SLURM_PROCID": 0, "SLURM_LOCALID": 0}
SRUN = SALLOC | {"SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 4, "SLURM_NODEID": 0}
THIRD_TASK = SRUN | {"SLURM_PROCID": 2, "SLURM_LOCALID": 2}


@pytest.fixture
def started(monkeypatch):
    def start(variables, gpus=0):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
        monkeypatch.setattr("synvec.training.placement.check_gpu", lambda *_: None)

    return start


@pytest.mark.parametrize(
    "step",
    [
        {},
        {"SLURM_STEP_ID": 4294967290},
        {"SLURM_STEP_ID": -6},
        {"SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 1},
        {"SLURM_STEP_ID": 0, "SLURM_PTY_PORT": 1},
    ],
)
def test_a_shell_inside_an_allocation_is_one_process(started, monkeypatch, step):
    started(SALLOC | step)
    monkeypatch.setattr(os, "isatty", lambda descriptor: "SLURM_PTY_PORT" in step)
    assert Placement("cpu", 1, 1).size == 1
    place = Placement("cpu", 2, 1)
    assert place.size == 2 and not place.is_launched


def test_a_job_trains_alone_in_a_shell_inside_an_allocation(started, tmp_path):
    started(SALLOC)
    assert train(tmp_path, "model.epochs=1").record["processes"] == 1


def test_each_of_sruns_tasks_evaluates_by_itself(started, tmp_path, similarity):
    started(THIRD_TASK)
    (tmp_path / "v.txt").write_text("dog 1 0\nfox 1 .1\nhorse 1 .2\nin 0 1\n")
    keys = f"vectors={tmp_path / 'v.txt'}", "logger=csv", f"output_dir={tmp_path}"
    assert synvec.evaluate(*keys, *similarity).results["similarity"]["covered"] == 3


def test_a_list_of_devices_names_the_gpu_to_check(started):
    started({}, gpus=4)
    assert Placement("gpu", [2], 1).gpu == 2


@pytest.mark.parametrize("devices", ["auto", 4])
def test_sruns_tasks_take_one_of_the_nodes_gpus_each(started, devices):
    started(THIRD_TASK, gpus=8)
    place = Placement("gpu", devices, 1)
    assert (place.rank, place.size, place.environment.local_rank()) == (2, 4, 2)
    assert place.trainer_keywords == {"devices": 4}


@pytest.mark.parametrize("devices", ["auto", 4])
@pytest.mark.parametrize("own", [{"SLURM_GPUS_PER_TASK": 1}, {"SLURM_TRES_PER_TASK": "gres/gpu=1"}])
def test_a_task_that_sees_only_its_own_gpu_uses_that(started, devices, own):
    started(THIRD_TASK | own, gpus=1)
    place = Placement("gpu", devices, 1)
    assert (place.rank, place.size, place.environment.local_rank()) == (2, 4, 0)
    assert place.trainer_keywords == {"devices": 1, "num_nodes": 4}


@pytest.mark.parametrize(
    ("variables", "settings", "message"),
    [
        (SRUN, ("cpu", 1, 1), "4 processes were started"),
        ({"TORCHELASTIC_RUN_ID": "x", "WORLD_SIZE": 4}, ("cpu", 2, 1), "4 processes were started"),
        (SRUN, ("gpu", "auto", 1), "need 4 GPUs, and there are 1"),
        (THIRD_TASK, ("cpu", 2, 2), "equally many on each machine"),
        ({}, ("cpu", 1, 2), "needs torchrun or srun"),
        ({}, ("gpu", 2, 1), "asks for 2 GPUs"),
    ],
)
def test_settings_that_do_not_fit_the_launcher_are_named(started, variables, settings, message):
    started(variables, gpus=1)
    with pytest.raises(SynvecError, match=message):
        Placement(*settings)


@pytest.mark.skipif(torch.cuda.is_available(), reason="this torch can use its GPU")
def test_a_gpu_that_torch_cannot_use_is_named_before_the_corpus_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)  # as the driver would report it
    with pytest.raises(SynvecError, match=r"cannot use GPU 0.*cu126"):
        train(tmp_path, "trainer=gpu")
    assert not list(tmp_path.iterdir())
