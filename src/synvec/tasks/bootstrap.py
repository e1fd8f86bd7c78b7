"""Bootstrap resamples of a task's test items. Their seed is fixed, so every figure repeats.

A resample is a row of weights: how often it drew each item.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

RESAMPLES = 1000
_BLOCK = 2**19  # the weights held at once, whatever the size of the test set
Interval = tuple[float, float] | None


def ratio_interval(hits: np.ndarray, trials: np.ndarray) -> Interval:
    """Return the 95% percentile interval of `hits.sum() / trials.sum()`."""
    # Items with equal outcomes are drawn together.
    outcomes, counts = np.unique(np.stack([hits, trials]), axis=1, return_counts=True)
    ratios = _resample(counts, lambda weights: _ratios(weights, outcomes[:1], outcomes[1:]))
    return _percentiles(ratios) if len(hits) > 1 else None


def spearman(first: np.ndarray, second: np.ndarray) -> float:
    return float(_correlations(np.ones((1, len(first))), first, second)[0])


def spearman_interval(first: np.ndarray, second: np.ndarray) -> Interval:
    """Return the 95% percentile interval of the rank correlation."""
    ones = np.ones(len(first))
    return _percentiles(_resample(ones, lambda weights: _correlations(weights, first, second)))


def can_resample(items: Sequence[dict[str, Any]]) -> bool:
    """Tell whether all results have items of a known kind. A user's task may keep others."""
    return all(result.get("statistic") in ("spearman", "ratio") for result in items)


def as_arrays(items: dict[str, Any]) -> dict[str, Any]:
    """Return the items as arrays, which take less memory than lists. An uncovered pair has NaN."""
    if not can_resample([items]):
        return items
    keys = items.keys() & {"gold", "predicted", "hits", "trials", "clusters"}
    return items | {key: _as_array(tuple(items[key])) for key in keys}


@lru_cache(256)
def _as_array(values: tuple) -> np.ndarray:
    """Return the smallest array that holds the values. Results with equal values share one."""
    array = np.array(values)
    is_counts = array.dtype.kind == "i" and array.min() >= 0
    return array.astype(np.min_scalar_type(array.max()) if is_counts else float)


def resampled_scores(items: Sequence[dict[str, Any]]) -> np.ndarray:
    """Return `[results, RESAMPLES]` scores, given the `items` of results on one data set.

    All results meet the same resamples, so their differences are paired. NaN means no score.
    A correlation is taken to first order in the weights, which spares a thousand rankings.
    """
    if items[0]["statistic"] == "spearman":
        scores, slopes = map(np.array, zip(*map(_linearized_spearman, items), strict=True))
        changes = _resample(np.ones(slopes.shape[1]), lambda weights: slopes @ (weights.T - 1))
        return scores[:, None] + changes
    clusters = np.array(items[0].get("clusters", range(len(items[0]["hits"]))))
    hits = np.array([np.bincount(clusters, result["hits"]) for result in items])
    trials = np.array([np.bincount(clusters, result["trials"]) for result in items])
    return _resample(np.ones(hits.shape[1]), lambda weights: _ratios(weights, hits, trials))


def centred_ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each value's rank, less the mean rank, under each row of `weights`.

    That is half of the weight below the value, less half of the weight above it.
    """
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    cumulative = weights.take(np.argsort(level), axis=1).cumsum(axis=1)
    up_to = cumulative.take(ties.cumsum() - 1, axis=1)  # for each distinct value
    ranks = up_to - up_to[:, -1:]
    ranks[:, 1:] += up_to[:, :-1]
    return ranks.take(level, axis=1) / 2


def _resample(counts: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Draw resamples of items that occur `counts` times, and `score` them a block at a time."""
    random = np.random.default_rng(0)
    total = int(counts.sum())
    step = _BLOCK // len(counts) + 1
    scores = []
    for start in range(0, RESAMPLES, step):
        weights = random.multinomial(total, counts / total, min(step, RESAMPLES - start))
        scores.append(score(weights.astype(np.float64)))
    return np.hstack(scores)


def _correlations(weights: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the rank correlation under each row of `weights`."""
    x = centred_ranks(first, weights)
    y = centred_ranks(second, weights)
    xy, xx, yy = (np.einsum("ri,ri,ri->r", weights, *pair) for pair in ((x, y), (x, x), (y, y)))
    return _divide(xy, np.sqrt(xx * yy))


def _linearized_spearman(items: dict[str, Any]) -> tuple[float, np.ndarray]:
    """Return the rank correlation of the covered pairs, and its derivative by each one's weight."""
    values = np.array([items["gold"], items["predicted"]], np.float64)
    covered = ~np.isnan(values[1])
    values = values[:, covered]
    ranks = np.vstack([centred_ranks(row, np.ones((1, len(row)))) for row in values])
    x, y = ranks
    # A pair's weight scales its own product of ranks, and moves the ranks of all other pairs.
    x_x, x_y = centred_ranks(values[0], ranks)
    y_x, y_y = centred_ranks(values[1], ranks)
    norm = np.sqrt((x @ x) * (y @ y))
    score = x @ y / norm
    norm_growth = (x * x / 2 - x_x) / (x @ x) + (y * y / 2 - y_y) / (y @ y)
    slopes = np.zeros(len(covered))
    slopes[covered] = (x * y - x_y - y_x) / norm - score * norm_growth
    return score, slopes


def _ratios(weights: np.ndarray, hits: np.ndarray, trials: np.ndarray) -> np.ndarray:
    return _divide(hits @ weights.T, trials @ weights.T)


def _divide(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _percentiles(scores: np.ndarray) -> Interval:
    if np.isnan(scores).all():
        return None
    low, high = np.nanpercentile(scores, [2.5, 97.5])
    return float(low), float(high)
