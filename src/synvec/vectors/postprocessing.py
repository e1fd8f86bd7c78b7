"""Steps after training: centring, removing the top principal components, and fitting n-grams.

The first two together are Mu and Viswanath's all-but-the-top.
"""

import numpy as np

from synvec.errors import SynvecError, check_flag, check_integer
from synvec.vectors.subwords import NGrams, Subwords, in_blocks

_ROWS_AT_ONCE = 8192  # sums are taken in float64, which would triple a whole matrix's memory

_NGRAMS = NGrams(min_n=3, max_n=6, buckets=2_000_000)  # the defaults of fastText and of our models
_RIDGE_PENALTY = 0.01
_TOLERANCE = 0.1  # the length of the errors at which fitting stops, as a share of the vectors'
_MAX_PASSES = 30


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


def top_components(matrix: np.ndarray, mean: np.ndarray, count: int) -> np.ndarray:
    """Return the first `count` principal components, one in each column, the largest first."""
    if count == 0:
        return np.zeros((len(mean), 0))
    scatter = np.zeros((len(mean), len(mean)))
    for block in in_blocks(len(matrix), _ROWS_AT_ONCE):
        centred = matrix[block] - mean
        scatter += centred.T @ centred
    return np.linalg.eigh(scatter).eigenvectors[:, ::-1][:, :count]


def project_out(rows: np.ndarray, shift: np.ndarray | float, components: np.ndarray) -> np.ndarray:
    """Subtract `shift` from each row, and then the row's part along each component."""
    projected = np.empty_like(rows)
    for block in in_blocks(len(rows), _ROWS_AT_ONCE):
        shifted = rows[block].astype(np.float64) - shift
        projected[block] = shifted - shifted @ components @ components.T
    return projected


def fit_subwords(words: list[str], matrix: np.ndarray) -> Subwords:
    """Fit n-grams by ridge regression, so that the mean of a word's n-grams is near its vector."""
    from synvec.kernels import ridge

    offsets, buckets = _NGRAMS.of(words)
    if len(buckets) == 0:
        raise SynvecError("These words have no n-grams to fit. Set postprocess.subwords=false.")
    used_buckets, rows = np.unique(buckets, return_inverse=True)
    weights = np.zeros((len(used_buckets), matrix.shape[1]), np.float32)
    duals = np.zeros_like(matrix)
    random = np.random.default_rng(0)
    small_error = (_TOLERANCE * np.linalg.norm(matrix)) ** 2
    for _ in range(_MAX_PASSES):
        order = random.permutation(len(words))
        if ridge.sweep(offsets, rows, matrix, _RIDGE_PENALTY, order, weights, duals) <= small_error:
            break
    return Subwords(_NGRAMS, used_buckets, weights)
