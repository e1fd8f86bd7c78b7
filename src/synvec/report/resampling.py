"""A result's score on resamples of its test items. Equal items get equal resamples."""

from functools import lru_cache
from typing import Any

import numpy as np

from synvec.bootstrap import RESAMPLES, centred_ranks


def resampled_scores(items: dict[str, Any]) -> np.ndarray:
    """`[RESAMPLES]`, with NaN where a resample has no score."""
    numerators, denominators = _STATISTICS[items["statistic"]](items)
    undefined = np.full(RESAMPLES, np.nan)
    return np.divide(numerators, denominators, out=undefined, where=denominators > 0)


@lru_cache(maxsize=1)
def _weights(n_items: int) -> np.ndarray:
    """How often each item occurs in each resample."""
    draws = np.random.default_rng(0).integers(n_items, size=(RESAMPLES, n_items), dtype=np.int32)
    return np.array([np.bincount(draw, minlength=n_items) for draw in draws], np.float64)


def _ratio(items: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    clusters = items.get("clusters", np.arange(len(items["hits"])))
    hits, trials = (np.bincount(clusters, items[key]) for key in ("hits", "trials"))
    return _weights(len(hits)) @ hits, _weights(len(hits)) @ trials


def _spearman(items: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    gold, predicted = (np.array(items[key], np.float64) for key in ("gold", "predicted"))
    covered = ~np.isnan(predicted)
    weights = _weights(len(gold))[:, covered]
    x, y = (centred_ranks(values[covered], weights) for values in (gold, predicted))
    # A resample covers more or fewer pairs than the data does, which moves the mean rank.
    middle = (weights.sum(axis=1, keepdims=True) - covered.sum()) / 2
    x, y = x - middle, y - middle
    xy, xx, yy = (np.einsum("ri,ri,ri->r", weights, *two) for two in ((x, y), (x, x), (y, y)))
    return xy, np.sqrt(xx * yy)


_STATISTICS = {"ratio": _ratio, "spearman": _spearman}
