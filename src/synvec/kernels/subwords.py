"""Composing a stretch's words into a small table, and handing their changes back to their parts.

Word `w` is the mean of the rows `parts[offsets[w]:offsets[w + 1]]`.
"""

import numpy as np
from numpy import ndarray

from synvec.kernels.lanes import (
    CACHE_LINE,
    WIDE_LANES,
    inlined,
    kernel,
    prefetch,
    row_of,
    store,
    wide_load,
    wide_splat,
)

_LOOKAHEAD = 6  # rows between a prefetch and its use


@inlined
def _number_words(ids: ndarray, local_ids: ndarray, slots: ndarray, words: ndarray) -> int:
    """A slot counts only if `words` confirms it, so `slots` never has to be cleared."""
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
def _list_parts(words: ndarray, offsets: ndarray, parts: ndarray) -> tuple[ndarray, ndarray]:
    bounds = np.zeros(len(words) + 1, np.int64)
    for slot in range(len(words)):
        bounds[slot + 1] = bounds[slot] + offsets[words[slot] + 1] - offsets[words[slot]]
    rows = np.zeros(bounds[-1] + _LOOKAHEAD, np.int32)
    for slot in range(len(words)):
        for k in range(bounds[slot + 1] - bounds[slot]):
            rows[bounds[slot] + k] = parts[offsets[words[slot]] + k]
    return bounds, rows


@inlined
def _prefetch_row(table: ndarray, row: int) -> None:
    for at in range(0, table.shape[1], CACHE_LINE):
        prefetch(row_of(table, row), at)


@kernel
def gather(
    table: ndarray, dim: int, offsets: ndarray, parts: ndarray, ids: ndarray, local_ids: ndarray,
    slots: ndarray, words: ndarray, local: ndarray, before: ndarray,
) -> tuple[ndarray, ndarray]:  # fmt: skip
    """Put each distinct word of `ids` in `local` and `before`, and its row there in `local_ids`.

    Returns the bounds of each word's parts, and their rows.
    """
    n_words = _number_words(ids, local_ids, slots, words)
    bounds, rows = _list_parts(words[:n_words], offsets, parts)
    for slot in range(n_words):
        mean, copy = row_of(local, slot), row_of(before, slot)
        share = np.float32(1 / (bounds[slot + 1] - bounds[slot]))
        for at in range(0, dim, WIDE_LANES):
            store(mean, at, wide_splat(0.0))
        for j in range(bounds[slot], bounds[slot + 1]):
            _prefetch_row(table, rows[j + _LOOKAHEAD])
            part = row_of(table, rows[j])
            for at in range(0, dim, WIDE_LANES):
                store(mean, at, wide_load(mean, at) + share * wide_load(part, at))
        for at in range(0, dim, WIDE_LANES):
            store(copy, at, wide_load(mean, at))
    return bounds, rows


@kernel
def scatter(
    table: ndarray, dim: int, bounds: ndarray, rows: ndarray, local: ndarray, before: ndarray,
    sharers: ndarray, most_sharers: float,
) -> None:  # fmt: skip
    """Add each word's change to its parts. `sharers` is room to count each row's words in."""
    for row in rows:
        sharers[row] = 0
    for row in rows[: bounds[-1]]:
        sharers[row] += 1
    for slot in range(len(bounds) - 1):
        change = row_of(before, slot)
        for at in range(0, dim, WIDE_LANES):
            store(change, at, wide_load(row_of(local, slot), at) - wide_load(change, at))
        for j in range(bounds[slot], bounds[slot + 1]):
            _prefetch_row(table, rows[j + _LOOKAHEAD])
            part, share = row_of(table, rows[j]), min(1.0, most_sharers / sharers[rows[j]])
            for at in range(0, dim, WIDE_LANES):
                store(part, at, wide_load(part, at) + share * wide_load(change, at))
