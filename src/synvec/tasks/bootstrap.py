"""Scores on resamples of the test items. The draws are fixed, so every figure repeats."""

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


def spearman(first: np.ndarray, second: np.ndarray) -> float:
    return float(_correlations(np.ones((1, len(first))), first, second)[0])


def spearman_interval(first: np.ndarray, second: np.ndarray) -> Interval:
    """The 95% percentile interval of the rank correlation."""
    ones = np.ones(len(first))
    return _percentiles(_resample(ones, lambda weights: _correlations(weights, first, second)))


def can_resample(items: Sequence[dict[str, Any]]) -> bool:
    """A user's task may keep no items, or items of a kind of its own."""
    return all(own.get("statistic") in ("spearman", "ratio") for own in items)


def as_arrays(items: dict[str, Any]) -> dict[str, Any]:
    """Items that can be resampled, in less memory than lists. An uncovered pair has NaN."""
    kinds = {"gold": float, "predicted": float, "hits": None, "trials": None, "clusters": None}
    return items | {key: np.array(items[key], kinds[key]) for key in kinds.keys() & items.keys()}


def resampled_scores(items: Sequence[dict[str, Any]]) -> np.ndarray:
    """`[results, RESAMPLES]` from the `items` of results on one data set; NaN is no score.

    All results meet the same resamples, so their differences are paired. A correlation is taken
    to first order in the weights, which spares each result a thousand rankings.
    """
    if items[0]["statistic"] == "spearman":
        pairs = (np.array([own["gold"], own["predicted"]], np.float64) for own in items)
        scores, slopes = map(np.array, zip(*(_linearized(*two) for two in pairs), strict=True))
        return scores[:, None] + _resample(np.ones(slopes.shape[1]), lambda w: slopes @ (w.T - 1))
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


def _correlations(weights: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    x, y = centred_ranks(first, weights), centred_ranks(second, weights)
    xy, xx, yy = (np.einsum("ri,ri,ri->r", weights, *two) for two in ((x, y), (x, x), (y, y)))
    return _divide(xy, np.sqrt(xx * yy))


def _linearized(gold: np.ndarray, predicted: np.ndarray) -> tuple[float, np.ndarray]:
    """The rank correlation of the covered pairs, and its derivative by each pair's weight."""
    covered, slopes = ~np.isnan(predicted), np.zeros(len(gold))
    values = np.stack([gold, predicted])[:, covered]
    x, y = ranks = np.vstack([centred_ranks(own, np.ones((1, len(own)))) for own in values])
    # A pair's weight scales its own product of ranks, and moves the ranks of all other pairs.
    (x_x, x_y), (y_x, y_y) = (centred_ranks(own, ranks) for own in values)
    norm = np.sqrt((x @ x) * (y @ y))
    score, stretch = x @ y / norm, (x * x / 2 - x_x) / (x @ x) + (y * y / 2 - y_y) / (y @ y)
    slopes[covered] = (x * y - x_y - y_x) / norm - score * stretch
    return score, slopes


def _ratios(weights: np.ndarray, hits: np.ndarray, trials: np.ndarray) -> np.ndarray:
    return _divide(hits @ weights.T, trials @ weights.T)


def _divide(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)


def _percentiles(scores: np.ndarray) -> Interval:
    if np.isnan(scores).all():
        return None
    low, high = np.nanpercentile(scores, [2.5, 97.5])
    return float(low), float(high)
