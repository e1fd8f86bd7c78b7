"""N-gram vectors for word vectors that were made without any."""

import numpy as np

from synvec.errors import SynvecError
from synvec.vectors.subwords import NGrams, Subwords

_NGRAMS = NGrams(min_n=3, max_n=6, buckets=2_000_000)  # the defaults of fastText and of our models
_PENALTY = 0.01
_TOLERANCE, _MOST_SWEEPS = 0.1, 30  # of the errors' length, as a share of the vectors'


def fit_subwords(words: list[str], matrix: np.ndarray) -> Subwords:
    """A ridge regression that brings the mean of each word's n-grams close to its vector."""
    from synvec.kernels import ridge

    offsets, buckets = _NGRAMS.of(words)
    if len(buckets) == 0:
        raise SynvecError("These words have no n-grams to fit. Set postprocess.subwords=false.")
    in_use, rows = np.unique(buckets, return_inverse=True)
    weights, duals = np.zeros((len(in_use), matrix.shape[1]), np.float32), np.zeros_like(matrix)
    random, enough = np.random.default_rng(0), (_TOLERANCE * np.linalg.norm(matrix)) ** 2
    for _ in range(_MOST_SWEEPS):
        order = random.permutation(len(words))
        if ridge.sweep(offsets, rows, matrix, _PENALTY, order, weights, duals) <= enough:
            break
    return Subwords(_NGRAMS, in_use, weights)
