"""Ridge regression from means of rows, by coordinate descent on its dual."""

import numpy as np

from synvec.kernels.lanes import kernel


@kernel
def sweep(
    offsets: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    penalty: float,
    order: np.ndarray,
    weights: np.ndarray,
    duals: np.ndarray,
) -> float:
    """Bring the mean of each example's rows to its target in turn. Returns the squared errors."""
    error, total = np.empty(targets.shape[1], np.float32), 0.0
    for example in order:
        own = rows[offsets[example] : offsets[example + 1]]
        if len(own) == 0:
            continue
        share, length = np.float32(1 / len(own)), 0.0
        for column in range(len(error)):
            error[column] = targets[example, column] - penalty * duals[example, column]
        for row in own:
            for other in own:  # a row may occur twice
                length += share * share * (row == other)
            for column in range(len(error)):
                error[column] -= share * weights[row, column]
        step = np.float32(1 / (length + penalty))
        for column in range(len(error)):
            total += error[column] * error[column]
            duals[example, column] += step * error[column]
        for row in own:
            for column in range(len(error)):
                weights[row, column] += share * step * error[column]
    return total
