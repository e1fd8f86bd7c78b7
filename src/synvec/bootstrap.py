"""95% percentile intervals over the test items. The draws are fixed, so an interval repeats."""

import numpy as np

RESAMPLES = 1000


def ratio_interval(hits: np.ndarray, trials: np.ndarray) -> tuple[float, float] | None:
    """For `hits.sum() / trials.sum()`, resampling the items."""
    kinds, counts = np.unique(np.stack([hits, trials], axis=1), axis=0, return_counts=True)
    sums = _resampled_counts(counts) @ kinds  # items with equal outcomes are drawn together
    return _percentiles(sums[:, 0], sums[:, 1]) if len(hits) > 1 else None


def spearman_interval(first: np.ndarray, second: np.ndarray) -> tuple[float, float] | None:
    """For the rank correlation, resampling the pairs."""
    weights = _resampled_counts(np.ones(len(first))).astype(np.float64)
    x, y = centred_ranks(first, weights), centred_ranks(second, weights)
    xy, xx, yy = (np.einsum("ri,ri,ri->r", weights, *two) for two in ((x, y), (x, x), (y, y)))
    return _percentiles(xy, np.sqrt(xx * yy))


def _resampled_counts(counts: np.ndarray) -> np.ndarray:
    """How often each kind of item occurs in each resample: [resamples, kinds]."""
    total = int(counts.sum())
    return np.random.default_rng(0).multinomial(total, counts / total, RESAMPLES)


def centred_ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each value's mean rank under each row of `weights`, with one sort for all of them."""
    order = np.argsort(values)
    _, starts, level = np.unique(values[order], return_index=True, return_inverse=True)
    ties = np.add.reduceat(weights[:, order], starts, axis=1)
    ranks = ties.cumsum(axis=1) - ties / 2 - len(values) / 2
    return ranks[:, level[np.argsort(order)]]


def _percentiles(numerators: np.ndarray, denominators: np.ndarray) -> tuple[float, float] | None:
    defined = denominators > 0
    if not defined.any():
        return None
    low, high = np.percentile(numerators[defined] / denominators[defined], [2.5, 97.5])
    return float(low), float(high)
