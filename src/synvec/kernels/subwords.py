"""Compose a segment's words in a small table, and add their changes back to their subword rows.

Word `w` is the mean of the rows `subword_rows[offsets[w]:offsets[w + 1]]`. The kernels take one
cache line of all a word's rows at a time, so that the sum or the change stays in registers.
Indexes are unsigned, which spares Numba's check for negative ones.
"""

import numpy as np
from numpy import ndarray, uint64

from synvec.kernels.lanes import (
    CACHE_LINE,
    inlined,
    kernel,
    line_load,
    line_splat,
    prefetch,
    row_of,
    store,
)

_LOOKAHEAD = uint64(16)  # rows between a prefetch and its use


@inlined
def _number_words(ids: ndarray, local_ids: ndarray, slots: ndarray, words: ndarray) -> int:
    """Give each distinct word a slot in the local table, and return the number of words.

    A slot counts only if `words` confirms it, so `slots` never has to be cleared.
    """
    n_words = 0
    for i, word in enumerate(ids.view(np.uint32)):
        slot = slots[word]
        if slot >= n_words or words[uint64(slot)] != word:
            slot = slots[word] = n_words
            words[slot] = word
            n_words += 1
        local_ids[i] = slot
    return n_words


@inlined
def _list_rows(words: ndarray, offsets: ndarray, subword_rows: ndarray) -> tuple[ndarray, ndarray]:
    bounds = np.zeros(len(words) + 1, uint64)
    for slot, word in enumerate(words):
        bounds[slot + 1] = bounds[slot] + uint64(offsets[word + 1] - offsets[word])
    rows = np.zeros(bounds[-1] + _LOOKAHEAD, np.uint32)
    for slot, word in enumerate(words):
        start, first = bounds[slot], uint64(offsets[word])
        for k in range(bounds[slot + 1] - start):
            rows[start + k] = subword_rows[first + k]
    return bounds, rows


@kernel
def gather(
    table: ndarray, offsets: ndarray, subword_rows: ndarray, ids: ndarray,
    local_ids: ndarray, slots: ndarray, words: ndarray, local: ndarray, before: ndarray,
) -> tuple[ndarray, ndarray]:  # fmt: skip
    """Put each distinct word of `ids` in `local` and `before`, and its row there in `local_ids`.

    Return the words' subword rows as `bounds` and `rows`, for `scatter`.
    """
    n_words = _number_words(ids, local_ids, slots, words)
    bounds, rows = _list_rows(words[:n_words], offsets, subword_rows)
    for slot in range(n_words):
        first, last = bounds[slot], bounds[slot + 1]
        scale = np.float32(1 / (last - first))
        for at in range(0, table.shape[1], CACHE_LINE):
            summed = line_splat(0.0)
            for j in range(first, last):
                prefetch(row_of(table, rows[j + _LOOKAHEAD]), at)
                summed += line_load(row_of(table, rows[j]), at)
            store(row_of(local, slot), at, scale * summed)
            store(row_of(before, slot), at, scale * summed)
    return bounds, rows


@kernel
def scatter(
    table: ndarray, bounds: ndarray, rows: ndarray, local: ndarray, before: ndarray,
    words_per_row: ndarray, max_words_per_row: float,
) -> None:  # fmt: skip
    """Add each word's change to its subword rows. `words_per_row` is scratch space."""
    for row in rows:
        words_per_row[row] = 0
    for row in rows[: bounds[-1]]:
        words_per_row[row] += 1
    scales = np.empty(bounds[-1], np.float32)
    for j in range(bounds[-1]):
        scales[j] = min(1.0, max_words_per_row / words_per_row[rows[j]])
    for slot in range(len(bounds) - 1):
        for at in range(0, table.shape[1], CACHE_LINE):
            change = line_load(row_of(local, slot), at) - line_load(row_of(before, slot), at)
            for j in range(bounds[slot], bounds[slot + 1]):
                prefetch(row_of(table, rows[j + _LOOKAHEAD]), at)
                subword = row_of(table, rows[j])
                store(subword, at, line_load(subword, at) + scales[j] * change)
