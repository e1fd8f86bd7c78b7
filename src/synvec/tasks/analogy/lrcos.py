"""LRCos (Drozd et al., 2016): the answer looks like the other answers, and is near the word."""

import numpy as np
from scipy.special import expit

from synvec.tasks.logistic import fit_logistic

_SOURCE_REPEATS = 4  # as in the method's reference implementation
_AT_ONCE = 64  # questions whose scores for the whole vocabulary are held together


def answer_by_lrcos(
    unit: np.ndarray, pairs: np.ndarray, seed: int, searched: int | None = None
) -> tuple[np.ndarray, bool]:
    """For rows (word, answer) of `pairs`, the best candidate, learnt from the other rows alone.

    The candidates are the first `searched` rows. Also tells whether every classifier converged.
    """
    candidates = unit[:searched]
    noise = np.random.default_rng(seed).integers(len(candidates), size=(len(pairs), len(pairs) - 1))
    fits = [_fit(unit, np.delete(pairs, out, axis=0), noise[out]) for out in range(len(pairs))]
    planes = np.array([plane for plane, _ in fits], np.float32)
    parts = (slice(start, start + _AT_ONCE) for start in range(0, len(pairs), _AT_ONCE))
    answers = [_best(unit, candidates, pairs[part, 0], planes[part]) for part in parts]
    return np.concatenate(answers), all(converged for _, converged in fits)


def _fit(unit: np.ndarray, pairs: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, bool]:
    """Weights and bias of the plane between the answers and the other words."""
    rows = np.concatenate([pairs[:, 1], np.tile(pairs[:, 0], _SOURCE_REPEATS), noise])
    is_answer = np.arange(len(rows)) < len(pairs)
    classifier, converged = fit_logistic(
        unit[rows], is_answer, solver="liblinear", class_weight="balanced", random_state=0
    )
    return np.append(classifier.coef_, classifier.intercept_), converged


def _best(
    unit: np.ndarray, candidates: np.ndarray, words: np.ndarray, planes: np.ndarray
) -> np.ndarray:
    scores = expit(planes[:, :-1] @ candidates.T + planes[:, -1:])
    scores *= unit[words] @ candidates.T
    is_candidate = words < len(candidates)
    scores[is_candidate, words[is_candidate]] = -np.inf
    return scores.argmax(axis=1)
