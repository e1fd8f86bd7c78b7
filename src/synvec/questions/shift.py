"""The angles between the groups' uses of a word."""

import numpy as np

from synvec.questions.contrast import Groupings
from synvec.questions.uses import Sums
from synvec.vectors.pooling import unit_rows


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
