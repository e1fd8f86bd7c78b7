"""LRCos (Drozd et al., 2016): the answer looks like the other answers, and is near the word."""

import numpy as np
from scipy.special import expit

from synvec.tasks.logistic import fit_logistic

_SOURCE_REPEATS = 4  # as in the method's reference implementation
_AT_ONCE = 64  # questions whose scores for the whole vocabulary are held together


def answer_by_lrcos(
    candidates: np.ndarray, pairs: np.ndarray, seed: int
) -> tuple[np.ndarray, bool]:
    """For rows (word, answer) of `pairs`, the best candidate, learnt from the other rows alone.

    Also tells whether every classifier converged.
    """
    noise = np.random.default_rng(seed).integers(len(candidates), size=(len(pairs), len(pairs) - 1))
    fits = [
        _fit(candidates, np.delete(pairs, out, axis=0), noise[out]) for out in range(len(pairs))
    ]
    planes = np.array([plane for plane, _ in fits], np.float32)
    parts = (slice(start, start + _AT_ONCE) for start in range(0, len(pairs), _AT_ONCE))
    answers = [_best(candidates, pairs[part, 0], planes[part]) for part in parts]
    return np.concatenate(answers), all(converged for _, converged in fits)


def _fit(candidates: np.ndarray, pairs: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, bool]:
    """Weights and bias of the plane between the answers and the other words."""
    rows = np.concatenate([pairs[:, 1], np.tile(pairs[:, 0], _SOURCE_REPEATS), noise])
    is_answer = np.arange(len(rows)) < len(pairs)
    classifier, converged = fit_logistic(
        candidates[rows], is_answer, solver="liblinear", class_weight="balanced", random_state=0
    )
    return np.append(classifier.coef_, classifier.intercept_), converged


def _best(candidates: np.ndarray, words: np.ndarray, planes: np.ndarray) -> np.ndarray:
    scores = expit(planes[:, :-1] @ candidates.T + planes[:, -1:])
    scores *= candidates[words] @ candidates.T
    scores[np.arange(len(words)), words] = -np.inf
    return scores.argmax(axis=1)
