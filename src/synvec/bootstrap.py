"""Scores on resamples of the test items. The draws are fixed, so every figure repeats."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

RESAMPLES = 1000
_BLOCK = 2**19  # the weights held at once, whatever the size of the test set
Interval = tuple[float, float] | None


def ratio_interval(hits: np.ndarray, trials: np.ndarray) -> Interval:
    """The 95% percentile interval of `hits.sum() / trials.sum()`."""
    # Items with equal outcomes are drawn together.
    kinds, counts = np.unique(np.stack([hits, trials]), axis=1, return_counts=True)
    ratios = _resample(counts, lambda weights: _ratios(weights, kinds[:1], kinds[1:]))
    return _percentiles(ratios) if len(hits) > 1 else None


def spearman_interval(first: np.ndarray, second: np.ndarray) -> Interval:
    """The 95% percentile interval of the rank correlation."""
    return _percentiles(_resampled_correlations(first, second[None]))


def resampled_scores(items: Sequence[dict[str, Any]]) -> np.ndarray:
    """`[results, RESAMPLES]` from the `items` of results on one data set; NaN is no score.

    All results meet the same resamples, so their differences are paired.
    """
    if items[0]["statistic"] == "spearman":
        predicted = np.array([own["predicted"] for own in items], np.float64)
        return _resampled_correlations(np.array(items[0]["gold"]), predicted)
    clusters = np.array(items[0].get("clusters", range(len(items[0]["hits"]))))
    hits, trials = (
        np.array([np.bincount(clusters, own[key]) for own in items]) for key in ("hits", "trials")
    )
    return _resample(np.ones(hits.shape[1]), lambda weights: _ratios(weights, hits, trials))


def centred_ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each value's mean rank under each row of `weights`, with one sort for all of them."""
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    up_to = weights.take(np.argsort(level), axis=1).cumsum(axis=1).take(ties.cumsum() - 1, axis=1)
    ranks = up_to - up_to[:, -1:]
    ranks[:, 1:] += up_to[:, :-1]
    return ranks.take(level, axis=1) / 2


def _resample(counts: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """`score` is given, a block at a time, how often each resample holds each kind of item."""
    random, total, step = np.random.default_rng(0), int(counts.sum()), _BLOCK // len(counts) + 1
    sizes = (min(step, RESAMPLES - start) for start in range(0, RESAMPLES, step))
    blocks = (random.multinomial(total, counts / total, size) for size in sizes)
    return np.hstack([score(block.astype(np.float64)) for block in blocks])


def _resampled_correlations(gold: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    alike = defaultdict(list)  # results that cover the same pairs share the ranks of `gold`
    for result, values in enumerate(predicted):
        alike[np.isnan(values).tobytes()].append(result)

    def correlate(weights: np.ndarray) -> np.ndarray:
        scores = np.empty((len(predicted), len(weights)))
        for results in alike.values():
            pairs = np.flatnonzero(~np.isnan(predicted[results[0]]))
            known = predicted[np.ix_(results, pairs)]
            scores[results] = _correlations(weights.take(pairs, axis=1), gold[pairs], known)
        return scores

    return _resample(np.ones(len(gold)), correlate)


def _correlations(weights: np.ndarray, gold: np.ndarray, predicted: np.ndarray) -> list[np.ndarray]:
    x = centred_ranks(gold, weights)
    weighted = weights * x
    xx, ranks = np.vecdot(weighted, x), (centred_ranks(values, weights) for values in predicted)
    return [_divide(np.vecdot(weighted, y), (xx * np.vecdot(weights * y, y)) ** 0.5) for y in ranks]


def _ratios(weights: np.ndarray, hits: np.ndarray, trials: np.ndarray) -> np.ndarray:
    return _divide(hits @ weights.T, trials @ weights.T)


def _divide(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)


def _percentiles(scores: np.ndarray) -> Interval:
    if np.isnan(scores).all():
        return None
    low, high = np.nanpercentile(scores, [2.5, 97.5])
    return float(low), float(high)
