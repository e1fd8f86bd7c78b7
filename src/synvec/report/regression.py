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


class Regression:
    """Fits some rows' scores by least squares, with a term for each value of each of the keys."""

    def __init__(self, column: Column, rows: list[Row], keys: list[str]) -> None:
        self._column = column
        self._rows = rows
        levels = {
            (key, name): own
            for key in keys
            for name, own in levels_of(rows, key, in_ranges=True).items()
        }
        self._names = list(levels)
        terms = map(set, [*levels.values(), *column.groups])  # other items have another constant
        self._design = np.array([[row in term for row in rows] for term in terms], float).T
        self._inverse = np.linalg.pinv(self._design, 1e-9)
        self._scores = np.array([column.standings[row].mean.value for row in rows])
        self._residuals = self._scores - self._design @ (self._inverse @ self._scores)
        self._freedom = len(rows) - np.linalg.matrix_rank(self._design)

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
        scatter = self._residuals @ self._residuals / self._freedom * (weights @ weights)
        items = self._column.item_variance(dict(zip(self._rows, weights, strict=True)))
        return Estimate.of(weights @ self._scores, scatter + items, self._freedom)


def _order(value: Any) -> tuple[int, Any]:
    """Sort numbers first, then the baselines, and then other values."""
    if isinstance(value, int | float):
        return 0, value
    return 1 + (*_BASELINES, value).index(value), shown(value)
