"""What changing one setting does to each task."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from synvec.report.columns import Column
from synvec.report.estimates import Estimate, holm
from synvec.report.regression import Levels, Regression, is_number, levels_of
from synvec.report.rows import LABELS, Row, unnamed_differences
from synvec.runs.finding import varying

_MOST_GRID_VALUES = 8  # a number with more was drawn by a search, and its pairs are chance
Pairs = list[tuple[Row, Row]]


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    method: str  # "matched" pairs, "regression", or "confounded" with other settings
    pairs: int = 0
    is_clear: bool = False  # after Holm's correction over the task's effects


@dataclass(frozen=True)
class Effect:
    factor: str
    name: str
    differences: dict[Column, Difference]


def factors_of(rows: list[Row]) -> list[str]:
    return varying(row.choices for row in rows)


def find_effects(rows: list[Row], columns: list[Column]) -> list[Effect]:
    factors, unnamed = factors_of(rows), unnamed_differences(rows)
    effects: dict[tuple[str, str], Effect] = {}
    for column in columns:
        regression, pairs = Regression(column, factors), _pairs(list(column.standings), factors)
        found = {
            (key, name): difference
            for key in [*factors, *unnamed]
            for name, difference in _differences(column, key, pairs.get(key), regression)
        }
        tested = [change for change in found if found[change].method != "confounded"]
        for change, is_clear in zip(
            tested, holm([found[c].estimate.p for c in tested]), strict=True
        ):
            found[change] = replace(found[change], is_clear=is_clear)
        for change, difference in found.items():
            effects.setdefault(change, Effect(*change, {})).differences[column] = difference
    return sorted(effects.values(), key=lambda effect: [*factors, *unnamed].index(effect.factor))


def _pairs(rows: list[Row], factors: list[str]) -> dict[str, Pairs]:
    """For each factor, the pairs of rows that differ in it and agree on all else they share."""
    differ = np.zeros((len(factors), len(rows), len(rows)), bool)
    for index, key in enumerate(factors):
        codes = {row: n for n, own in enumerate(levels_of(rows, key).values(), 1) for row in own}
        code = np.array([codes.get(row, 0) for row in rows])
        differ[index] = (code != code[:, None]) & (code * code[:, None] > 0)
    kinds = np.array([_kind(row) for row in rows])
    alone = differ & (differ.sum(axis=0) == 1) & (kinds == kinds[:, None])
    return {
        key: [(rows[a], rows[b]) for a, b in np.argwhere(own)]
        for key, own in zip(factors, alone, strict=True)
    }


def _kind(row: Row) -> str:
    """Short runs are never matched with whole ones, nor those that had a teacher with others."""
    is_short = row.search == "short trial" or "cut short" in row.status
    if row.runs[0].record.command == "evaluate":
        return f"file {id(row)}"
    return f"short: {is_short}, taught: {row.has_teacher}"


def _differences(
    column: Column, key: str, pairs: Pairs | None, regression: Regression
) -> list[tuple[str, Difference]]:
    """By pairs if most rows have one, as in a grid; else by the best method that the rows allow."""
    levels = levels_of(list(column.standings), key)
    is_drawn = len(levels) > _MOST_GRID_VALUES and is_number(list(column.standings), key)
    matched = [] if is_drawn else list(_matched(column, key, levels, pairs or []))
    if matched and 2 * len({new for new, _ in pairs or []}) >= sum(map(len, levels.values())):
        return matched
    fitted = [] if pairs is None else list(_fitted(regression, key))
    return fitted or matched or list(_confounded(column, key))


def _matched(
    column: Column, key: str, levels: Levels, pairs: Pairs
) -> Iterator[tuple[str, Difference]]:
    level, by_change = {row: name for name, own in levels.items() for row in own}, defaultdict(list)
    for pair in pairs:
        by_change[level[pair[0]], level[pair[1]]].append(pair)
    for new, old in _changes(key, levels):
        if own := by_change.get((new, old)):
            estimate = _contrast(column, *map(list, zip(*own, strict=True)))
            yield f"{new} - {old}", Difference(estimate, "matched", len(own))


def _fitted(regression: Regression, key: str) -> Iterator[tuple[str, Difference]]:
    for new, old in _changes(key, regression.levels[key]):
        if estimate := regression.difference(key, new, old):
            yield f"{new} - {old}", Difference(estimate, "regression")


def _confounded(column: Column, key: str) -> Iterator[tuple[str, Difference]]:
    levels = levels_of(list(column.standings), key, in_ranges=True)
    for new, old in _changes(key, levels):
        yield (
            f"{new} - {old}",
            Difference(_contrast(column, levels[new], levels[old]), "confounded"),
        )


def _changes(key: str, levels: Levels) -> list[tuple[str, str]]:
    """Every two models, contexts and so on; any other setting's values against its lowest."""
    every = [(new, old) for old, new in combinations(levels, 2)]
    return every if key in LABELS else every[: len(levels) - 1]


def _contrast(column: Column, new: list[Row], old: list[Row]) -> Estimate:
    weights: dict[Row, float] = defaultdict(float)
    for sign, rows in ((1, new), (-1, old)):
        for row in rows:
            weights[row] += sign / len(rows)
    return column.contrast(weights)
