"""The angles between the groups' uses of a word, and the words nearest to those uses."""

import numpy as np

from synvec.questions.contrast import Groupings
from synvec.questions.groups import Groups
from synvec.questions.uses import Sums, Uses
from synvec.vectors.pooling import unit_rows


class Neighbors:
    """Finds the `count` words that are nearest to a mean use, among the rows in `candidates`."""

    def __init__(self, uses: Uses, candidates: np.ndarray, count: int) -> None:
        self._words = uses.vectors.words
        self._candidates = candidates
        self._directions = unit_rows(uses.centred[candidates])
        self._count = count

    def of(self, means: np.ndarray, without: int) -> list[str]:
        """Return each mean's neighbours as one text, without the word of that row."""
        ranks = range(min(self._count + 1, len(self._candidates)))
        nearest = np.argpartition(-means.astype("f4") @ self._directions.T, ranks)[:, ranks]
        return [
            " ".join(self._words[row] for row in rows[rows != without][: self._count])
            for rows in self._candidates[nearest]
        ]


def word_shift(real: Groupings, groups: Groups, sums: Sums) -> tuple[float, np.ndarray, np.ndarray]:
    """Return a word's shift, the angles between groups whose mean it is, and their mean uses."""
    members = np.equal.outer(range(len(groups.names)), groups.of_part[sums.slots])
    means, angles = means_and_angles(real, sums, members)
    weights = members @ sums.counts  # each pair of groups counts as far as both use the word
    return np.average(angles, weights=np.triu(np.outer(weights, weights), 1)), angles, means


def means_and_angles(
    real: Groupings, sums: Sums, members: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the groups' mean uses, and the degrees between each two, in excess of chance.

    A distance would also grow with how specific the word's contexts are, and an angle does not.
    Chance is the angle that dealing the two groups' units at random would give on average, which
    is computed and not sampled. `members` is `[groups, slots]`, and says whose each slot is.
    """
    deviations = real.contrast(sums).deviations[0]
    means = real.centre(sums) + deviations
    directions = unit_rows(means)
    observed = np.arccos(np.clip(directions @ directions.T, -1, 1))

    # The variance of each group's mean, from how its own units differ.
    counts = members * sums.counts
    levelled = sums.totals - counts.T @ (deviations + real.styles[0])
    inside = real.contrast(Sums(sums.slots, sums.counts, levelled))
    uses = counts.sum(axis=1, keepdims=True) + 1e-12
    noise = (inside.chance * inside.scale**2).T / (1 - uses / uses.sum())

    # Arrays over pairs follow. Dealing adds a share of the pair's gap to each group's noise.
    shares = uses / (uses + uses.T)
    gaps = means[:, None] - means
    noise = noise + np.square(gaps).sum(2) * shares.T * np.square(counts / uses).sum(1)[:, None]
    middles = np.linalg.norm(means + shares[..., None] * gaps, axis=2)
    turns = np.arctan2(shares * np.sqrt(noise + noise.T), middles)  # of a mean from the middle
    excess = np.degrees(observed - turns - turns.T)
    np.fill_diagonal(excess, 0)
    return means, excess
