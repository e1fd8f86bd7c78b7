"""Each file in sweeps/, at toy size."""

import os
import re
import signal
import sys
from itertools import combinations
from pathlib import Path

import hydra
import optuna
import pytest
import yaml
from wandb.sdk.launch.sweeps.utils import create_sweep_command, create_sweep_command_args

from synvec.config.composing import CONF
from synvec.corpus.readers.toy import toy_sentences
from synvec.threads import usable_cores
from tests.corpus.making import write_conllu
from tests.forking import Forked, forked
from tests.support import REPOSITORY, command, has_logged_a_loss, runs_in, toy_overrides, wandb_runs

SWEEPS = REPOSITORY / "sweeps"


def arguments(name, folder, *overrides, without=()):
    chosen = [o for o in toy_overrides(folder, *overrides) if not o.startswith(without)]
    return ["train", "-cd", str(SWEEPS), "-cn", name, *chosen]


@pytest.fixture
def treebank(tmp_path):
    (folder := tmp_path / "treebank").mkdir()
    for seed, split in enumerate(("train", "dev", "test")):
        write_conllu(toy_sentences(1000, seed), folder / f"toy-{split}.conllu")
    return f"task.pos.path={folder}", "task.pos.column=upos"


@pytest.mark.slow
@pytest.mark.parametrize(("name", "cells"), [("contexts_grid", 12), ("won_grid", 7)])
def test_the_papers_grids(tmp_path, name, cells):
    done = forked(*arguments(name, tmp_path, "seed=1", "model.epochs=1"), cwd=tmp_path)
    assert f"{cells} finished in {cells} runs, 0 failed" in done.stderr, done.stderr
    assert done.returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize(("name", "jobs", "runs"), [("contexts", 16, 13), ("won", 8, 8)])
def test_the_studies(tmp_path, name, jobs, runs):
    write_conllu(sentences := list(toy_sentences(6000, 0)), tmp_path / "contexts")
    (tmp_path / "won").write_text("\n".join(" ".join(sentence.words) for sentence in sentences))
    small = f"corpus.path={name}", "seed=1", "model.epochs=1"
    small += ("hydra.launcher.n_jobs=1",)  # workers are slow to start, and the next test has them
    study = arguments(f"{name}_study", tmp_path, *small, without=("corpus=", "corpus.size"))
    done = forked(*study, cwd=tmp_path)
    assert f"{jobs} finished in {runs} runs, 0 failed" in done.stderr, done.stderr


@pytest.mark.slow
def test_parallel_jobs_share_the_cores_survive_a_failure_and_finish_on_a_rerun(tmp_path):
    grid = arguments(
        "parallel",
        tmp_path,
        "model=won,ssg",
        "context=linear,deps",
        "model.epochs=1",
        without="threads",
    )
    done = forked(*grid, cwd=tmp_path)
    assert done.returncode == 1 and "4 jobs: 3 finished in 2 runs, 1 failed" in done.stderr
    assert done.stderr.count("need context=linear") == 2  # at once, and in the summary
    assert "Traceback" not in done.stderr
    runs = runs_in(tmp_path)
    assert {run.record["hardware"]["threads"] for run in runs} == {max(1, usable_cores() // 2)}
    runs[0].checkpoint.unlink()
    (runs[0].path / "vectors").rename(tmp_path / "lost")
    assert forked(*grid, cwd=tmp_path).stderr.count("Training ") == 1


@pytest.mark.slow
def test_the_slurm_file_composes(tmp_path):
    done = forked(*arguments("slurm", tmp_path), "--cfg", "hydra", cwd=tmp_path)
    launcher = yaml.safe_load(done.stdout)["hydra"]["launcher"]
    assert launcher["_target_"].endswith("SlurmLauncher") and launcher["max_num_timeout"] > 0


@pytest.mark.slow
def test_a_submitit_job_is_requeued_and_goes_on(tmp_path):
    slurm_only = ("max_num_timeout", "signal_delay_s", "additional_parameters")
    config = yaml.safe_load((SWEEPS / "slurm.yaml").read_text())
    config["defaults"][1] = {"override hydra/launcher": "submitit_local"}
    for key in slurm_only:
        del config["hydra"]["launcher"][key]
    (tmp_path / "local.yaml").write_text(yaml.safe_dump(config))
    job = toy_overrides(tmp_path, "model=won", "optimizer.batch_size=4", "model.epochs=3")
    sweep = Forked("train", "-cd", ".", "-cn", "local", *job, cwd=tmp_path)
    sweep.wait_until(lambda: has_logged_a_loss(tmp_path))
    os.kill(runs_in(tmp_path)[0].record["process_id"], signal.SIGUSR2)
    assert sweep.finish().returncode == 0
    logs = "".join(file.read_text() for file in tmp_path.glob("sweeps/*/.submitit/*/*.err"))
    assert "Going on from the checkpoint" in logs
    assert runs_in(tmp_path)[0].record["status"] == "finished"


@pytest.mark.slow
def test_optuna_returns_the_best_dev_score(tmp_path, treebank):
    search = arguments("optuna_search", tmp_path, *treebank, without="task=")
    done = forked(*search, "hydra.sweeper.n_trials=3", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (found,) = tmp_path.glob("sweeps/*/optimization_results.yaml")
    results = [run.results["pos"] for run in runs_in(tmp_path)]
    assert yaml.safe_load(found.read_text())["best_value"] == max(r["score"] for r in results)
    assert [result["protocol"]["split"] for result in results] == ["dev"] * 3
    best = max(runs_in(tmp_path), key=lambda run: run.scores["pos"])
    assert re.search(
        rf"The best trial is #\d, with pos/score {best.scores['pos']:.3f}", done.stdout
    )


@pytest.mark.slow
def test_a_copy_of_the_optuna_file_runs(tmp_path, similarity):
    """With a grid, a database, a custom range and a trial that diverges."""
    (tmp_path / "own.py").write_text("def dim(_, trial): trial.suggest_int('model.dim', 7, 7)")
    config = yaml.safe_load((SWEEPS / "optuna_search.yaml").read_text())
    config["defaults"][1] = {"override hydra/sweeper/sampler": "grid"}
    config["defaults"][1:3] = reversed(config["defaults"][1:3])
    del config["task"], config["hydra"]["sweeper"]["sampler"]
    config["objective"] = "similarity/score"
    config["hydra"]["sweeper"] |= {
        "params": {"optimizer.lr": "0.05, 500", "context.window": "range(1, 3)"},
        "storage": "sqlite:///study.db",
        "study_name": "mine",
        "custom_search_space": "own.dim",
    }
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(config))
    job = [o for o in toy_overrides(tmp_path, *similarity) if not o.startswith("model.dim")]
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    done = forked("train", "-cd", ".", "-cn", "mine", *job, cwd=tmp_path, PYTHONPATH=path)
    assert "4 jobs: 2 finished in 2 runs, 2 failed" in done.stderr, done.stderr
    study = optuna.load_study(study_name="mine", storage=f"sqlite:///{tmp_path}/study.db")
    assert (study.best_params["optimizer.lr"], study.best_params["model.dim"]) == (0.05, 7)
    assert f"The best trial is #{study.best_trial.number}," in done.stdout


@pytest.mark.slow
def test_a_stored_optuna_study_draws_new_trials_when_it_goes_on(tmp_path, similarity):
    keys = ["n_trials=2", "sampler.seed=1", "storage=sqlite:///study.db", "study_name=mine"]
    job = toy_overrides(tmp_path, *similarity, "model=svd", "model.power=interval(0.0,1.0)")
    job += ["hydra/sweeper=optuna", "objective=similarity/score"]
    for _ in range(2):
        done = forked("train", "-m", *job, *(f"hydra.sweeper.{k}" for k in keys), cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert len(runs_in(tmp_path)) == 4


@pytest.mark.parametrize("name", ["tpe", "random", "cmaes", "nsgaii"])
def test_each_sampler_draws(name):
    chosen = ["hydra/sweeper=optuna", f"hydra/sweeper/sampler={name}"]
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        keys = hydra.compose("base", chosen, return_hydra_config=True).hydra.sweeper
    study = optuna.create_study(sampler=hydra.utils.instantiate(keys.sampler))
    study.optimize(lambda trial: trial.suggest_float("x", 1, 2) + trial.suggest_int("y", 0, 3), 12)
    assert 1 <= study.best_value < 5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wandb_grid", "wandb_bayes", "wandb_hyperband"])
def test_the_command_of_a_wandb_agent_runs_and_logs_the_metric(tmp_path, name, treebank):
    sweep = yaml.safe_load((SWEEPS / f"{name}.yaml").read_text())
    values = {k: {"value": p.get("min") or p["values"][-1]} for k, p in sweep["parameters"].items()}
    macros = create_sweep_command_args({"args": values})
    macros |= {"env": ["/usr/bin/env"], "program": [sweep["program"]]}
    parts = create_sweep_command(sweep["command"])
    line = [x for part in parts for x in (macros[part[2:-1]] if part[0] == "$" else [part])]
    pairs = combinations(["dog", "fox", "owl", "in", "often", "horse"], 2)
    (tmp_path / "men.txt").write_text("".join(f"{a} {b} {len(a + b)}\n" for a, b in pairs))
    own_data = treebank if name == "wandb_bayes" else [f"task.men.path={tmp_path / 'men.txt'}"]
    toy = [o for o in toy_overrides(tmp_path) if not o.startswith(("task", "logger"))]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = command(*toy, *own_data, cwd=tmp_path, launcher=line, PATH=path, WANDB_SWEEP_ID="abc")
    assert done.returncode == 0, done.stderr
    ((logged,),) = map(wandb_runs, runs_in(tmp_path))
    assert -1 <= logged["summary"][sweep["metric"]["name"]] <= 1
    assert logged["config"]["representation"] == "bound"
