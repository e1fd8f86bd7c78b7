"""Compose a segment's words in a small table, and add their changes back to their subword rows.

Word `w` is the mean of the rows `subword_rows[offsets[w]:offsets[w + 1]]`.
"""

import numpy as np
from numpy import ndarray

from synvec.kernels.lanes import (
    WIDE_LANES,
    inlined,
    kernel,
    prefetch_row,
    row_of,
    store,
    wide_load,
    wide_splat,
)

_LOOKAHEAD = 6  # rows between a prefetch and its use


@inlined
def _number_words(ids: ndarray, local_ids: ndarray, slots: ndarray, words: ndarray) -> int:
    """Give each distinct word a slot in the local table, and return the number of words.

    A slot counts only if `words` confirms it, so `slots` never has to be cleared.
    """
    n_words = 0
    for i in range(len(ids)):
        slot = slots[ids[i]]
        if slot >= n_words or words[slot] != ids[i]:
            slot = slots[ids[i]] = n_words
            words[slot] = ids[i]
            n_words += 1
        local_ids[i] = slot
    return n_words


@inlined
def _list_rows(words: ndarray, offsets: ndarray, subword_rows: ndarray) -> tuple[ndarray, ndarray]:
    bounds = np.zeros(len(words) + 1, np.int64)
    for slot in range(len(words)):
        bounds[slot + 1] = bounds[slot] + offsets[words[slot] + 1] - offsets[words[slot]]
    rows = np.zeros(bounds[-1] + _LOOKAHEAD, np.int32)
    for slot in range(len(words)):
        for k in range(bounds[slot + 1] - bounds[slot]):
            rows[bounds[slot] + k] = subword_rows[offsets[words[slot]] + k]
    return bounds, rows


@kernel
def gather(
    table: ndarray, dim: int, offsets: ndarray, subword_rows: ndarray, ids: ndarray,
    local_ids: ndarray, slots: ndarray, words: ndarray, local: ndarray, before: ndarray,
) -> tuple[ndarray, ndarray]:  # fmt: skip
    """Put each distinct word of `ids` in `local` and `before`, and its row there in `local_ids`.

    Return the words' subword rows as `bounds` and `rows`, for `scatter`.
    """
    n_words = _number_words(ids, local_ids, slots, words)
    bounds, rows = _list_rows(words[:n_words], offsets, subword_rows)
    for slot in range(n_words):
        mean, copy = row_of(local, slot), row_of(before, slot)
        scale = np.float32(1 / (bounds[slot + 1] - bounds[slot]))
        for at in range(0, dim, WIDE_LANES):
            store(mean, at, wide_splat(0.0))
        for j in range(bounds[slot], bounds[slot + 1]):
            prefetch_row(row_of(table, rows[j + _LOOKAHEAD]), table.shape[1])
            subword = row_of(table, rows[j])
            for at in range(0, dim, WIDE_LANES):
                store(mean, at, wide_load(mean, at) + scale * wide_load(subword, at))
        for at in range(0, dim, WIDE_LANES):
            store(copy, at, wide_load(mean, at))
    return bounds, rows


@kernel
def scatter(
    table: ndarray, dim: int, bounds: ndarray, rows: ndarray, local: ndarray, before: ndarray,
    words_per_row: ndarray, max_words_per_row: float,
) -> None:  # fmt: skip
    """Add each word's change to its subword rows. `words_per_row` is scratch space."""
    for row in rows:
        words_per_row[row] = 0
    for row in rows[: bounds[-1]]:
        words_per_row[row] += 1
    for slot in range(len(bounds) - 1):
        change = row_of(before, slot)
        for at in range(0, dim, WIDE_LANES):
            store(change, at, wide_load(row_of(local, slot), at) - wide_load(change, at))
        for j in range(bounds[slot], bounds[slot + 1]):
            prefetch_row(row_of(table, rows[j + _LOOKAHEAD]), table.shape[1])
            subword = row_of(table, rows[j])
            scale = min(1.0, max_words_per_row / words_per_row[rows[j]])
            for at in range(0, dim, WIDE_LANES):
                store(subword, at, wide_load(subword, at) + scale * wide_load(change, at))
