"""Random draws for negative sampling, each a pure function of a seed."""

import numpy as np
from numpy import ndarray, uint64

from synvec.kernels.hashing import mix
from synvec.kernels.lanes import kernel

_LOW_HALF = uint64(2**32 - 1)


@kernel
def alias_table(weights: ndarray) -> ndarray:
    """Build Walker's alias table.

    Row `i` is (t, j), and draws `i` with probability t / 2^32, and otherwise `j`.
    """
    mass = weights * (len(weights) / weights.sum())
    table = np.empty((len(weights), 2), np.uint32)
    table[:, 0] = _LOW_HALF
    table[:, 1] = np.arange(len(weights))
    light, heavy = list(np.flatnonzero(mass < 1)), list(np.flatnonzero(mass >= 1))
    while light and heavy:
        row = light.pop()
        donor = heavy[-1]
        table[row, 0] = uint64(max(mass[row], 0) * _LOW_HALF)
        table[row, 1] = donor
        mass[donor] -= 1 - mass[row]
        if mass[donor] < 1:
            light.append(heavy.pop())
    return table


@kernel
def with_negatives(
    words: ndarray, negatives: int, aliases: ndarray, seed: int, span: int = 1
) -> ndarray:
    """Return a row for each word: the word, then negatives that `span` words in a row share."""
    rows = aliases.view(uint64).ravel()
    size = uint64(len(aliases))
    draws = np.empty((-(-len(words) // span), negatives), np.int32)
    flat = draws.ravel()
    for draw in range(len(flat)):  # a loop of its own, which the compiler vectorises
        bits = mix(uint64(seed + draw))
        row = ((bits >> uint64(32)) * size) >> uint64(32)
        threshold, alias = rows[row] & _LOW_HALF, rows[row] >> uint64(32)
        flat[draw] = row if (bits & _LOW_HALF) < threshold else alias
    targets = np.empty((len(words), 1 + negatives), np.int32)
    for group in range(len(draws)):
        for i in range(uint64(group * span), uint64(min((group + 1) * span, len(words)))):
            targets[i, 0] = words[i]
            for k in range(negatives):
                targets[i, 1 + k] = draws[group, k]
    return targets


@kernel
def subsample(tokens: ndarray, keep_probabilities: ndarray, seed: int) -> ndarray:
    """Return a copy in which each token is kept with its word's probability, or else made -1."""
    kept = np.empty(len(tokens), np.int32)
    for i in range(len(tokens)):
        draw = np.int64(mix(uint64(seed + i)) >> uint64(32)) / 2**32
        kept[i] = tokens[i] | -np.int32(draw >= keep_probabilities[max(tokens[i], 0)])
    return kept
