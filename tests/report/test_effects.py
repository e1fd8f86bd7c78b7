import csv
from itertools import product

import numpy as np
import pytest

import synvec
from benchmarks.imitations import imitate, imitate_search
from synvec.report.comparison import Comparison
from synvec.report.regression import Regression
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


def test_a_regressions_effect_is_that_of_plain_least_squares(real, tmp_path):
    imitate_search(real, tmp_path, 20)
    (column,) = Comparison.of([tmp_path]).columns
    keys = ["corpus.min_count", "model.subsample"]
    design = [[*(row.settings[key] for key in keys), 1] for row in column.standings]
    slope = np.linalg.lstsq(design, [cell.mean.value for cell in column.standings.values()])[0][0]
    assert Regression(column, list(column.standings), keys).difference(
        keys[0], "5", "2"
    ).value == pytest.approx(3 * slope)


def test_keys_that_change_together_are_called_confounded(real, tmp_path):
    for size in (1, 9):
        imitate(real, tmp_path, {"context.window": size, "model.dim": size}, 1, size / 10)
    effects = Comparison.of([tmp_path]).effect_records()
    assert [(e["method"], e["clear"]) for e in effects] == [("confounded", False)] * 2


def test_a_report_without_effects_still_has_their_header(real, tmp_path):
    imitate(real, tmp_path, {}, 1, 0.5)
    with (synvec.compare(f"runs={tmp_path}", f"out={tmp_path}") / "effects.csv").open() as stream:
        assert "factor" in csv.DictReader(stream).fieldnames


def test_a_setting_without_effect_is_not_called_real_in_a_small_search(real, tmp_path):
    imitate_search(real, tmp_path, 16)
    _, effects = Comparison.of([tmp_path]).tables()
    cells = [cell for name, cell in effects.lines if name.detail == "corpus.min_count"]
    assert cells and all("may be chance" in cell.detail for cell in cells)


def test_best_against_best_stands_beside_the_matched_effect(real, tmp_path):
    skills = {"gsg": (0.1, 0.1, 1.5), "mine": (0.9, 0.9, 0.9)}
    for model, seed in product(skills, (1, 2)):
        for rate, skill in zip((0.01, 0.02, 0.04), skills[model], strict=True):
            imitate(real, tmp_path, {"optimizer.lr": rate}, seed, skill, model=model)
    comparison = Comparison.of([tmp_path])
    (name, best), (_, matched) = comparison.tables()[-1].lines
    scores = {row: own.mean.value for row, own in comparison.columns[0].standings.items()}
    gsg, mine = (max(x for row, x in scores.items() if model in row.name) for model in skills)
    assert name.text == "mine - gsg" and best.text == f"{mine - gsg:+.3f}"
    assert float(best.text) < 0 < float(matched.text)
    assert "real" in best.detail and "real" in matched.detail
    recorded = [e["value"] for e in comparison.effect_records() if e["method"] == "best"]
    assert recorded == [pytest.approx(mine - gsg)]


def test_the_best_of_many_equal_rows_is_not_called_better(real, tmp_path):
    imitate(real, tmp_path, {}, 1, 0.5)
    for dim in range(1, 31):
        imitate(real, tmp_path, {"model.dim": dim}, 1, 0.5, model="mine")
    comparison = Comparison.of([tmp_path])
    (column,) = comparison.columns
    gap = comparison.best_against_best["each model at its best", "mine - gsg"][column]
    alone = column.contrast({column.ranked[0]: 1, comparison.rows[0]: -1})
    assert not gap.is_clear and gap.estimate.margin > 1.5 * alone.margin


def test_a_large_search_has_no_chance_pairs(real, tmp_path):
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
