"""Ridge regression by dual coordinate descent, where a mean of rows predicts each example."""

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
    """Move the mean of each example's rows to its target in turn, and return the squared error."""
    error = np.empty(targets.shape[1], np.float32)
    total = 0.0
    for example in order:
        own = rows[offsets[example] : offsets[example + 1]]
        if len(own) == 0:
            continue
        scale = np.float32(1 / len(own))
        squared_norm = 0.0
        for column in range(len(error)):
            error[column] = targets[example, column] - penalty * duals[example, column]
        for row in own:
            for other in own:  # a row may occur twice
                squared_norm += scale * scale * (row == other)
            for column in range(len(error)):
                error[column] -= scale * weights[row, column]
        step = np.float32(1 / (squared_norm + penalty))
        for column in range(len(error)):
            total += error[column] * error[column]
            duals[example, column] += step * error[column]
        for row in own:
            for column in range(len(error)):
                weights[row, column] += scale * step * error[column]
    return total
