"""LRCos (Drozd et al., 2016): the answer looks like the other answers, and is near the word."""

import numpy as np
from scipy.special import expit

from synvec.tasks.fitting import fit_classifier
from synvec.vectors.subwords import in_blocks

_SOURCE_REPEATS = 4  # as in the method's reference implementation
_PAIRS_AT_ONCE = 64  # each takes memory for a score of every word


def answer_by_lrcos(
    unit: np.ndarray, pairs: np.ndarray, seed: int, searched: int | None = None
) -> tuple[np.ndarray, bool]:
    """Answer each row (word, answer) of `pairs` with a classifier that learnt from the others.

    The candidates are the first `searched` rows of `unit`. Also tell whether all fits converged.
    """
    candidates = unit[:searched]
    noise = np.random.default_rng(seed).integers(len(candidates), size=(len(pairs), len(pairs) - 1))
    fits = [_fit(unit, np.delete(pairs, out, axis=0), noise[out]) for out in range(len(pairs))]
    planes, converged = zip(*fits, strict=True)
    answers = []
    for block in in_blocks(len(pairs), _PAIRS_AT_ONCE):
        words = pairs[block, 0]
        plane = np.array(planes[block], np.float32)
        scores = expit(plane[:, :-1] @ candidates.T + plane[:, -1:])
        scores *= unit[words] @ candidates.T
        is_candidate = words < len(candidates)
        scores[is_candidate, words[is_candidate]] = -np.inf  # a word is not its own answer
        answers.append(scores.argmax(axis=1))
    return np.concatenate(answers), all(converged)


def _fit(unit: np.ndarray, pairs: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return the weights and bias that tell answers from other words, and if the fit converged."""
    from sklearn.linear_model import LogisticRegression

    rows = np.concatenate([pairs[:, 1], np.tile(pairs[:, 0], _SOURCE_REPEATS), noise])
    is_answer = np.arange(len(rows)) < len(pairs)
    classifier = LogisticRegression(solver="liblinear", class_weight="balanced", random_state=0)
    converged = fit_classifier(classifier, unit[rows], is_answer)
    return np.append(classifier.coef_, classifier.intercept_), converged
