"""Where words lie between two poles, by group."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import stdtrit

from synvec.errors import SynvecError
from synvec.questions.groups import Groups
from synvec.questions.uses import Sums, Uses


def direction(uses: Uses, poles: list[np.ndarray]) -> np.ndarray:
    """Return the unit vector that points from the first words of the pairs to the second."""
    mean = np.mean([uses.centred[second] - uses.centred[first] for first, second in poles], axis=0)
    length = np.linalg.norm(mean)
    if length < 1e-6:
        raise SynvecError("These poles cancel each other. Give each pair in the same order.")
    return mean / length


def placements(
    uses: Uses, groups: Groups, rows: np.ndarray, axis: np.ndarray
) -> Iterator[dict[str, Any]]:
    """Yield each word's score on the axis in each group, with its 95% interval.

    A score is a projection and not a cosine, which the noise of few uses would pull to zero.
    """
    all_words = uses.of_all_words(groups.unit_of)
    in_groups = [groups.of_unit == group for group in range(len(groups.names))]
    styles = [_projection(all_words, in_group, axis)[0] for in_group in in_groups]
    for row in rows:
        sums = uses.by_unit(row, groups.unit_of)
        for name, in_group, style in zip(groups.names, in_groups, styles, strict=True):
            mean, margin, count = _projection(sums, in_group, axis)
            score = mean - style
            yield {
                "word": uses.vectors.words[row],
                "group": name,
                "score": score,
                "low": score - margin,
                "high": score + margin,
                "count": count,
            }


def _projection(sums: Sums, in_group: np.ndarray, axis: np.ndarray) -> tuple[float, float, int]:
    """Return a group's mean use along the axis, half of its 95% interval, and the number of uses.

    The interval comes from leaving out each unit in turn. A few units may hold most of the uses,
    so the degrees of freedom follow their effective number.
    """
    own = in_group[sums.units]
    totals = (sums.totals[own] @ axis).astype(float)
    counts = sums.counts[own]
    count = int(counts.sum())
    mean = totals.sum() / count if count else np.nan
    if len(counts) < 2:
        return mean, np.nan, count
    without_each = (totals.sum() - totals) / (count - counts)
    error = np.sqrt((len(counts) - 1) * without_each.var())
    effective_units = count**2 / np.square(counts, dtype=float).sum()
    return mean, error * stdtrit(max(effective_units - 1, 1), 0.975), count
