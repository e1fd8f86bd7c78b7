"""What changing one setting does to each task, and how the models' best rows compare."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from synvec.report.columns import Column
from synvec.report.estimates import Estimate, holm
from synvec.report.regression import Levels, Regression, is_numeric, levels_of
from synvec.report.rows import LABELS, Row, factors_of, unnamed_differences

_MOST_GRID_VALUES = 8  # a number with more was drawn by a search, and its pairs are chance
Pairs = list[tuple[Row, Row]]


@dataclass
class Difference:
    estimate: Estimate
    method: str  # "matched" pairs, "regression", "best" rows, or "confounded" with other changes
    pairs: int = 0
    is_clear: bool = False  # after Holm's correction over the task's effects


Effects = dict[tuple[str, str], dict[Column, Difference]]  # by setting and change, such as "5 - 2"


def find_effects(rows: list[Row], columns: list[Column]) -> Effects:
    """Return what each change of a setting does in each column."""
    factors = factors_of(rows)
    keys = factors + unnamed_differences(rows)
    effects: Effects = defaultdict(dict)
    for column in columns:
        made = _made_here(column)
        if not made:
            continue
        regression = Regression(column, made, factors)
        pairs = _pairs(column, made, factors)
        for key in keys:
            differences = _differences(column, made, key, pairs.get(key, []), regression)
            for (new, old), found in differences.items():
                effects[key, f"{new} - {old}"][column] = found
        _mark_clear(own[column] for own in effects.values() if column in own)
    return dict(sorted(effects.items(), key=lambda item: keys.index(item[0][0])))


def best_against_best(columns: list[Column]) -> Effects:
    """Return the gap between each two models' best rows, unless each of them has only one row."""
    gaps: Effects = defaultdict(dict)
    for column in columns:
        models = levels_of([row for row in _made_here(column) if not row.is_short_trial], "model")
        for new, old in _changes("model", models):
            choices = len(models[new]) * len(models[old])
            if choices > 1:
                first, second = column.leader(models[new]), column.leader(models[old])
                method = "best" if second in column.standings[first].peers else "confounded"
                estimate = column.contrast({first: 1, second: -1}, choices)
                key = "each model at its best", f"{new} - {old}"
                gaps[key][column] = Difference(estimate, method)
        _mark_clear(own[column] for own in gaps.values() if column in own)
    return dict(gaps)


def _made_here(column: Column) -> list[Row]:
    """Return a column's rows without the files of vectors, whose settings are unknown."""
    return [row for row in column.standings if row.first.record.command != "evaluate"]


def _mark_clear(differences: Iterable[Difference]) -> None:
    tested = [found for found in differences if found.method != "confounded"]
    for found, is_clear in zip(tested, holm([x.estimate.p for x in tested]), strict=True):
        found.is_clear = is_clear


def _pairs(column: Column, rows: list[Row], factors: list[str]) -> dict[str, Pairs]:
    """Return, for each factor, the pairs of rows that differ in it and agree on all the others."""
    differ = np.zeros((len(factors), len(rows), len(rows)), bool)
    for index, key in enumerate(factors):
        codes = {row: n for n, own in enumerate(levels_of(rows, key).values(), 1) for row in own}
        code = np.array([codes.get(row, 0) for row in rows])  # 0 if the row lacks the setting
        differ[index] = (code != code[:, None]) & (code * code[:, None] > 0)
    kinds = np.array([_kind(column, row) for row in rows])
    alone = differ & (differ.sum(axis=0) == 1) & (kinds == kinds[:, None]).all(axis=2)
    return {
        key: [(rows[a], rows[b]) for a, b in np.argwhere(own)]
        for key, own in zip(factors, alone, strict=True)
    }


def _kind(column: Column, row: Row) -> tuple[int, ...]:
    """Return what two rows must share to be a pair: their items, a whole length, a teacher."""
    is_short = row.is_short_trial or "cut short" in row.status
    return id(column.standings[row].peers), is_short, row.has_teacher


def _differences(
    column: Column, rows: list[Row], key: str, pairs: Pairs, regression: Regression
) -> dict[tuple[str, str], Difference]:
    """Compare a setting's values: by pairs if most rows have one, or else as the rows allow."""
    levels = levels_of(rows, key)
    matched = {}
    if len(levels) <= _MOST_GRID_VALUES or not is_numeric(rows, key):
        level_of = {row: name for name, own in levels.items() for row in own}
        by_change = defaultdict(list)
        for new_row, old_row in pairs:
            by_change[level_of[new_row], level_of[old_row]].append((new_row, old_row))
        for change in _changes(key, levels):
            if own := by_change[change]:
                estimate = _contrast(column, *zip(*own, strict=True))
                matched[change] = Difference(estimate, "matched", len(own))
    if matched and 2 * len({row for row, _ in pairs}) >= sum(map(len, levels.values())):
        return matched

    ranges = levels_of(rows, key, in_ranges=True)
    fitted = {}
    confounded = {}
    for new, old in _changes(key, ranges):
        if fit := regression.difference(key, new, old):
            fitted[new, old] = Difference(fit, "regression")
        confounded[new, old] = Difference(_contrast(column, ranges[new], ranges[old]), "confounded")
    return fitted or matched or confounded


def _changes(key: str, levels: Levels) -> list[tuple[str, str]]:
    """Pair every two models, contexts and so on, and any other setting's values with its lowest."""
    every = [(new, old) for old, new in combinations(levels, 2)]
    return every if key in LABELS else every[: len(levels) - 1]


def _contrast(column: Column, new: Sequence[Row], old: Sequence[Row]) -> Estimate:
    """Estimate the mean score of the `new` rows less that of the `old` ones."""
    weights: dict[Row, float] = defaultdict(float)
    for sign, rows in ((1, new), (-1, old)):
        for row in rows:
            weights[row] += sign / len(rows)
    return column.contrast(weights)
