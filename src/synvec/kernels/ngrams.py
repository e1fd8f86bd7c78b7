"""Take words' character n-grams and hash them by FNV-1a, exactly as fastText does."""

import numpy as np
from numpy import ndarray

from synvec.kernels.lanes import kernel

_FNV_BASIS = 2166136261
_FNV_PRIME = 16777619
_LOWEST_FIRST_BYTE = -64  # in UTF-8, a signed byte below this continues a character


@kernel
def hash_ngrams(
    text: ndarray, bounds: ndarray, min_n: int, max_n: int, n_buckets: int
) -> tuple[ndarray, ndarray]:
    """Return where each word's buckets begin, and the buckets.

    Word `i` is `text[bounds[i]:bounds[i + 1]]`, with its brackets. The bytes are int8, since
    fastText extends their sign.
    """
    offsets = np.zeros_like(bounds)
    buckets = []
    for word in range(len(bounds) - 1):
        first, last = bounds[word], bounds[word + 1]
        for start in range(first, last):
            if text[start] < _LOWEST_FIRST_BYTE:
                continue
            state = _FNV_BASIS
            n = 0
            for end in range(start + 1, last + 1):
                state = (state ^ text[end - 1]) * _FNV_PRIME % 2**32
                if end < last and text[end] < _LOWEST_FIRST_BYTE:
                    continue
                n += 1
                is_bracket = n == 1 and (start == first or end == last)
                if n >= min_n and not is_bracket:
                    buckets.append(np.int32(state % n_buckets))
                if n == max_n:
                    break
        offsets[word + 1] = len(buckets)
    return offsets, np.array(buckets)
