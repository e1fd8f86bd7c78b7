import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.imitations import imitate_search
from synvec import Run, SynvecError
from synvec.api import results, run
from synvec.runs.best import resolve_run
from synvec.runs.listing import runs_where
from synvec.runs.sweep import Multirun


@pytest.fixture
def search(gsg):
    imitate_search(gsg, Path("search"), 12)
    return Path("search")


def frame(*overrides):
    return results(*overrides)


def test_runs_are_ranked_with_the_settings_that_differ(search, capsys):
    run("runs", "output_dir=search", "top=5")
    header, *lines = map(str.split, capsys.readouterr().out.splitlines())
    assert {"context.window", "corpus.min_count", "seconds", "megabytes"} < set(header)
    assert "model.negatives" not in header and "data.context.window" not in header
    scores = sorted(Run(path).scores["similarity"] for path in search.glob("runs/*"))
    assert [Run(line[-1]).scores["similarity"] for line in lines] == scores[:-6:-1]


def test_conditions_and_sorting_agree_with_pandas(search):
    every = frame("output_dir=search")
    some = frame("runs=search", "where=[context.window>2,model.subsample=1e-4]", "sort=-seconds")
    wanted = every[(every["context.window"] > 2) & (every["model.subsample"] == 1e-4)]
    assert 1 < len(some) < len(every) and set(some.run) == set(wanted.run)
    assert list(some.seconds) == sorted(wanted.seconds, reverse=True)


def test_too_many_runs_are_refused_before_any_is_read(search, monkeypatch):
    monkeypatch.setattr("synvec.runs.finding._MOST_RUNS", 11)
    monkeypatch.delattr(Run, "read")
    with pytest.raises(SynvecError, match="There are 12 runs, and a command reads 11 at most"):
        run("runs", "runs=search")


def test_a_condition_brings_too_many_runs_within_a_reports_limit(search, monkeypatch):
    monkeypatch.setattr("synvec.runs.listing._MOST_COMPARED_RUNS", 11)
    with pytest.raises(SynvecError, match=r"There are 12 runs.* 11 at most.*where"):
        run("compare", "runs=search")
    some = runs_where([search], ["context.window>2"])
    assert 0 < len(some) < 12
    assert all(len(result["items"]["gold"]) for found in some for result in found.results.values())


def test_an_empty_list_says_why(search, caplog):
    caplog.set_level("INFO", "synvec")
    assert frame("runs=search", "where=[context.window>99]").empty
    assert "No run meets context.window>99" in caplog.text


def test_json_and_csv_hold_the_same_runs(released, capsys):
    run("runs", "format=json", "sort=size")
    records = json.loads(capsys.readouterr().out)
    run("runs", "format=csv", "sort=size")
    lines = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [line["run"] for line in lines] == [record["run"] for record in records]
    assert [record["model"] for record in records].count("gsg") == 2 and len(records) == 4


@pytest.mark.parametrize(
    ("override", "message"),
    [("sort=mne", "No run has mne.*similarity"), ("where=gsg", "no condition"), ("top=0", "top")],
)
def test_a_mistake_is_named(released, override, message):
    with pytest.raises(SynvecError, match=message):
        run("runs", override)


def test_listing_imports_no_heavy_library(released):
    code = "import sys; from synvec.api import run; run('runs'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "synvec.runs.listing" in modules and not {"torch", "numba", "scipy"} & set(modules)


def test_best_names_the_top_run_and_other_text_is_a_path(search):
    best = max(Run(path).scores["similarity"] for path in search.glob("runs/*"))
    assert Run(resolve_run("best:similarity", search)).scores["similarity"] == best
    assert resolve_run("./best:similarity", "nowhere") == Path("best:similarity")
    with pytest.raises(SynvecError, match=r"score on men\. They have scores on: similarity"):
        resolve_run("best:men", search)


def test_best_is_not_led_astray_by_one_runs_score_on_another_split(search, caplog):
    best = resolve_run("best:similarity", search)
    file = next(path for path in search.glob("runs/*") if path != best) / "results/similarity.json"
    other = {"score": 2.0, "dataset_digest": "other", "protocol": {"split": "test"}}
    file.write_text(json.dumps(json.loads(file.read_text()) | other))
    assert resolve_run("best:similarity", search) == best
    assert "not compared with the runs that have similarity (plain)" in caplog.text


def test_a_run_lists_no_key_that_its_model_ignores(released):
    runs = frame("where=[model=gsg,context=linear]")
    assert "model.x_max" not in runs and frame()["model.x_max"].count() == 1


def test_a_run_that_was_cut_short_says_so(gsg, capsys):
    with Run(gsg).editing() as state:
        state.cut_short = {"step": 3, "of": 64}
    run("runs")
    assert "cut short at step 3 of 64" in capsys.readouterr().out


def test_a_copy_is_listed_once(released):
    shutil.copytree(released, "backup")
    assert list(frame("runs=[outputs,backup]").run) == list(frame().run)


@pytest.mark.parametrize(("objective", "winner"), [("men/score", 11), ("val/loss", 0)])
def test_a_sweep_with_an_objective_names_its_best_job(search, capsys, objective, winner):
    runs = [*map(str, search.glob("runs/*")), None]
    for job, path in enumerate(runs):
        outcome = {"job": job, "run": path, "objective": job / 10, "error": not path and "no"}
        outcome |= {"format_version": 1, "overrides": [], "task": None}
        Path(f"job-{job}.json").write_text(json.dumps(outcome))
    assert Multirun(Path(), objective).report() == 1
    assert capsys.readouterr().out.endswith(f"job #{winner}: {runs[winner]}\n")
