"""`hydra/launcher=gpus`, on stand-in GPUs."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from filelock import FileLock, Timeout

from synvec import gpus
from synvec.config.composing import compose_with_hydra_node
from synvec.config.gpu_workers import GpuWorkers
from synvec.errors import SynvecError
from synvec.threads import usable_cores
from synvec.training.placement import Placement
from tests.forking import forked
from tests.stand_in_gpus import cards
from tests.support import REPOSITORY, command, runs_in, toy_overrides, train

SWEEPS = str(REPOSITORY / "sweeps")
STAND_INS = REPOSITORY / "tests" / "stand_in_gpus"
WITNESS = "model=random", "model._target_=witness.Witness"
# A prerequisite run for each job.
BASE = (
    "+model.base=['model=random', 'model._target_=witness.Witness', "
    "'+model.role=base-${model.role}']"
)
# One process runs all the commands, so that they share joblib's workers, which are slow to start.
COMMANDS = """
import json, os, sys
from contextlib import suppress
from synvec import cli
for name, arguments in json.loads(sys.argv[1]).items():
    os.mkdir("seen")
    sys.argv = ["synvec", *arguments]
    with suppress(SystemExit):
        cli.main()
    os.rename("seen", f"{name}/seen")
"""


@pytest.fixture
def four_gpus(monkeypatch):
    cards.install(monkeypatch.setattr)
    monkeypatch.setattr(gpus, "process_pool", ThreadPoolExecutor)
    monkeypatch.setenv(gpus.VISIBLE, "")  # so that whatever a worker sets is undone
    monkeypatch.delenv(gpus.VISIBLE)
    gpus.check_gpus.cache_clear()
    yield
    gpus.check_gpus.cache_clear()


def sweep_config(folder, *overrides):
    return compose_with_hydra_node("gpus", [f"output_dir={folder}", *overrides], SWEEPS)


@pytest.mark.parametrize(("visible", "count"), [(None, 4), ("3,1,0", 3), ("GPU-8f6a", 1)])
def test_as_many_jobs_and_trials_run_at_once_as_gpus_are_visible(
    four_gpus, monkeypatch, tmp_path, visible, count
):
    if visible:
        monkeypatch.setenv(gpus.VISIBLE, visible)
    hydra = sweep_config(tmp_path, "hydra/sweeper=optuna").hydra
    assert hydra.launcher.n_jobs == hydra.sweeper.n_jobs == count


@pytest.mark.parametrize(
    ("visible", "overrides", "message"),
    [
        ("0,1,2,3", [], "GPU 2 is full (CUDA error: out of memory)"),
        ("3,2", [], "GPU 2 is full"),
        ("1,7,0", [], "GPU 7 is missing"),
        ("", [], "GPU 0 is missing: torch finds 0 GPUs"),
        ("0,1", ["trainer=cpu"], "Set trainer=gpu"),
        ("0,1", ["trainer.devices=[1]"], "not with trainer.devices"),
    ],
)
def test_a_sweep_that_cannot_use_its_gpus_does_not_begin(
    four_gpus, monkeypatch, tmp_path, capsys, visible, overrides, message
):
    monkeypatch.setenv(gpus.VISIBLE, visible)
    config = sweep_config(tmp_path, *overrides)
    with pytest.raises(SystemExit):
        GpuWorkers(config.hydra.launcher.n_jobs).on_multirun_start(config)
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("devices", "message"),
    [
        ("[2]", "GPU 2 is full"),
        ("[5]", "GPU 5 is missing"),
        ("auto", "GPU 2 is full"),
        ("[0,5]", "GPU 5 is missing"),
    ],
)
def test_a_job_names_its_bad_gpu_before_it_reads_the_corpus(four_gpus, tmp_path, devices, message):
    with pytest.raises(SynvecError, match=message):
        train(tmp_path, "model=random", "trainer=gpu", f"trainer.devices={devices}")
    assert not list(tmp_path.iterdir())


def test_a_worker_beyond_the_gpus_takes_turns_on_one(four_gpus, tmp_path):
    config = sweep_config(tmp_path, f"hydra.sweep.dir={tmp_path}")
    others = [FileLock(tmp_path / f".worker-{number}.lock") for number in range(6)]
    for lock in others:
        lock.acquire()
    workers = GpuWorkers(4)
    workers.on_job_start(config)
    with pytest.raises(SynvecError, match="GPU 2 is full"):  # the job's own check, of its GPU 0
        Placement("gpu", 1)
    turn = FileLock(tmp_path / ".gpu-2.lock", blocking=False)
    with pytest.raises(Timeout):
        turn.acquire()
    workers.on_job_end(config, job_return=None)
    with turn:
        assert turn.is_locked


@pytest.mark.slow
def test_the_command_ends_at_the_error_though_hydra_ignores_those_of_callbacks(tmp_path):
    grid = "train", "-cd", SWEEPS, "-cn", "gpus", *toy_overrides(tmp_path, "trainer=cpu")
    done = forked(*grid, cwd=tmp_path, CUDA_VISIBLE_DEVICES="0")
    assert done.returncode == 1 and done.stderr.startswith("error: hydra/launcher=gpus")
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """The folder and the output of a grid, an Optuna search and a `tune`, on GPUs 3 and 1."""
    folder = tmp_path_factory.mktemp("gpus")
    words = ["dog", "fox", "horse", "owl", "quickly", "often", "oslo", "quito", "rice", "apple"]
    rows = [f"{a} {b} {len(a + b)}" for a in words for b in words if a < b]
    (folder / "pairs.txt").write_text("\n".join(rows))
    (folder / "space.yaml").write_text(yaml.safe_dump({"params": {"model.dim": [4, 8]}}))
    paired = "+model.role=paired", "task=[similarity]", "task.similarity.path=pairs.txt"

    def job(name, *overrides):
        given = toy_overrides(folder / name, *WITNESS, *overrides)
        return [o for o in given if o not in ("threads=1", "model.dim=12")]

    on_gpus = ["train", "-cd", SWEEPS, "-cn", "gpus"]
    grid = job("grid", "+model.role=slow,failing,last", BASE)
    optuna = job("optuna", *paired, "hydra/sweeper=optuna", "objective=similarity/score")
    tune = job("tune", *paired, "trainer=gpu", "space=space.yaml", "trials=2", "seeds=1")
    commands = {
        "grid": on_gpus + grid,
        "optuna": [*on_gpus, *optuna, "seed=1,2", "hydra/sweeper/sampler=grid"],
        "tune": ["tune", "-m", "hydra/launcher=gpus", "worker=1,2", "finalists=1", *tune],
    }
    done = command(
        json.dumps(commands),
        cwd=folder,
        launcher=[sys.executable, "-c", COMMANDS],
        CUDA_VISIBLE_DEVICES="3,1",
        PYTHONPATH=os.pathsep.join([str(STAND_INS), os.environ.get("PYTHONPATH", "")]),
    )
    return folder, done


def notes_in(folder):
    return {file.name: json.loads(file.read_text()) for file in folder.glob("seen/*")}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["grid", "optuna", "tune"])
def test_each_worker_has_a_gpu_of_its_own_and_its_share_of_the_cores(swept, name):
    folder, done = swept
    workers = {(note["process"], note["gpus"]) for note in notes_in(folder / name).values()}
    assert sorted(gpu for _, gpu in workers) == ["1", "3"], done.stderr
    assert len({process for process, _ in workers}) == 2
    finished = [run for run in runs_in(folder / name) if run.has_vectors]
    threads = {run.record["hardware"]["threads"] for run in finished}
    assert threads == {max(1, usable_cores() // 2)}


@pytest.mark.slow
def test_the_next_job_and_its_prerequisite_take_the_gpu_of_a_failed_one(swept):
    folder, done = swept
    assert "3 jobs: 2 finished in 2 runs, 1 failed" in done.stderr
    gpu = {name.removesuffix("-100-1"): x["gpus"] for name, x in notes_in(folder / "grid").items()}
    assert gpu["failing"] == gpu["base-last"] == gpu["last"] != gpu["slow"] == gpu["base-slow"]


@pytest.mark.slow
def test_the_searches_finish_and_tunes_workers_share_one(swept):
    folder, done = swept
    assert "The best trial is #" in done.stdout
    assert done.stderr.count("2 jobs: 2 finished") == 2
    assert len(list(folder.glob("tune/studies/*"))) == 1


@pytest.mark.slow
def test_the_gpu_is_no_part_of_a_runs_identity(swept, four_gpus, monkeypatch):
    folder = swept[0] / "grid"
    monkeypatch.syspath_prepend(STAND_INS)
    monkeypatch.setenv(gpus.VISIBLE, "0")
    made = [run.path for run in runs_in(folder)]
    again = train(folder, *WITNESS, "+model.role=last", BASE, "model.dim=100", "trainer=gpu")
    assert again.path in made
