"""A run has one score on a test, whichever runs lie beside it and wherever it is shown."""

import csv
import io
import json
import os
import random
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from scipy.stats import spearmanr

import synvec
from benchmarks.imitations import imitate
from synvec.config.composing import compose
from synvec.report.comparison import Comparison
from synvec.runs.best import resolve_run
from synvec.runs.finding import find_runs
from synvec.runs.listing import Listing
from tests.support import train
from tests.tasks.making import make_task, random_vectors, vectors_of


def rescore(run, name="similarity", **changes):
    """Store a changed copy of a run's result. Another `name` keeps the first result too."""
    result = json.loads((run / "results" / "similarity.json").read_text())
    file = run / "results" / f"{name}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(result | changes))


def cover(run, known, unknown):
    """Make a run know only its first pairs, and return its score."""
    items = synvec.Run(run).results["similarity"]["items"]
    items["predicted"][known:] = [0 if unknown == "wrong" else None] * (300 - known)
    score = spearmanr(items["gold"], np.array(items["predicted"], float), nan_policy="omit")[0]
    protocol = {"protocol": {"unknown": unknown}, "protocol_digest": unknown}
    rescore(run, items=items, score=float(score), covered=known, total=300, **protocol)
    return score


@pytest.mark.parametrize("unknown", ["wrong", "skip"])
def test_adding_and_removing_runs_changes_no_other_score(real, tmp_path, unknown):
    chance = random.Random(30)
    rows = {}
    for dim in range(1, 15):
        if len(rows) > 2 and chance.random() < 0.4:
            for run in rows.pop(chance.choice(list(rows))):
                shutil.rmtree(run)
        known = chance.choice([5, 40, 300, chance.randint(5, 300)])
        seeds = range(chance.randint(1, 4))
        runs = [imitate(real, tmp_path, {"model.dim": dim}, n, chance.random()) for n in seeds]
        rows[dim] = {run: cover(run, known, unknown) for run in runs}

        scores = {str(run): score for own in rows.values() for run, score in own.items()}
        assert {x["run"]: x["similarity"] for x in Listing(find_runs([tmp_path])).lines} == scores
        means = {dim: fmean(own.values()) for dim, own in rows.items()}
        comparison = Comparison.of([tmp_path])
        assert {x["model.dim"]: x["score"] for x in comparison.score_records()} == means
        cells = [line[1].text.lstrip("≈") for line in comparison.tables()[0].lines]
        assert cells == [f"{means[row.settings['model.dim']]:.3f}" for row in comparison.rows]
        filtered = {x["model.dim"]: x["similarity"] for x in comparison.filter_values().values()}
        assert filtered == {dim: round(mean, 3) for dim, mean in means.items()}
        if unknown == "wrong":
            assert str(resolve_run("best:similarity", tmp_path)) == max(scores, key=scores.get)


def test_knowing_a_few_pairs_perfectly_does_not_beat_knowing_all_of_them_a_little(tmp_path):
    ratings = np.random.default_rng(0).uniform(-1, 1, 400)
    path = tmp_path / "pairs.txt"
    path.write_text("".join(f"hub w{n}x {rating:.3f}\n" for n, rating in enumerate(ratings)))
    rows = {f"w{n}x": [rating, 1] for n, rating in enumerate(ratings)}
    smoke = vectors_of({"hub": [1, 0]} | dict(list(rows.items())[:8]))
    noise = random_vectors(rows, dim=2).matrix * [1.2, 0]
    real = vectors_of({"hub": [1, 0]} | dict(zip(rows, noise + list(rows.values()), strict=True)))
    for settings, winner in (({}, real), ({"unknown": "skip"}, smoke)):
        task = make_task("similarity", path=path, **settings)
        assert max((real, smoke), key=lambda vectors: task.run(vectors).score) is winner


@pytest.mark.parametrize("unknown", ["wrong", "skip"])
def test_a_smoke_test_is_not_the_best(real, tmp_path, unknown):
    runs = [imitate(real, tmp_path, {"model.dim": n}, 1, n / 10) for n in (2, 3, 4, 5)]
    scores = {run: cover(run, 280, unknown) for run in runs}
    cover(imitate(real, tmp_path, {"corpus.max_sentences": 1000}, 1, 99), 30, unknown)
    best = max(scores, key=scores.get)
    assert resolve_run("best:similarity", tmp_path) == best
    assert Comparison.of([tmp_path]).answers[0].picks[0].run == str(best)


def test_an_outside_file_leaves_the_effects_alone(real, tmp_path):
    for window in (2, 5):
        for seed in (1, 2):
            cover(
                imitate(real, tmp_path, {"context.window": window}, seed, window / 9), 250, "wrong"
            )
    before = Comparison.of([tmp_path]).effect_records()
    file = synvec.Run(imitate(real, tmp_path, {"model.dim": 3}, 1, 9))
    cover(file.path, 35, "wrong")
    record, state = file.read()
    outside = {"labels": {"vectors": "few.txt"}, "inputs": {"vectors": "1"}, "settings": {}}
    record = replace(record, command="evaluate", seed=None, **outside)
    file.write(record, replace(state, vectors_digest="1"))
    comparison = Comparison.of([tmp_path])
    assert len(comparison.rows) == 3 and comparison.effect_records() == before != []


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("task=[all]", "wrong"),
        ("task=[paper_won,paper_contexts]", "skip"),
        ("experiment=won_sgns", "skip"),
        ("experiment=contexts_gsg", "skip"),
        ("+unknown=skip", "skip"),
    ],
)
def test_only_the_papers_presets_skip_unknown_words(override, expected):
    tasks = compose("train", [override]).task.values()
    assert {task.unknown for task in tasks if "unknown" in task} == {expected}


def test_best_goes_by_dev_scores_where_they_compare_runs(real, tmp_path):
    runs = [imitate(real, tmp_path, {}, seed, seed / 4) for seed in (1, 2, 3, 4)]
    on_test = resolve_run("best:similarity", tmp_path)
    dev = {"protocol": {"unknown": "skip", "split": "dev"}, "protocol_digest": "dev"}
    rescore(runs[0], "earlier/similarity-dev", score=0.9, **dev)
    assert resolve_run("best:similarity", tmp_path) == on_test != runs[0]
    rescore(runs[1], "earlier/similarity-dev", score=0.1, **dev)
    assert resolve_run("best:similarity", tmp_path) == runs[0]
    comparison = Comparison.of([tmp_path])
    (values,) = comparison.filter_values().values()
    assert {column.title for column in comparison.columns} < values.keys()
    assert values["similarity"] == values["similarity (dev)"] == 0.5


def test_best_names_a_searchs_winner_as_the_listing_does(real, tmp_path):
    winner, loser, *_ = (imitate(real, tmp_path, {}, seed, seed / 4) for seed in (1, 2, 3, 4))
    dev = {"protocol": {"unknown": "skip", "split": "dev"}, "protocol_digest": "dev"}
    for run in winner, loser:
        rescore(run, "earlier/similarity-dev", score=0.1, **dev)
        with synvec.Run(run).editing() as state:
            state.trial = "trial"
            state.won = {"study": run == winner}
    first = synvec.results(f"runs={tmp_path}", "sort=similarity")["run"][0]
    assert resolve_run("best:similarity", tmp_path) == winner == Path(first)


def test_a_report_is_written_though_its_reader_closes_the_pipe(real, tmp_path, monkeypatch):
    imitate(real, tmp_path, {}, 1, 0.5)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb", buffering=0) as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", io.TextIOWrapper(pipe, write_through=True))
        with pytest.raises(SystemExit):
            synvec.compare(f"runs={tmp_path}", f"out={tmp_path / 'report'}")
    assert (tmp_path / "report" / "index.html").is_file()


def test_a_run_that_got_no_score_says_why_in_its_cell(real, tmp_path):
    imitate(real, tmp_path, {}, 1, 0.5)
    rescore(imitate(real, tmp_path, {"model.dim": 3}, 1, 0.5), score=None, covered=0)
    out = synvec.compare(f"runs={tmp_path}", f"out={tmp_path / 'report'}")
    assert (out / "results.md").read_text().count("covers too little") == 1


@pytest.fixture
def seeded(real, tmp_path):
    """Two rows, whose means are 0.054 and 0.250, and whose median seconds are 0.5 and 1.0."""
    figures = {
        1: [(0.089, 4.26), (0.03, 0.52), (0.043, 0.48)],
        2: [(0.2, 1.0), (0.2988, 1.0), (0.25, 1.0)],
    }
    for dim, own in figures.items():
        for seed, (score, seconds) in enumerate(own):
            run = imitate(real, tmp_path, {"model.dim": dim}, seed, 0.5)
            rescore(run, score=score)
            with synvec.Run(run).editing() as state:
                state.metrics["train/seconds"] = seconds
    return tmp_path


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (["similarity>0.06"], [(2, 3)]),
        (["similarity>=0.25"], [(2, 3)]),
        (["similarity=0.054"], [(1, 3)]),
        (["seconds<1"], [(1, 3)]),
        (["similarity>0.06", "seed=0"], [(1, 1), (2, 1)]),
    ],
)
def test_a_condition_keeps_whole_rows_by_the_numbers_shown(seeded, where, expected):
    rows = Comparison.of([seeded], where=where).rows
    assert [(row.settings["model.dim"], len(row.runs)) for row in rows] == expected


def test_a_listing_tests_each_run_by_the_numbers_shown(seeded):
    listing = Listing(find_runs([seeded]))
    listing.filter(["similarity>=0.299"])
    assert [line["similarity"] for line in listing.lines] == [0.2988]


def test_a_rows_seconds_are_the_median(seeded):
    assert [line["seconds"] for line in Comparison.of([seeded]).score_records()] == [0.52, 1.0]


def test_a_reports_files_have_no_absolute_path(tmp_path, tasks, capsys, monkeypatch):
    text = tmp_path / "my texts" / "a.txt"
    text.parent.mkdir()
    text.write_text("The dog saw the fox in the soup cake .\n" * 50)
    job = "corpus=text", f"corpus.path='{text}'", "task=[similarity]", tasks[1], "model.epochs=1"
    first = train(tmp_path / "outputs", *job)
    train(tmp_path / "outputs", *job, f"model.init_from={first.path}")
    capsys.readouterr()
    out = synvec.compare(f"runs={tmp_path / 'outputs'}", f"out={tmp_path / 'sent' / 'report'}")
    assert f"output_dir={tmp_path / 'outputs'}" in capsys.readouterr().out
    for file in out.rglob("*.*"):
        assert str(tmp_path.parent).encode() not in file.read_bytes(), file

    monkeypatch.chdir(out)
    with Path("results.csv").open(encoding="utf-8") as stream:
        for line in csv.DictReader(stream):
            assert Path(line["run"], "run.json").exists() and Path(line["corpus.path"]).exists()
    lines = Path("results.md").read_text("utf-8").splitlines()
    command = next(shlex.split(line) for line in lines if line.startswith("    synvec train"))
    synvec.train(*command[2:])
    assert len(list(tmp_path.glob("outputs/runs/*"))) == 2
    assert "already trained" in capsys.readouterr().err
