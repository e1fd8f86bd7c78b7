"""Which words two groups use differently, by permutation tests over their units."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from synvec.errors import SynvecError, counted
from synvec.questions.groups import Groups
from synvec.questions.uses import Sums, Uses

_LEAST_DEALS = 40  # with fewer, no p can fall below .05
_UNITS_AT_ONCE = 4096


class Deals:
    """The real groups, and then random deals of the units into groups of those sizes."""

    def __init__(self, groups: Groups, permutations: int, seed: int) -> None:
        sizes, random = np.bincount(groups.of_unit).tolist(), np.random.default_rng(seed)
        if sum(sizes) < _LEAST_DEALS and math.comb(sum(sizes), sizes[0]) < _LEAST_DEALS:
            found = (
                f"{name} has {counted(n, 'unit')}"
                for name, n in zip(groups.names, sizes, strict=True)
            )
            raise SynvecError(
                f"There are too few units for a test: {' and '.join(found)}. Each group needs "
                "about four. Choose a smaller unit; with one file for each group, unit=sentence."
            )
        in_first, self._count = groups.of_unit == 0, permutations + 1
        self._bits = np.zeros((len(in_first), -(-self._count // 8)), np.uint8)
        for deal in range(self._count):
            dealt = random.permutation(in_first) if deal else in_first
            self._bits[:, deal // 8] |= dealt.astype(np.uint8) << (7 - deal % 8)

    def means(self, sums: Sums) -> tuple[np.ndarray, np.ndarray]:
        """Each group's mean use, `[2, deals, dim]`, and its number of uses, `[2, deals]`."""
        values = np.column_stack([sums.totals, sums.counts.astype(np.float32)])
        first = np.zeros((self._count, values.shape[1]), np.float32)
        for start in range(0, len(values), _UNITS_AT_ONCE):
            some = slice(start, start + _UNITS_AT_ONCE)
            bits = np.unpackbits(self._bits[sums.units[some]], axis=1, count=self._count)
            first += bits.T.astype(np.float32) @ values[some]
        both = np.stack([first, values.sum(axis=0) - first])
        return both[..., :-1] / np.maximum(both[..., -1:], 1), both[..., -1]


def shifts(
    uses: Uses, groups: Groups, deals: Deals, rows: np.ndarray, neighbors: np.ndarray, count: int
) -> list[dict[str, Any]]:
    """A line for each of `rows`, from the largest shift. `neighbors` may be named as near."""
    styles, _ = deals.means(uses.of_all_words(groups.unit_of))
    candidates = uses.centred[neighbors]
    candidates /= np.maximum(np.linalg.norm(candidates, axis=1, keepdims=True), 1e-12)
    lines, group_of = list[dict[str, Any]](), groups.of_sentence
    for row in rows:
        means, counts = deals.means(uses.by_unit(row, groups.unit_of))
        means -= styles
        line = {"word": uses.vectors.words[row], **_test(means, counts), "q": 1.0}
        line |= {"count_a": int(counts[0, 0]), "count_b": int(counts[1, 0])}
        written = uses.as_written(row, group_of).totals
        for side, cosines in zip("ab", written @ candidates.T, strict=True):
            nearest = [near for near in neighbors[_top(cosines, count + 1)] if near != row]
            line[f"neighbors_{side}"] = " ".join(uses.vectors.words[n] for n in nearest[:count])
        lines.append(line)
    for line, q in zip(lines, _corrected([line["p"] for line in lines]), strict=True):
        line["q"] = q
    return sorted(lines, key=lambda line: -line["shift"])


def _test(means: np.ndarray, counts: np.ndarray) -> dict[str, float]:
    """A mean of few uses is noisy, so each deal's distance is scaled to its numbers of uses."""
    has_both = counts.all(axis=0)
    scales = np.sqrt(counts.prod(axis=0) / counts.sum(axis=0))[has_both]
    real, *_ = scaled = scales * np.linalg.norm(means[0] - means[1], axis=1)[has_both]
    by_chance = scaled[1:].mean() if len(scaled) > 1 else real
    at_least_real = scaled >= real * (1 - 1e-5)  # the real deal may come again, with other rounding
    return {"shift": float((real - by_chance) / scales[0]), "p": float(at_least_real.mean())}


def _top(values: np.ndarray, count: int) -> np.ndarray:
    best = np.argpartition(-values, min(count, len(values)) - 1)[:count]
    return best[np.argsort(-values[best])]


def _corrected(p_values: list[float]) -> Iterator[float]:
    """Benjamini and Hochberg's false discovery rates."""
    from scipy.stats import false_discovery_control

    return map(float, false_discovery_control(p_values))
