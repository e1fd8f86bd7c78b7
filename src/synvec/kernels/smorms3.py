"""SMORMS3 on some rows of a table, in one pass over them."""

import numpy as np
from numpy import ndarray

from synvec.kernels.lanes import kernel, prefetch_row, row_of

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
            prefetch_row(row_of(array, later), table.shape[1])
        for at in range(table.shape[1]):
            gradient = gradients[index, at]
            memory = memories[row, at]
            weight = one / (memory + one)
            mean = means[row, at] + weight * (gradient - means[row, at])
            square = squares[row, at] + weight * (gradient * gradient - squares[row, at])
            signal = mean * mean / (square + eps)
            table[row, at] -= min(signal, rate) * gradient / (np.sqrt(square) + eps)
            memories[row, at] = one + memory * (one - signal)
            means[row, at] = mean
            squares[row, at] = square
