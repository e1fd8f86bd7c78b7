"""An open-addressing table from non-negative int64 keys to counts.

A table is `uint64[2^k, 2]`. A row holds a scrambled key (0 when empty) and its count. A key's
top bits give the first row that is probed, so a table is nearly sorted by scrambled key.
"""

from typing import Any

import numpy as np
from numpy import ndarray, uint64

from synvec.kernels.lanes import inlined, kernel, prefetch, row_of

# MurmurHash3's finaliser, which can be undone.
_FACTORS = (uint64(0xFF51AFD7ED558CCD), uint64(0xC4CEB9FE1A85EC53))
_INVERSES = tuple(uint64(pow(int(factor), -1, 2**64)) for factor in reversed(_FACTORS))
_LOOKAHEAD = 16


@inlined
def mix(x: uint64, factors: tuple[uint64, ...] = _FACTORS) -> uint64:
    x = (x ^ (x >> uint64(33))) * factors[0]
    x = (x ^ (x >> uint64(33))) * factors[1]
    return x ^ (x >> uint64(33))


@kernel
def scramble(keys: ndarray) -> ndarray:
    scrambled = np.empty(len(keys), uint64)
    for i in range(len(keys)):
        scrambled[i] = mix(uint64(keys[i] + 1))
    return scrambled


@kernel
def unscramble(scrambled: ndarray) -> ndarray:
    keys = np.empty(len(scrambled), np.int64)
    for i in range(len(keys)):
        keys[i] = np.int64(mix(scrambled[i], _INVERSES)) - 1
    return keys


@inlined
def _row_shift(table: ndarray) -> uint64:
    return uint64(64 - round(np.log2(len(table))))


@inlined
def _find(table: ndarray, shift: uint64, scrambled: ndarray, i: int) -> int:
    """Return the row that holds `scrambled[i]`, or the empty one where it belongs."""
    prefetch(row_of(table, scrambled[min(i + _LOOKAHEAD, len(scrambled) - 1)] >> shift), 0)
    row: Any = np.int64(scrambled[i] >> shift)
    while table[row, 0] != scrambled[i] and table[row, 0] != 0:
        row = (row + 1) & (len(table) - 1)
    return row


@kernel
def add(table: ndarray, room: int, scrambled: ndarray, amounts: ndarray) -> tuple[int, int]:
    """Count keys until `room` new ones are in. Return how many were read, and the room left."""
    shift = _row_shift(table)
    for i in range(len(scrambled)):
        if room == 0:
            return i, 0
        row = _find(table, shift, scrambled, i)
        room -= int(table[row, 0] == 0)
        table[row, 0] = scrambled[i]
        table[row, 1] += uint64(amounts[i])
    return len(scrambled), room


@kernel
def look_up(table: ndarray, scrambled: ndarray) -> ndarray:
    """Return each key's count as an int32, or 0 if it is absent."""
    shift = _row_shift(table)
    counts = np.empty(len(scrambled), np.int32)
    for i in range(len(scrambled)):
        counts[i] = table[_find(table, shift, scrambled, i), 1]
    return counts


@kernel
def sort_in_place(table: ndarray) -> ndarray:
    """Return the filled rows, sorted by insertion in about one pass. This destroys the table."""
    size = 0
    for row in range(len(table)):
        key, count = table[row, 0], table[row, 1]
        if key == 0:
            continue
        place = size
        while place > 0 and table[place - 1, 0] > key:
            table[place, 0], table[place, 1] = table[place - 1, 0], table[place - 1, 1]
            place -= 1
        table[place, 0], table[place, 1] = key, count
        size += 1
    return table[:size]
