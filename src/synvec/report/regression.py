"""A column's scores as a sum of one term for each setting. It serves where rows do not pair up."""

from typing import Any

import numpy as np

from synvec.report.columns import Column
from synvec.report.estimates import Estimate
from synvec.report.rows import Row
from synvec.runs.printing import shown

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
        levels.setdefault(shown(values[row]), []).append(row)
    is_number = all(type(values[row]) in (int, float) for row in ordered)
    if not (in_ranges and is_number and len(levels) > _MOST_NUMBERS):
        return levels
    thirds = np.array_split(sorted({values[row] for row in ordered}), 3)
    return {
        f"({third[0]:.3g} to {third[-1]:.3g})" if len(third) > 1 else f"{third[0]:.3g}": [
            row for row in ordered if third[0] <= values[row] <= third[-1]
        ]
        for third in thirds
    }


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
        scatter = self._unexplained(without=None) / self._freedom * weights @ weights
        variance = scatter + evidence.item_variance(weights)
        return Estimate.of(weights @ evidence.means, variance, self._freedom)

    def importances(self) -> dict[str, float]:
        """For each setting, the share of the scores' variance that only it explains."""
        scores = self._column.evidence.means
        if self._freedom < _LEAST_FREEDOM or not np.ptp(scores):
            return {}
        total, left = scores.var() * len(scores), self._unexplained(without=None)
        keys = (key for key, levels in self.levels.items() if len(levels) > 1)
        shares = {key: max(self._unexplained(key) - left, 0) / total for key in keys}
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def _unexplained(self, without: str | None) -> float:
        design = self._design[:, [*(key != without for key, _ in self._terms), True]]
        scores = self._column.evidence.means
        return float(((scores - design @ np.linalg.lstsq(design, scores, 1e-9)[0]) ** 2).sum())


def _order(value: Any) -> tuple[int, Any]:
    if isinstance(value, int | float):
        return 0, value
    return 1 + (*_BASELINES, value).index(value), shown(value)
