"""Where words lie between two poles, by group."""

from collections.abc import Iterator

import numpy as np
from scipy.special import stdtrit

from synvec.errors import SynvecError
from synvec.questions.contrast import Groupings
from synvec.questions.groups import Groups
from synvec.questions.uses import Sums, Uses


def direction(uses: Uses, poles: list[np.ndarray]) -> np.ndarray:
    """Return the unit vector that points from the first words of the pairs to the second."""
    mean = np.mean([uses.centred[second] - uses.centred[first] for first, second in poles], axis=0)
    length = np.linalg.norm(mean)
    if length < 1e-6:
        raise SynvecError("These poles cancel each other. Give each pair in the same order.")
    return mean / length


def scores(real: Groupings, groups: Groups, sums: Sums) -> Iterator[tuple[float, float]]:
    """Yield each group's mean use, and half of its 95% interval, from sums along the axis.

    A score is a projection and not a cosine, which the noise of few uses would pull to zero.
    A group has none if it lacks the word, or has it only in strata where the others lack it.
    """
    contrast = real.contrast(sums)
    means = real.centre(sums) + contrast.deviations[0]
    units = groups.part_units[sums.slots]
    for group, scale in enumerate(contrast.scale[0]):
        own = groups.of_part[sums.slots] == group
        counts = np.bincount(units, own * sums.counts)
        totals = np.bincount(units, own * sums.totals[:, 0])
        # The less the groups share their strata, the fewer of the uses serve the comparison.
        widening = max(scale * counts.sum(), 1) ** 0.5
        mean = means[group, 0] if scale or own.all() else np.nan
        yield float(mean), float(widening * _margin(totals[counts > 0], counts[counts > 0]))


def _margin(totals: np.ndarray, counts: np.ndarray) -> float:
    """Return half of the 95% interval of a mean over units, by leaving out each in turn.

    A few units may hold most of the uses, so the degrees of freedom follow their effective number.
    """
    if len(counts) < 2:
        return np.nan
    without_each = (totals.sum() - totals) / (counts.sum() - counts)
    error = np.sqrt((len(counts) - 1) * without_each.var())
    effective_units = counts.sum() ** 2 / np.square(counts).sum()
    return error * stdtrit(max(effective_units - 1, 1), 0.975)
