"""A column's scores as a sum of one term for each setting. It serves where rows do not pair up."""

from typing import Any

import numpy as np

from synvec.report.columns import Column
from synvec.report.estimates import Estimate
from synvec.report.rows import Row
from synvec.runs.printing import brief, shown

_BASELINES = ("random", "linear", "unbound", "gsg", "sgns")  # subtracted, where there is a choice
_MOST_NUMBERS, _LEAST_FREEDOM = 4, 5
Levels = dict[str, list[Row]]  # the rows that have each value of a setting, from the lowest value


def levels_of(rows: list[Row], key: str, in_ranges: bool = False) -> Levels:
    """With `in_ranges`, a number that takes many values is cut into thirds."""
    values = {row: (row.settings | row.choices).get(key, ...) for row in rows}
    ordered = sorted(
        (row for row in rows if values[row] is not ...), key=lambda r: _order(values[r])
    )
    levels: Levels = {}
    for row in ordered:
        levels.setdefault(brief(values[row]), []).append(row)
    if not (in_ranges and is_number(rows, key) and len(levels) > _MOST_NUMBERS):
        return levels
    thirds = np.array_split(sorted({values[row] for row in ordered}), 3)
    return {
        f"({third[0]:.3g} to {third[-1]:.3g})" if len(third) > 1 else f"{third[0]:.3g}": [
            row for row in ordered if third[0] <= values[row] <= third[-1]
        ]
        for third in thirds
    }


def is_number(rows: list[Row], key: str) -> bool:
    return all(type(row.settings[key]) in (int, float) for row in rows if key in row.settings)


def importances(column: Column, keys: list[str]) -> dict[str, float]:
    """For each setting, the share of the variance that it alone explains in the rows that have it.

    Where the rows are too few for a term for each range of a number, its rank stands for it.
    """
    shares = {}
    for key in keys:
        rows = [row for row in column.standings if key in row.settings]
        scores = np.array([column.standings[row].mean.value for row in rows])
        if len(levels_of(rows, key)) < 2 or not np.ptp(scores):
            continue
        for by_rank in (False, True):
            terms = {other: _terms(rows, other, by_rank) for other in keys}
            left, freedom = _fit(list(terms.values()), scores)
            if freedom >= _LEAST_FREEDOM:
                without, _ = _fit([own for other, own in terms.items() if other != key], scores)
                shares[key] = max(without - left, 0) / (scores.var() * len(scores))
                break
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def _terms(rows: list[Row], key: str, by_rank: bool) -> np.ndarray:
    """[terms, rows]"""
    levels = levels_of(rows, key, in_ranges=not by_rank)
    places = {row: place for place, own in enumerate(levels.values()) for row in own}
    codes = np.array([places.get(row, -1) for row in rows])
    if by_rank and is_number(rows, key):
        return np.array([codes, codes < 0], float)
    return 1.0 * (codes == np.arange(len(levels))[:, None])


def _fit(terms: list[np.ndarray], scores: np.ndarray) -> tuple[float, int]:
    """The squares that least squares leaves unexplained, and the degrees of freedom."""
    design = np.vstack([*terms, np.ones(len(scores))]).T
    weights, _, rank, _ = np.linalg.lstsq(design, scores, 1e-9)
    return float(((scores - design @ weights) ** 2).sum()), len(scores) - int(rank)


class Regression:
    def __init__(self, column: Column, keys: list[str]) -> None:
        rows, self._column = list(column.standings), column
        self.levels = {key: levels_of(rows, key, in_ranges=True) for key in keys}
        self._terms = [(key, level) for key in keys for level in self.levels[key]]
        members = [set(self.levels[key][level]) for key, level in self._terms]
        self._design = np.array([[*(row in own for own in members), 1] for row in rows], float)
        self._inverse = np.linalg.pinv(self._design, 1e-9)
        self._freedom = len(rows) - round(np.trace(self._inverse @ self._design))

    def difference(self, key: str, new: str, old: str) -> Estimate | None:
        """None if there are too few rows, or if the setting changes only together with others."""
        wanted = np.zeros(self._design.shape[1])
        wanted[[self._terms.index((key, level)) for level in (new, old)]] = 1, -1
        weights, evidence = wanted @ self._inverse, self._column.evidence
        if self._freedom < _LEAST_FREEDOM or not np.allclose(weights @ self._design, wanted):
            return None
        scatter = _fit([self._design.T], evidence.means)[0] / self._freedom * weights @ weights
        variance = scatter + evidence.item_variance(weights)
        return Estimate.of(weights @ evidence.means, variance, self._freedom)


def _order(value: Any) -> tuple[int, Any]:
    if isinstance(value, int | float):
        return 0, value
    return 1 + (*_BASELINES, value).index(value), shown(value)
