"""Number each distinct string (a type, as against a token) in order of first appearance.

A dict would do the same at a fifth of the speed, and in four times the memory.
"""

import numba
import numpy as np

from synvec.corpus.encode.spans import Spans
from synvec.kernels.lanes import kernel

_EMPTY = -1


class TypeTable:
    """A hash table over one pool of bytes, where type `i` is `pool[bounds[i] : bounds[i + 1]]`."""

    def __init__(self) -> None:
        self._size = 0
        self._slots = np.full(1, _EMPTY, np.int32)
        self._pool = np.zeros(0, np.uint8)
        self._bounds = np.zeros(1, np.int64)

    def __len__(self) -> int:
        return self._size

    def ids(self, spans: Spans) -> np.ndarray:
        """Return the id of each string. A new string gets the next free id."""
        self._make_room(len(spans), int(spans.sizes.sum()))
        return self._insert(spans)

    def types(self) -> Spans:
        bounds = self._bounds[: self._size + 1].copy()
        return Spans(self._pool[: bounds[-1]].tobytes(), bounds[:-1], bounds[1:])

    def _insert(self, spans: Spans) -> np.ndarray:
        ids = np.empty(len(spans), np.int32)
        table = self._slots, self._pool, self._bounds, self._size
        self._size = _find_or_add(spans.codes, spans.starts, spans.ends, ids, *table)
        return ids

    def _make_room(self, n_types: int, n_bytes: int) -> None:
        """Grow the arrays as if every string were new, since the kernel checks no bounds."""
        self._pool = at_least(self._pool, self._bounds[self._size] + n_bytes)
        self._bounds = at_least(self._bounds, self._size + n_types + 1)
        needed = 2 * (self._size + n_types)
        if len(self._slots) < needed:
            known = self.types()
            self._size = 0
            self._slots = np.full(1 << needed.bit_length(), _EMPTY, np.int32)
            self._insert(known)


def at_least(array: np.ndarray, size: int) -> np.ndarray:
    """Return the array if it has `size` items, or else a longer copy that ends in zeros."""
    return array if len(array) >= size else np.pad(array, (0, size + size // 2 - len(array)))


@kernel
def _find_or_add(
    text: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    ids: np.ndarray,
    slots: np.ndarray,
    pool: np.ndarray,
    bounds: np.ndarray,
    size: int,
) -> int:
    mask = len(slots) - 1
    for token in range(len(ids)):
        start, length = starts[token], ends[token] - starts[token]
        slot = _hash(text, start, length) & mask
        while slots[slot] != _EMPTY:
            at, end = bounds[slots[slot]], bounds[slots[slot] + 1]
            if end - at == length and _same(text, start, pool, at, length):
                break
            slot = (slot + 1) & mask
        if slots[slot] == _EMPTY:
            for place in range(length):
                pool[bounds[size] + place] = text[start + place]
            bounds[size + 1] = bounds[size] + length
            slots[slot] = size
            size += 1
        ids[token] = slots[slot]
    return size


@numba.njit
def _hash(text: np.ndarray, start: int, length: int) -> np.int64:
    """Return the upper half of a multiplicative hash, where its bits are well mixed."""
    state = np.uint64(length)
    for place in range(start, start + length):
        state = (state ^ text[place]) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(state >> np.uint64(32))


@numba.njit
def _same(text: np.ndarray, start: int, pool: np.ndarray, at: int, length: int) -> bool:
    place = 0
    while place < length and text[start + place] == pool[at + place]:
        place += 1
    return place == length
