"""Where words lie between two poles, by group."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import stdtrit

from synvec.errors import SynvecError
from synvec.questions.groups import Groups
from synvec.questions.uses import Sums, Uses


def direction(uses: Uses, poles: list[tuple[int, int]]) -> np.ndarray:
    """From the first words of the pairs to the second, of length one."""
    mean = np.mean([uses.centred[second] - uses.centred[first] for first, second in poles], axis=0)
    if (length := np.linalg.norm(mean)) < 1e-6:
        raise SynvecError("These poles cancel each other. Give each pair in the same order.")
    return mean / length


def placements(
    uses: Uses, groups: Groups, rows: np.ndarray, axis: np.ndarray
) -> Iterator[dict[str, Any]]:
    """A score is a projection and not a cosine, which the noise of few uses would pull to zero."""
    everything = uses.of_all_words(groups.unit_of)
    styles = [_mean(_along(everything, axis, groups, group)) for group in range(len(groups.names))]
    for row in rows:
        sums = uses.by_unit(row, groups.unit_of)
        for group, name in enumerate(groups.names):
            totals, counts = own = _along(sums, axis, groups, group)
            score, margin = _mean(own) - styles[group], _margin(totals, counts)
            line = {"word": uses.vectors.words[row], "group": name, "score": score}
            yield line | {"low": score - margin, "high": score + margin, "count": int(counts.sum())}


def _along(sums: Sums, axis: np.ndarray, groups: Groups, group: int) -> tuple[np.ndarray, ...]:
    own = groups.of_unit[sums.units] == group
    return (sums.totals[own] @ axis).astype(float), sums.counts[own]


def _mean(sums: tuple[np.ndarray, ...]) -> float:
    totals, counts = sums
    return float(totals.sum() / counts.sum()) if counts.any() else np.nan


def _margin(totals: np.ndarray, counts: np.ndarray) -> float:
    """Half of a 95% interval, by leaving out each unit in turn.

    A few units may hold most of the uses, so the degrees of freedom follow their effective number.
    """
    if (units := len(counts)) < 2:
        return np.nan
    without = (totals.sum() - totals) / (counts.sum() - counts)
    effective = counts.sum() ** 2 / np.square(counts, dtype=float).sum()
    return float(np.sqrt((units - 1) * without.var()) * stdtrit(max(effective - 1, 1), 0.975))
