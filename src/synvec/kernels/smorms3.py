"""SMORMS3 on some rows of a table, in one pass over them."""

import numpy as np
from numpy import ndarray

from synvec.kernels.lanes import CACHE_LINE, kernel, prefetch, row_of

_LOOKAHEAD = 4  # rows between a prefetch and its use


@kernel
def update_rows(
    table: ndarray, memories: ndarray, means: ndarray, squares: ndarray,
    rows: ndarray, gradients: ndarray, rate: np.float32, eps: np.float32,
) -> None:  # fmt: skip
    one = np.float32(1)
    for index, row in enumerate(rows):
        later = rows[min(index + _LOOKAHEAD, len(rows) - 1)]
        for array in (table, memories, means, squares):
            for at in range(0, table.shape[1], CACHE_LINE):
                prefetch(row_of(array, later), at)
        for at in range(table.shape[1]):
            gradient, memory = gradients[index, at], memories[row, at]
            share = one / (memory + one)
            mean = means[row, at] + share * (gradient - means[row, at])
            square = squares[row, at] + share * (gradient * gradient - squares[row, at])
            signal = mean * mean / (square + eps)
            table[row, at] -= min(signal, rate) * gradient / (np.sqrt(square) + eps)
            memories[row, at] = one + memory * (one - signal)
            means[row, at], squares[row, at] = mean, square
