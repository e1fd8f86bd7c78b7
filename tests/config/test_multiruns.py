"""Keys that only some models of a multirun have."""

import pytest
import yaml

import synvec
from synvec.config.multiruns import MultirunPlan, jobs_of
from tests.forking import forked
from tests.support import REPOSITORY, runs_in, toy_overrides

EXAMPLE = REPOSITORY / "docs" / "example"
CONF = EXAMPLE / "conf"
THREE = [("margin", 0.5), ("margin", 1), ("sgns", None)]


def job(folder, *overrides):
    return toy_overrides(folder, f"import_path={EXAMPLE}", "+trainer.max_steps=2", *overrides)


def margins(runs):
    return sorted(
        (run.record["labels"]["model"], run.record["settings"].get("model.margin")) for run in runs
    )


@pytest.mark.slow
def test_a_users_key_is_swept_against_the_baseline(tmp_path):
    given = job(tmp_path, "model=sgns,margin", "model.margin=0.5,1")
    done = forked("train", "-m", "-cd", CONF, *given, cwd=tmp_path)
    assert "#0 model=sgns: " in done.stderr and "#2 model=margin model.margin=0.5: " in done.stderr
    assert done.returncode == 0 and margins(runs_in(tmp_path)) == THREE


@pytest.mark.slow
def test_so_it_is_from_a_file_and_in_other_processes(tmp_path):
    config = yaml.safe_load((REPOSITORY / "sweeps" / "parallel.yaml").read_text())
    config["hydra"]["sweeper"] = {"params": {"model": "random,svd", "model.power": "0.5,1"}}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(config))
    done = forked("train", "-cd", ".", "-cn", "mine", *toy_overrides(tmp_path), cwd=tmp_path)
    assert "4 finished in 3 runs" in done.stderr, done.stderr


def test_so_it_is_in_python(tmp_path):
    given = job(tmp_path, "model=sgns,margin", "model.margin=0.5,1")
    assert margins(synvec.grid(*given, config_dir=CONF)) == THREE


@pytest.mark.parametrize("typed", ["model.margn=0.5,1", "model.margn=0.5"])
def test_a_key_of_no_model_is_an_error_before_any_run(tmp_path, typed):
    given = job(tmp_path, "model=sgns,margin", typed)
    with pytest.raises(synvec.SynvecError, match=r"Did you mean model.margin\?"):
        synvec.grid(*given, config_dir=CONF)
    done = forked("train", "-m", "-cd", CONF, *given, cwd=tmp_path)
    assert done.returncode == 1 and "Did you mean model.margin?" in done.stderr
    assert not runs_in(tmp_path)


def test_a_key_of_one_models_optimizer_is_ignored_by_the_others():
    given = ["model=gsg,won", "optimizer.table_lr=0.01", "+model.extra=1"]
    plan = MultirunPlan("train", given)
    assert list(map(plan.own_overrides, jobs_of(given))) == [
        ["model=gsg", "+model.extra=1"],
        ["model=won", "optimizer.table_lr=0.01", "+model.extra=1"],
    ]
