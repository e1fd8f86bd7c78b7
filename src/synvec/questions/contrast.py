"""How each group's uses of a word differ from the other groups' in the same strata.

It is computed for many groupings of the units at once: the real one, and its permutations.
Arrays are `[groupings, groups]` or `[groupings, groups, dim]`.
"""

from typing import NamedTuple

import numpy as np

from synvec.kernels.lanes import kernel
from synvec.questions.groups import Groups
from synvec.questions.uses import Sums


class Contrast(NamedTuple):
    excess: np.ndarray  # the sum of a group's uses, each less the mean use of its stratum
    scale: np.ndarray  # takes the excess to a mean. With one stratum, it is 1 / the group's uses.
    chance: np.ndarray  # the squared length that the excess would have if no group differed
    spread: np.ndarray  # how far that would vary, up to a common factor; 0 with no comparison

    @property
    def deviations(self) -> np.ndarray:
        """Return how far each group's mean use lies from the mean of all."""
        return self.excess * self.scale[..., None]

    def distances(self) -> np.ndarray:
        """Return the test's statistic, which sums the groups' standardised squared distances.

        The parts' own residuals say what chance would give, as in a studentised test. Otherwise a
        group of few, large or varied units would often seem to differ. The statistic is NaN if no
        two groups use the word in one stratum.
        """
        squares = np.einsum("bgd,bgd->bg", self.excess, self.excess)
        terms = (squares - self.chance) / np.where(self.spread, self.spread, np.inf)
        return np.where(self.spread.any(axis=1), terms.sum(axis=1), np.nan)


class Groupings:
    """Assignments of the units to groups, whose `labels` are `[groupings, units]`.

    A group's *style* is its mean use of `all_words`. It is subtracted from the group's uses, or a
    period's way of writing would seem a change in every word.
    """

    def __init__(self, groups: Groups, labels: np.ndarray, all_words: Sums) -> None:
        self._groups = groups
        self._labels = labels
        self._all_words = all_words
        self.styles = np.zeros((len(labels), len(groups.names), all_words.totals.shape[1]), "f4")
        self.styles += self.contrast(all_words).deviations

    def contrast(self, sums: Sums) -> Contrast:
        strata = self._groups.part_strata[sums.slots]  # which are in order
        _, starts, own = np.unique(strata, return_index=True, return_inverse=True)
        shares = sums.counts / np.add.reduceat(sums.counts, starts)[own]
        residuals = sums.totals - shares[:, None] * np.add.reduceat(sums.totals, starts)[own]
        # A large part pulls its stratum's mean towards itself, which shrinks its residual.
        squares = np.square(residuals).sum(axis=1) / (1 - shares + 1e-9)
        tallies = np.column_stack([sums.counts, squares, squares**2])
        labels = self._labels.take(self._groups.part_units[sums.slots], axis=1)
        excess = np.zeros_like(self.styles)
        moments = np.zeros((4, *excess.shape[:2]))
        bounds = np.append(starts, len(strata))
        _add_strata(labels, bounds, tallies, residuals.astype("f4"), self.styles, excess, moments)
        weight, reach, chance, fourth = moments
        return Contrast(excess, reach / (weight**2 + 1e-30), chance, abs(chance**2 - fourth) ** 0.5)

    def centre(self, sums: Sums) -> np.ndarray:
        """Return the mean of all of a word's uses, less their styles under the real grouping."""
        styles = self.styles[0, self._groups.of_part[sums.slots]]
        return sums.mean - self._all_words.mean - np.average(styles, 0, sums.counts)


@kernel
def _add_strata(
    labels: np.ndarray,
    bounds: np.ndarray,
    tallies: np.ndarray,
    residuals: np.ndarray,
    styles: np.ndarray,
    excess: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Add each stratum, whose parts lie between two `bounds`, to `excess` and `moments`.

    A part's `tallies` are its uses, and the second and fourth powers of its residual's length.
    """
    n_groupings, n_groups, dim = styles.shape
    tally = np.empty((n_groups + 1, 3))  # of each group, and then of the whole stratum
    mean_style = np.empty(dim, np.float32)
    for grouping in range(n_groupings):
        own, style = excess[grouping], styles[grouping]
        for stratum in range(len(bounds) - 1):
            tally.fill(0)
            mean_style.fill(0)
            for part in range(bounds[stratum], bounds[stratum + 1]):
                group = labels[grouping, part]
                for column in range(3):
                    tally[group, column] += tallies[part, column]
                    tally[-1, column] += tallies[part, column]
                for column in range(dim):
                    own[group, column] += residuals[part, column]
            present = [group for group in range(n_groups) if 0 < tally[group, 0] < tally[-1, 0]]
            for group in present:
                uses, second, fourth = tally[group]
                share = uses / tally[-1, 0]
                rest = 1 - share
                # In a group's excess, its own parts weigh `rest`, and the others' minus `share`.
                moments[0, grouping, group] += rest * uses
                moments[1, grouping, group] += rest**2 * uses
                moments[2, grouping, group] += rest**2 * second + share**2 * (tally[-1, 1] - second)
                moments[3, grouping, group] += rest**4 * fourth + share**4 * (tally[-1, 2] - fourth)
                for column in range(dim):
                    mean_style[column] += np.float32(share) * style[group, column]
            for group in present:
                size = np.float32(tally[group, 0])
                for column in range(dim):
                    own[group, column] -= size * (style[group, column] - mean_style[column])
