"""Count int64 keys exactly within a memory budget, and look up their positions."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from synvec.kernels import hashing
from synvec.kernels.lanes import kernel

_ROW_BYTES = 16
_FIRST_ROWS = 1024
_MAX_LOAD = 0.65
# Spilled runs are merged one group of these ranges of scrambled keys at a time.
_RANGE_STARTS = np.arange(2**14, dtype=np.uint64) << np.uint64(50)
_MERGE_COPIES = 8  # merging holds about this many arrays of the size that it reads


class KeyCounter:
    """Counts in a hash table, which spills to `spill` as a sorted run each time it is full.

    Keys come out ordered by a hash: a shuffle, and the same one whatever the budget.
    """

    _room: int  # how many more keys the table takes

    def __init__(self, spill: Path, memory_bytes: int) -> None:
        self._spill = spill
        self._memory_bytes = memory_bytes
        self._runs: list[np.ndarray] = []  # for each, the file row at which each range starts
        self._start_table(_FIRST_ROWS)

    def add(self, scrambled: np.ndarray, amounts: np.ndarray) -> None:
        """Count keys that went through `hashing.scramble`, which any thread may do."""
        while len(scrambled):
            if self._room == 0:
                self._make_room()
            read, self._room = hashing.add(self._table, self._room, scrambled, amounts)
            scrambled, amounts = scrambled[read:], amounts[read:]

    def drain(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each key once with its total, in pieces that fit the budget."""
        self._write_run(next_rows=_FIRST_ROWS)
        starts = np.array(self._runs)
        rows_before = (starts - starts[:, :1]).sum(axis=0)
        piece = rows_before // max(self._memory_bytes // (_ROW_BYTES * _MERGE_COPIES), 1)
        cuts = np.unique([0, *np.flatnonzero(np.diff(piece)) + 1, len(_RANGE_STARTS)])
        for first, last in pairwise(cuts):
            rows = np.concatenate([self._read(run[first], run[last]) for run in starts])
            if len(rows):
                yield _merge(rows)
        self._spill.unlink()

    def _start_table(self, rows: int) -> None:
        self._table = np.zeros((rows, 2), np.uint64)
        self._room = int(rows * _MAX_LOAD)

    def _make_room(self) -> None:
        # While a table doubles, the old one is still there.
        if 3 * self._table.nbytes > self._memory_bytes:
            self._write_run(next_rows=len(self._table))
            return
        rows = hashing.sort_in_place(self._table)
        self._start_table(2 * len(self._table))
        self.add(rows[:, 0], rows[:, 1])

    def _write_run(self, next_rows: int) -> None:
        rows = hashing.sort_in_place(self._table)
        first = self._runs[-1][-1] if self._runs else 0
        self._runs.append(first + np.append(_range_starts(rows), len(rows)))
        with self._spill.open("ab") as stream:
            stream.write(rows.data)
        self._start_table(next_rows)

    def _read(self, start: int, stop: int) -> np.ndarray:
        values = np.fromfile(self._spill, np.uint64, 2 * (stop - start), offset=start * _ROW_BYTES)
        return values.reshape(-1, 2)


@kernel
def _range_starts(rows: np.ndarray) -> np.ndarray:
    """Return the row at which each range starts. NumPy would copy the column to search it."""
    return np.searchsorted(rows[:, 0], _RANGE_STARTS)


def _merge(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(rows[:, 0], kind="stable")  # a merge, on sorted runs
    keys, counts = rows[:, 0][order], rows[:, 1][order]
    firsts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    return hashing.unscramble(keys[firsts]), np.add.reduceat(counts, firsts).astype(np.int64)


class KeyIndex:
    """Maps each key to its position in a list of distinct keys, and any other key to -1."""

    def __init__(self, keys: np.ndarray) -> None:
        self._table = np.zeros((2 << len(keys).bit_length(), 2), np.uint64)
        hashing.add(self._table, len(keys), hashing.scramble(keys), np.arange(1, len(keys) + 1))

    def __call__(self, keys: np.ndarray) -> np.ndarray:
        return hashing.look_up(self._table, hashing.scramble(keys)) - 1
