"""Centring, and removing the top principal components (Mu and Viswanath's all-but-the-top)."""

from collections.abc import Callable, Iterator

import numpy as np

from synvec.errors import SynvecError, check_flag, check_integer

_ROWS_AT_ONCE = 8192  # sums are taken in float64, which a whole matrix has no room for


def check_postprocessing(
    center: bool, remove_components: int, subwords: bool, dim: int | None = None
) -> None:
    check_flag("postprocess.center", center)
    check_integer("postprocess.remove_components", remove_components, 0)
    check_flag("postprocess.subwords", subwords)
    if dim is not None and remove_components >= dim:
        raise SynvecError(
            f"postprocess.remove_components={remove_components} would leave nothing of vectors "
            f"with {dim} dimensions. Choose fewer; one for each 100 dimensions is usual."
        )


def fit_postprocessing(
    matrix: np.ndarray, center: bool, remove_components: int
) -> Callable[[np.ndarray], np.ndarray]:
    """The map that post-processes `matrix`, to be applied to it or to other rows."""
    mean = matrix.mean(axis=0, dtype=np.float64)
    top = top_components(matrix, mean, remove_components)
    shift = mean if center else np.zeros_like(mean)

    def apply(rows: np.ndarray) -> np.ndarray:
        mapped = np.empty(rows.shape, np.float32)
        for block in _blocks(rows):
            shifted = rows[block] - shift
            mapped[block] = shifted - shifted @ top @ top.T
        return mapped

    return apply


def top_components(matrix: np.ndarray, mean: np.ndarray, count: int) -> np.ndarray:
    """One in each column, the largest first."""
    if count == 0:
        return np.zeros((len(mean), 0))
    scatter = np.zeros((len(mean), len(mean)))
    for block in _blocks(matrix):
        centred = matrix[block] - mean
        scatter += centred.T @ centred
    return np.linalg.eigh(scatter).eigenvectors[:, ::-1][:, :count]


def _blocks(rows: np.ndarray) -> Iterator[slice]:
    return (slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(rows), _ROWS_AT_ONCE))
