"""Means and differences, uncertain both in the test items and in the training seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
from scipy.special import betaln, ndtri, stdtr, stdtrit  # scipy.stats takes a second to load

ALPHA = 0.05
_ASSUMED_SEED_NOISE = 2  # with one seed, a difference's seed variance over its item variance
_PRIOR_FREEDOMS = (1, 2, 4, 8)  # a few seeds cannot show that rows are more alike than this
_LEVEL = 0.01  # of the test against the best: under ALPHA, since its variances are estimates


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    p: float  # for "the true value is zero"

    @classmethod
    def of(cls, value: float, variance: float, freedom: float, choices: int = 1) -> "Estimate":
        """Make an estimate. One that was picked from several `choices` allows for that luck."""
        error = max(variance, 1e-30) ** 0.5
        margin = error * -stdtrit(freedom, ALPHA / 2 / choices)
        p = min(2 * choices * stdtr(freedom, -abs(value) / error), 1)
        return cls(*map(float, (value, value - margin, value + margin, p)))

    @property
    def margin(self) -> float:
        """Return half of the 95% interval."""
        return self.high - self.value


class Evidence:
    """What one test says about several settings."""

    def __init__(
        self,
        scores: Sequence[np.ndarray],
        resampled: Sequence[np.ndarray],
        has_seeds: Sequence[bool] | bool = True,
    ) -> None:
        """Take each setting's scores by seed, and those on each resample, `[seeds, resamples]`.

        A file of vectors has no seeds, and so borrows no seed noise from the others.
        """
        self._has_seeds = np.broadcast_to(has_seeds, len(scores))
        self.means = np.array(list(map(fmean, scores)))
        n_seeds = np.array([len(own) for own in scores])
        self._freedom = int((n_seeds - 1).sum())
        self._resampled = np.array([own.mean(axis=0) - own.mean() for own in resampled])
        self._has_items = self._resampled.any()
        squares = np.array([own.var() * len(own) for own in scores])
        variances, freedoms = _moderated(squares, n_seeds - 1)
        # The part of a seed's noise that falls on single items is in the resamples too.
        double_counted = np.array([(own - own.mean(axis=0)).var(axis=1).sum() for own in resampled])
        pooled = double_counted.sum() / max(self._freedom, 1)
        double_counted = np.where(n_seeds > 1, double_counted / np.maximum(n_seeds - 1, 1), pooled)
        # For each setting's mean: the seeds' variance, the part of it that is counted twice, and
        # its term in Satterthwaite's formula.
        self._seed_terms = (
            np.array([variances, double_counted, variances**2 / n_seeds / freedoms]) / n_seeds
        )
        self._seed_terms *= self._has_seeds

    def estimate(self, weights: np.ndarray, choices: int = 1) -> Estimate:
        """Estimate a weighted sum of the settings' means."""
        seed_terms = (self._seed_terms * [weights**2, weights**2, weights**4]).sum(axis=1)
        is_difference = (abs(weights.sum()) < 1e-9) & self._has_seeds[weights != 0].any()
        variance, freedom = self._total(self.item_variance(weights), seed_terms, is_difference)
        return Estimate.of(weights @ self.means, float(variance), float(freedom), choices)

    def item_variance(self, weights: np.ndarray) -> float:
        used = np.flatnonzero(weights)
        return (weights[used] @ self._resampled[used]).var()

    @cached_property
    def contenders(self) -> np.ndarray:
        """Tell which settings may be the best: the model confidence set of Hansen et al. (2011).

        While the largest lead among those left is too large for that many equal settings, by
        Tukey's range, the setting that trails in it is dropped.
        """
        chances = [stdtr(freedoms, -leads / errors) for leads, errors, freedoms in self._leads()]
        z = np.minimum(-ndtri(chances), 8)
        left = np.ones(len(z), bool)
        rivals = z.argmax(axis=1)  # for each setting, the one that leads it most clearly
        while left.sum() > 1:
            behind = np.where(left, z[np.arange(len(z)), rivals], -np.inf)
            if not _is_significant(behind.max(), left.sum()):
                break
            dropped = np.lexsort([self.means, -behind])[0]
            left[dropped] = False
            z[:, dropped] = -np.inf
            rivals[rivals == dropped] = z[rivals == dropped].argmax(axis=1)
        return left

    def behind_at_most(self) -> np.ndarray:
        """Return how far each setting may trail the true best, by Hsu's simultaneous bounds."""
        level = ALPHA / max(len(self.means) - 1, 1)
        bounds = []
        for against_all in self._leads():
            leads, errors, freedoms = against_all[:, self.contenders]
            bounds.append((leads - errors * stdtrit(freedoms, level)).max())
        return np.maximum(bounds, 0)

    def _leads(self) -> Iterator[np.ndarray]:
        """Yield for each setting the others' leads over it, their errors and degrees of freedom."""
        covariances = self._resampled @ self._resampled.T / self._resampled.shape[1]
        for index, own in enumerate(covariances):
            items = np.maximum(covariances.diagonal() + own[index] - 2 * own, 0)
            seed_terms = self._seed_terms + self._seed_terms[:, [index]]
            variances, freedoms = self._total(
                items, seed_terms, self._has_seeds | self._has_seeds[index]
            )
            variances[index] = 0
            errors = np.sqrt(np.maximum(variances, 1e-30))
            yield np.array([self.means - self.means[index], errors, freedoms])

    def _total(
        self, items: np.ndarray | float, seed_terms: np.ndarray, is_difference: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the variance from items and seeds, with Satterthwaite's degrees of freedom."""
        seed, double_counted, spread = seed_terms
        if not self._freedom:
            known = items * (1 + _ASSUMED_SEED_NOISE * is_difference)
            no_items = is_difference & ~self._has_items  # adds 1, since a gap could be anything
            return np.asarray(known + no_items), np.full_like(seed, np.inf)
        variance = items + np.maximum(seed - double_counted, 0)
        spread = np.maximum(spread, seed**2 / self._freedom)  # the rows share what they borrow
        return variance, np.maximum(variance**2 / np.maximum(spread, 1e-60), 1)


def holm(p_values: Sequence[float]) -> list[bool]:
    """Tell which hypotheses to reject, with a chance of `ALPHA` that any is rejected wrongly."""
    order = np.argsort(p_values)
    passes = np.array(p_values)[order] <= ALPHA / np.arange(len(order), 0, -1)
    return np.logical_and.accumulate(passes)[np.argsort(order)].tolist()


def _is_significant(z: float, settings: int) -> bool:
    """Tell whether a gap of `z` standard errors is too wide for the range of equal settings."""
    from scipy.stats import studentized_range

    return studentized_range.sf(z * 2**0.5, settings, np.inf) <= _LEVEL


def _moderated(squares: np.ndarray, freedoms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shrink each seed variance towards the others, as far as they are alike (Smyth 2004).

    The prior's variance and degrees of freedom are chosen from a grid, by their likelihood.
    """
    measured = squares > 1e-20
    if not measured.any():
        return np.zeros(len(squares)), np.ones(len(squares))
    counts = freedoms[measured]
    own = squares[measured] / counts
    scales = np.geomspace(own.min(), own.max(), 100)[:, None, None]
    priors = np.array(_PRIOR_FREEDOMS)[:, None]
    odds = squares[measured] / (priors * scales)
    # The logarithm of the F distribution's density, less what no prior changes.
    fits = counts * np.log(odds) - (counts + priors) * np.log1p(odds)
    fits = (fits / 2 - betaln(counts / 2, priors / 2)).sum(axis=2)
    best = np.unravel_index(fits.argmax(), fits.shape)
    scale, prior = scales.flat[best[0]], priors.flat[best[1]]
    return (squares + prior * scale) / (freedoms + prior), freedoms + prior
