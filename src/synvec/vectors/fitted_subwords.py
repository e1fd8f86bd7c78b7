"""N-gram vectors for word vectors that were made without any."""

import numpy as np

from synvec.errors import SynvecError
from synvec.vectors.subwords import NGrams, Subwords

_NGRAMS = NGrams(min_n=3, max_n=6, buckets=2_000_000)  # the defaults of fastText and of our models
_PENALTY = 1.0
_TOLERANCE = 1e-3


def fit_subwords(words: list[str], matrix: np.ndarray) -> Subwords:
    """A ridge regression that brings the mean of each word's n-grams close to its vector."""
    from scipy.sparse import csr_array
    from sklearn.linear_model import Ridge

    offsets, buckets = _NGRAMS.of(words)
    if len(buckets) == 0:
        raise SynvecError("These words have no n-grams to fit. Set postprocess.subwords=false.")
    in_use, columns = np.unique(buckets, return_inverse=True)
    counts = np.diff(offsets)
    shares = 1 / np.repeat(counts, counts).astype(np.float32)
    means = csr_array((shares, columns, offsets), shape=(len(words), len(in_use)))
    ridge = Ridge(_PENALTY, fit_intercept=False, solver="sparse_cg", tol=_TOLERANCE)
    weights = ridge.fit(means, matrix).coef_
    return Subwords(_NGRAMS, in_use, np.atleast_2d(weights).T)
