"""With the real client, offline, and its files read back."""

import re
import shutil
import time

import pytest
import wandb

import synvec
from tests.forking import forked
from tests.support import _records, runs_in, toy_overrides, train, wandb_runs


@pytest.fixture(autouse=True)
def nobody_is_logged_in(tmp_path, monkeypatch):
    for name in ("WANDB_API_KEY", "WANDB_IDENTITY_TOKEN_FILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("WANDB_DATA_DIR", str(tmp_path / "staging"))


def test_each_job_has_its_own_run_with_config_curves_and_scores(tmp_path, similarity, caplog):
    jobs = [("glove", 1), ("glove", 2), ("won", 1)]
    runs = [
        train(tmp_path, "logger=wandb", *similarity, f"model={m}", f"seed={s}") for m, s in jobs
    ]
    (first,), (second,), (won,) = map(wandb_runs, runs)
    columns = {"model": "glove", "context": "linear", "representation": "unbound", "seed": 2}
    assert columns.items() <= second["config"].items()
    assert (won["config"]["corpus"], won["config"]["model.hidden"]) == ("synthetic-toy", 16)
    assert first["group"] == second["group"] != won["group"] and first["id"] != second["id"]
    losses = {x["train/step"]: x["train/loss"] for x in first["history"] if "train/loss" in x}
    assert list(losses) == list(range(1, 65)) and losses[64] < losses[1]
    assert first["summary"]["train/tokens_per_second"] > 0
    assert first["summary"]["similarity/score"] == runs[0].scores["similarity"]
    assert first["summary"]["similarity/coverage"] == 5 / 6
    assert any(key.startswith("neighbors") for key in first["summary"])
    assert won["summary"]["val/loss"] == runs[2].record["metrics"]["val/loss"]
    assert first["exit_code"] == 0 and "wandb sync" in caplog.text


def test_a_repeat_logs_nothing_and_new_work_goes_on_under_the_same_id(tmp_path, similarity):
    run = train(tmp_path, "logger=wandb")
    train(tmp_path, "logger=wandb")
    assert len(wandb_runs(run)) == 1
    time.sleep(1)  # W&B names an offline folder by the second
    train(tmp_path, "logger=wandb", *similarity, "logger.artifact=true")
    first, last = wandb_runs(run)
    assert first["id"] == last["id"] == run.record["id"]
    assert "similarity/score" in last["summary"] and "word-vectors" in last["artifacts"]


@pytest.mark.parametrize("broken", [(wandb, "init"), (wandb.Run, "log"), (wandb.Run, "finish")])
def test_a_failure_of_wandb_costs_nothing(tmp_path, similarity, monkeypatch, caplog, broken):
    def fail(*args, **kwargs):
        raise ConnectionError("the service is gone")

    monkeypatch.setattr(*broken, fail)
    run = train(tmp_path, "logger=wandb", *similarity)
    assert run.record["status"] == "finished" and run.scores["similarity"] is not None
    assert caplog.text.count("W&B failed") == 1


def last_records(run, kind):
    file = max(run.path.glob("wandb/offline-run-*/*.wandb"))
    return [getattr(x, kind) for x in _records(file.read_bytes()) if x.HasField(kind)]


def shown(run):
    return last_records(run, "run")[0]


@pytest.mark.slow
def test_a_multirun_names_and_tags_its_runs_and_keeps_their_console(tmp_path, similarity):
    given = "logger=wandb", "logger.tags=mine", "logger.notes=2024", "model=gsg,random", "seed=1,2"
    job = toy_overrides(tmp_path, *given, *similarity, "trainer.enable_progress_bar=false")
    done = forked("train", "-m", *job, "+trainer.max_steps=3", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    runs = runs_in(tmp_path)
    names = [f"model={model} seed={seed}" for model in ("gsg", "random") for seed in (1, 2)]
    assert [shown(run).display_name for run in runs] == names
    ((mine, multirun),) = {tuple(shown(run).tags) for run in runs}
    assert mine == "mine" and re.fullmatch(r"multirun-[\w-]+", multirun)
    assert shown(runs[0]).notes == "2024"
    assert "cut short" in "".join(x.line for x in last_records(runs[0], "output_raw"))


def test_a_grid_tags_finished_runs_too_and_names_none_by_a_key_that_it_ignores(tmp_path):
    job = toy_overrides(tmp_path, "logger=wandb", "model=random", "model.negatives=1,2")
    first = shown(synvec.grid(*job, "seed=1,2")[0])
    time.sleep(1)  # W&B names an offline folder by the second
    old, _, new, *_ = synvec.grid("seed=1,3", *job)
    assert (first.display_name, len(first.tags), len(wandb_runs(old))) == ("seed=1", 1, 2)
    assert set(shown(old).tags) == {*first.tags, *shown(new).tags} != set(first.tags)


def test_a_name_stays_and_each_key_and_score_is_there_once(tmp_path, similarity):
    job = "logger=wandb", "model=random", *similarity
    train(tmp_path, *job, "task.similarity.split=test", "logger.name=my baseline")
    time.sleep(1)
    run = train(tmp_path, *job, "task.similarity.split=dev")
    logged = wandb_runs(run)[-1]
    assert shown(run).display_name == "my baseline"
    assert logged["config"]["model.dim"] == 12 and not any("/" in key for key in logged["config"])
    coverages = {key for key in logged["summary"] if key.endswith("coverage")}
    assert coverages == {"similarity/coverage", "similarity/test/coverage"}
    assert logged["summary"].get("similarity/score") == run.scores["similarity"]


def test_the_log_of_a_failed_run_ends_with_its_error(tmp_path):
    with pytest.raises(synvec.SynvecError) as failure:
        train(tmp_path, "logger=wandb", "optimizer.lr=500")
    (logged,) = last_records(runs_in(tmp_path)[0], "output_logger")
    assert str(failure.value) in logged.line


def test_a_damaged_history_is_made_again(tmp_path):
    run = train(tmp_path)
    whole = run.history
    shutil.rmtree(run.path / "vectors")
    run.checkpoint.unlink()
    run.history_file.write_bytes(b"step,metric,value\n\n\0\0\xff,train/loss\n1,train/lo")
    assert train(tmp_path).history["train/loss"] == whole["train/loss"]
