import csv
import json
from itertools import product

import numpy as np
import pytest

import synvec
from benchmarks.imitations import imitate, imitate_search
from synvec.report.comparison import Comparison
from synvec.report.regression import Regression, importances
from synvec.report.rows import factors_of


def by_change(comparison):
    return {(record["factor"], record["change"]): record for record in comparison.effect_records()}


def test_in_a_grid_every_key_has_its_mean_difference(real, tmp_path):
    for window, count in product((2, 5, 10), (1, 5)):
        imitate(
            real, tmp_path, {"context.window": window, "corpus.min_count": count}, 1, window / 10
        )
    comparison = Comparison.of([tmp_path])
    effects, (column,) = by_change(comparison), comparison.columns
    windows = [("context.window", "5 - 2"), ("context.window", "10 - 2")]
    assert list(effects) == [("corpus.min_count", "5 - 1"), *windows]
    wide, narrow = (
        np.mean(
            [
                c.mean.value
                for row, c in column.standings.items()
                if row.settings["context.window"] == n
            ]
        )
        for n in (10, 2)
    )
    assert effects[windows[1]]["value"] == pytest.approx(wide - narrow)
    assert [(e["clear"], e["pairs"]) for e in effects.values()] == [(False, 3), *[(True, 2)] * 2]


def test_in_a_search_a_regression_finds_the_key_that_matters(real, tmp_path):
    imitate_search(real, tmp_path, 40)
    comparison = Comparison.of([tmp_path])
    factors, effects = factors_of(comparison.rows), comparison.effect_records()
    assert {effect["factor"] for effect in effects} == set(factors) and len(factors) == 5
    clear = {effect["factor"] for effect in effects if effect["clear"]}
    assert "optimizer.lr" in clear and clear <= {"optimizer.lr", "context.window"}
    shares = importances(comparison.columns[0], factors)
    assert shares["optimizer.lr"] > 0.5 and shares["corpus.min_count"] < 0.03


def test_a_regressions_effect_is_that_of_plain_least_squares(real, tmp_path):
    imitate_search(real, tmp_path, 20)
    (column,) = Comparison.of([tmp_path]).columns
    keys = ["corpus.min_count", "model.subsample"]
    design = [[*(row.settings[key] for key in keys), 1] for row in column.standings]
    slope = np.linalg.lstsq(design, [cell.mean.value for cell in column.standings.values()])[0][0]
    assert Regression(column, keys).difference(keys[0], "5", "2").value == pytest.approx(3 * slope)


def test_keys_that_change_together_are_called_confounded(real, tmp_path):
    for size in (1, 9):
        imitate(real, tmp_path, {"context.window": size, "model.dim": size}, 1, size / 10)
    effects = Comparison.of([tmp_path]).effect_records()
    assert [(e["method"], e["clear"]) for e in effects] == [("confounded", False)] * 2


def test_a_report_without_effects_still_has_their_header(real, tmp_path):
    imitate(real, tmp_path, {}, 1, 0.5)
    with (synvec.compare(f"runs={tmp_path}", f"out={tmp_path}") / "effects.csv").open() as stream:
        assert "factor" in csv.DictReader(stream).fieldnames


def test_a_setting_is_weighed_among_the_runs_that_have_it(real, tmp_path):
    def weight():
        comparison = Comparison.of([tmp_path])
        return importances(comparison.columns[0], factors_of(comparison.rows))["optimizer.lr"]

    imitate_search(real, tmp_path, 30)
    before, other = weight(), synvec.Run(imitate(real, tmp_path, {}, 1, -9))
    state = other.record | {"labels": other.record["labels"] | {"model": "svd"}}
    del state["settings"]["optimizer.lr"]
    (other.path / "run.json").write_text(json.dumps(state))
    assert weight() == pytest.approx(before) and before > 0.5


def test_a_small_search_has_importances_and_a_large_one_no_chance_pairs(real, tmp_path):
    imitate_search(real, tmp_path / "small", 12)
    comparison = Comparison.of([tmp_path / "small"])
    assert (
        next(iter(importances(comparison.columns[0], factors_of(comparison.rows))))
        == "optimizer.lr"
    )
    for rate in np.geomspace(0.01, 0.1, 12):
        imitate(real, tmp_path / "rates", {"optimizer.lr": float(rate)}, 1, 5 * rate)
    effects = Comparison.of([tmp_path / "rates"]).effect_records()
    assert [(e["method"], len(e["change"]) < 45) for e in effects] == [("regression", True)] * 2


def test_a_short_trial_is_matched_with_no_whole_run(real, tmp_path):
    imitate(real, tmp_path, {"model.epochs": 8}, 1, 0.9)
    with synvec.Run(imitate(real, tmp_path, {"model.epochs": 2}, 1, 0.1)).editing() as state:
        state.trial = "short trial"
    effects = Comparison.of([tmp_path]).effect_records()
    assert effects and {(e["method"], e["clear"]) for e in effects} == {("confounded", False)}
