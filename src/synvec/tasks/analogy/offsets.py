"""3CosAdd and 3CosMul (Levy and Goldberg, 2014) over a whole vocabulary.

A relation has thousands of questions but about a hundred distinct words. So one small matrix
product gives those words' cosines to a block of candidates, and each question only combines three
rows of it: a few operations a candidate, in place of a dot product.
"""

import numpy as np
from numba import njit

from synvec.vocabulary import UNKNOWN

_BLOCK = 1024  # candidates at a time; their cosines then stay in the cache
_EPSILON = np.float32(0.001)


def answer_by_offset(
    unit: np.ndarray, questions: np.ndarray, multiply: bool, searched: int | None = None
) -> np.ndarray:
    """Answer each row (a, b, c) of `questions` with one of the first `searched` rows of `unit`.

    The answer is never a, b or c. With `multiply`, the method is 3CosMul.
    """
    words, local = np.unique(questions, return_inverse=True)
    asked = unit[words]
    candidates = unit[:searched]
    best = np.full(len(questions), -np.inf, np.float32)
    answers = np.full(len(questions), UNKNOWN, np.int64)
    for start in range(0, len(candidates), _BLOCK):
        cosines = asked @ candidates[start : start + _BLOCK].T
        if multiply:
            cosines = (cosines + 1) / 2
        _improve(cosines, local.reshape(-1, 3), questions - start, multiply, start, best, answers)
    return answers


@njit(inline="always")
def _combine(a: float, b: float, c: float, multiply: bool) -> float:
    return b * c / (a + _EPSILON) if multiply else b - a + c  # type: ignore[return-value]


@njit(cache=True, nogil=True, error_model="numpy")
def _improve(
    cosines: np.ndarray,
    words: np.ndarray,
    excluded: np.ndarray,
    multiply: bool,
    start: int,
    best: np.ndarray,
    answers: np.ndarray,
) -> None:
    """Update `best` and `answers` wherever this block holds a better candidate."""
    for q in range(len(words)):
        a, b, c = cosines[words[q, 0]], cosines[words[q, 1]], cosines[words[q, 2]]
        to_beat = best[q]
        improves = False
        for j in range(len(a)):  # this loop vectorises, and most blocks need no other
            improves |= _combine(a[j], b[j], c[j], multiply) > to_beat
        if not improves:
            continue
        for j in range(len(a)):
            score = _combine(a[j], b[j], c[j], multiply)
            if score > best[q] and j not in excluded[q]:
                best[q] = score
                answers[q] = start + j
