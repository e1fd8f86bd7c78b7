"""A column's scores as a sum of one term for each setting. It serves where rows do not pair up."""

from typing import Any

import numpy as np

from synvec.report.columns import Column
from synvec.report.estimates import Estimate
from synvec.report.rows import Row
from synvec.runs.printing import brief, is_number, shown

_BASELINES = ("random", "linear", "unbound", "gsg", "sgns")  # subtracted, where there is a choice
_MOST_NUMBERS = 4  # a number with more values is cut into thirds
_LEAST_FREEDOM = 5  # the degrees of freedom that a fit must leave
Levels = dict[str, list[Row]]  # the rows that have each value of a setting, from the lowest value


def levels_of(rows: list[Row], key: str, in_ranges: bool = False) -> Levels:
    """Group rows by a setting. With `in_ranges`, a number with many values is cut into thirds."""
    settings = {row: row.settings | row.choices for row in rows}
    values = {row: own[key] for row, own in settings.items() if key in own}
    levels: Levels = {}
    for row in sorted(values, key=lambda row: _order(values[row])):
        levels.setdefault(brief(values[row]), []).append(row)
    if not (in_ranges and is_numeric(rows, key) and len(levels) > _MOST_NUMBERS):
        return levels
    ranges = {}
    for third in np.array_split(sorted(set(values.values())), 3):
        low, high = third[[0, -1]]
        name = f"({low:.3g} to {high:.3g})" if low < high else f"{low:.3g}"
        ranges[name] = [row for row in values if low <= values[row] <= high]
    return ranges


def is_numeric(rows: list[Row], key: str) -> bool:
    return all(is_number(row.settings.get(key, 0)) for row in rows)


def importances(column: Column, keys: list[str]) -> dict[str, float]:
    """Return the share of the variance that each setting alone explains, in the rows that have it.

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
            unexplained, freedom = _fit(_design(terms, rows), scores)
            if freedom >= _LEAST_FREEDOM:
                del terms[key]
                without, _ = _fit(_design(terms, rows), scores)
                shares[key] = max(without - unexplained, 0) / (scores.var() * len(scores))
                break
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


class Regression:
    """Fits a column's scores by least squares, with a term for each value of each of the keys."""

    def __init__(self, column: Column, keys: list[str]) -> None:
        rows = list(column.standings)
        self._evidence = column.evidence
        self._names = [(key, x) for key in keys for x in levels_of(rows, key, in_ranges=True)]
        self._design = _design({key: _terms(rows, key, by_rank=False) for key in keys}, rows)
        self._inverse = np.linalg.pinv(self._design, 1e-9)
        self._unexplained, self._freedom = _fit(self._design, self._evidence.means)

    def difference(self, key: str, new: str, old: str) -> Estimate | None:
        """Estimate a change, unless the rows are too few or it comes only together with others."""
        if self._freedom < _LEAST_FREEDOM or (key, new) not in self._names:
            return None
        wanted = np.zeros(len(self._inverse))
        wanted[self._names.index((key, new))] = 1
        wanted[self._names.index((key, old))] = -1
        weights = wanted @ self._inverse
        if not np.allclose(weights @ self._design, wanted):
            return None
        scatter = self._unexplained / self._freedom * np.square(weights).sum()
        variance = scatter + self._evidence.item_variance(weights)
        return Estimate.of(weights @ self._evidence.means, variance, self._freedom)


def _terms(rows: list[Row], key: str, by_rank: bool) -> np.ndarray:
    """Return a setting's terms, `[terms, rows]`: one for each level, or its rank and absence."""
    levels = levels_of(rows, key, in_ranges=not by_rank)
    places = {row: place for place, own in enumerate(levels.values()) for row in own}
    codes = np.array([places.get(row, -1) for row in rows])
    if by_rank and is_numeric(rows, key):
        return np.array([codes, codes < 0])
    return codes == np.arange(len(levels))[:, None]


def _design(terms: dict[str, np.ndarray], rows: list[Row]) -> np.ndarray:
    """Return the matrix `[rows, terms]`, whose last term is the constant."""
    return np.vstack([*terms.values(), np.ones(len(rows))]).T


def _fit(design: np.ndarray, scores: np.ndarray) -> tuple[float, int]:
    """Return the sum of squares that a fit leaves unexplained, and its degrees of freedom."""
    weights, _, rank, _ = np.linalg.lstsq(design, scores, 1e-9)
    return np.square(scores - design @ weights).sum(), len(scores) - int(rank)


def _order(value: Any) -> tuple[int, Any]:
    """Sort numbers first, then the baselines, and then other values."""
    if isinstance(value, int | float):
        return 0, value
    return 1 + (*_BASELINES, value).index(value), shown(value)
