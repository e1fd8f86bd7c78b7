"""Which words two groups use differently, by permutation tests over their units."""

import math
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from synvec.errors import SynvecError, counted
from synvec.questions.groups import Groups
from synvec.questions.uses import Sums, Uses, unit_rows

_LEAST_GROUPINGS = 40  # with fewer ways to divide the units, no p can fall below .05
_UNITS_AT_ONCE = 4096


class Permutations:
    """Divisions of the units into two groups: the real one first, and then random ones like it."""

    def __init__(self, groups: Groups, permutations: int, seed: int) -> None:
        a, b = np.bincount(groups.of_unit).tolist()
        if a + b < _LEAST_GROUPINGS and math.comb(a + b, a) < _LEAST_GROUPINGS:
            raise SynvecError(
                f"There are too few units for a test: {groups.names[0]} has {counted(a, 'unit')} "
                f"and {groups.names[1]} has {counted(b, 'unit')}. Each group needs "
                "about four. Choose a smaller unit; with one file for each group, unit=sentence."
            )
        random = np.random.default_rng(seed)
        in_first = (groups.of_unit == 0).astype(np.uint8)
        self._count = permutations + 1
        # For each unit, one bit for each division tells whether it is in the first group.
        self._bits = np.zeros((a + b, math.ceil(self._count / 8)), np.uint8)
        for number in range(self._count):
            division = random.permutation(in_first) if number else in_first
            self._bits[:, number // 8] |= division << (7 - number % 8)

    def means(self, sums: Sums) -> tuple[np.ndarray, np.ndarray]:
        """Return the groups' mean uses, `[2, divisions, dim]`, and counts, `[2, divisions]`."""
        values = np.column_stack([sums.totals, sums.counts.astype(np.float32)])
        first = np.zeros((self._count, values.shape[1]), np.float32)
        for start in range(0, len(values), _UNITS_AT_ONCE):
            some = slice(start, start + _UNITS_AT_ONCE)
            bits = np.unpackbits(self._bits[sums.units[some]], axis=1, count=self._count)
            first += bits.T.astype(np.float32) @ values[some]
        both = np.stack([first, values.sum(axis=0) - first])
        return both[..., :-1] / np.maximum(both[..., -1:], 1), both[..., -1]


def shifts(
    uses: Uses,
    groups: Groups,
    permutations: Permutations,
    rows: np.ndarray,
    neighbors: np.ndarray,
    count: int,
) -> list[dict[str, Any]]:
    """Test the words of `rows`, and return a line for each, from the largest shift.

    A line names, for each group, the `count` words of `neighbors` that are nearest to its uses.
    """
    styles, _ = permutations.means(uses.of_all_words(groups.unit_of))
    candidates = unit_rows(uses.centred[neighbors])
    lines = []
    for row in rows:
        means, counts = permutations.means(uses.by_unit(row, groups.unit_of))
        shift, p = _test(means - styles, counts)
        line = {"word": uses.vectors.words[row], "shift": shift, "p": p, "q": None}
        line["count_a"], line["count_b"] = map(int, counts[:, 0])
        similarities = uses.with_style(row, groups.of_sentence).totals @ candidates.T
        for side, ranked in zip("ab", neighbors[np.argsort(-similarities)], strict=True):
            nearest = ranked[ranked != row][:count]
            line[f"neighbors_{side}"] = " ".join(uses.vectors.words[near] for near in nearest)
        lines.append(line)
    rates = false_discovery_control([line["p"] for line in lines])  # Benjamini and Hochberg's
    for line, q in zip(lines, rates.tolist(), strict=True):
        line["q"] = q
    return sorted(lines, key=lambda line: -line["shift"])


def _test(means: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    """Return how much further apart the real groups are than random ones, and the p-value.

    A mean of few uses is noisy, so each division's distance is scaled to its numbers of uses.
    """
    scales = np.sqrt(counts.prod(axis=0) / counts.sum(axis=0))
    distances = (scales * np.linalg.norm(means[0] - means[1], axis=1))[counts.all(axis=0)]
    real = distances[0]
    by_chance = distances[1:].mean() if len(distances) > 1 else real
    as_large = distances >= real * (1 - 1e-5)  # the real division may recur, with other rounding
    return float((real - by_chance) / scales[0]), float(as_large.mean())
