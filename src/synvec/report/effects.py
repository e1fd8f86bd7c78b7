"""What changing one factor does to each task, over rows that are otherwise alike."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from synvec.report.columns import Column
from synvec.report.estimates import Estimate, holm
from synvec.report.rows import Row

_FACTORS = ("context", "representation", "model")
_BASELINES = ("random", "linear", "unbound", "gsg", "sgns")  # subtracted, where there is a choice


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    pairs: int
    is_clear: bool  # after Holm's correction over the task's effects


@dataclass(frozen=True)
class Effect:
    factor: str
    name: str
    differences: dict[Column, Difference]


def find_effects(rows: list[Row], columns: list[Column]) -> list[Effect]:
    matched = {change: pairs for factor in _FACTORS for change, pairs in _matches(rows, factor)}
    effects = {change: Effect(*change, {}) for change in matched}
    for column in columns:
        scored = {c: [p for p in ps if {*p} <= column.cells.keys()] for c, ps in matched.items()}
        found = {change: _mean_difference(column, ps) for change, ps in scored.items() if ps}
        for change, is_clear in zip(found, holm([e.p for e in found.values()]), strict=True):
            difference = Difference(found[change], len(scored[change]), is_clear)
            effects[change].differences[column] = difference
    return [effect for effect in effects.values() if effect.differences]


def _matches(
    rows: list[Row], factor: str
) -> Iterator[tuple[tuple[str, str], list[tuple[Row, Row]]]]:
    """For each two values of the factor, the pairs of rows that agree on all else they share."""
    by_value = defaultdict(list)
    for row in rows:
        if factor in row.choices:
            by_value[row.choices[factor]].append(row)
    values = sorted(by_value, key=lambda v: (*_BASELINES, v).index(v))
    for old, new in combinations(values, 2):
        pairs = [(a, b) for a in by_value[new] for b in by_value[old] if _agree(a, b, factor)]
        yield (factor, f"{new} - {old}"), pairs


def _agree(a: Row, b: Row, but_for: str) -> bool:
    shared = (a.choices.keys() & b.choices.keys()) - {but_for}
    return all(a.choices[key] == b.choices[key] for key in shared)


def _mean_difference(column: Column, pairs: list[tuple[Row, Row]]) -> Estimate:
    weights: dict[Row, float] = defaultdict(float)
    for new, old in pairs:
        weights[new] += 1 / len(pairs)
        weights[old] -= 1 / len(pairs)
    return column.contrast(weights)
