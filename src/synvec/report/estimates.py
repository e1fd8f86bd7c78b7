"""Means and differences, uncertain both in the test items and in the training seed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

ALPHA = 0.05


@dataclass(frozen=True, eq=False)
class Sample:
    """One setting's scores on one task."""

    scores: np.ndarray  # one for each seed
    resampled: np.ndarray  # their mean on each resample of the items


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    p: float  # for "the true value is zero"


def estimate(weights: dict[Sample, float], peers: Sequence[Sample]) -> Estimate:
    """A weighted sum of settings' mean scores, by Welch's t.

    Its variance is that over the shared resamples, which pairs the items, plus that of each
    setting's mean over seeds. A setting with one seed borrows the seed variance of its `peers`.
    """
    value = float(sum(weight * sample.scores.mean() for sample, weight in weights.items()))
    resampled = np.sum([weight * sample.resampled for sample, weight in weights.items()], axis=0)
    parts = [(float(np.nanvar(resampled)), np.inf), *_seed_variances(weights, peers)]
    variance = sum(part for part, _ in parts)
    if not variance > 0:
        return Estimate(value, value, value, float(value == 0))
    spread = sum(part**2 / freedom for part, freedom in parts)
    t = stats.t(variance**2 / spread if spread else np.inf, scale=variance**0.5)
    margin = float(t.isf(ALPHA / 2))
    return Estimate(value, value - margin, value + margin, float(2 * t.sf(abs(value))))


def holm(p_values: Sequence[float]) -> list[bool]:
    """Which hypotheses to reject, with a chance of `ALPHA` that any is rejected wrongly."""
    order = np.argsort(p_values)
    passes = np.array(p_values)[order] <= ALPHA / np.arange(len(order), 0, -1)
    return np.logical_and.accumulate(passes)[np.argsort(order)].tolist()


def _seed_variances(
    weights: dict[Sample, float], peers: Sequence[Sample]
) -> list[tuple[float, float]]:
    """Each independent part, with its degrees of freedom."""
    parts = [
        (weight**2 * sample.scores.var(ddof=1) / len(sample.scores), len(sample.scores) - 1.0)
        for sample, weight in weights.items()
        if len(sample.scores) > 1
    ]
    if freedom := sum(len(peer.scores) - 1 for peer in peers):
        pooled = sum(peer.scores.var() * len(peer.scores) for peer in peers) / freedom
        lone = sum(weight**2 for sample, weight in weights.items() if len(sample.scores) == 1)
        parts.append((lone * pooled, freedom))
    return parts
