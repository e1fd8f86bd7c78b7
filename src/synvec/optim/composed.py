"""Running a kernel on a table with subwords.

A batch is cut into stretches. A stretch's distinct words are composed once, into a small local
table, on which the kernel runs unchanged. Each word's change then goes to all of its parts.

Words that share an n-gram do not see each other's changes within a stretch, and would overshoot
together. So a row with more than `most_sharers` words gets only that many times their mean change.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from synvec.kernels import subwords


class ComposedTable(NamedTuple):
    """Word `w` is the mean of the table's rows `parts[offsets[w]:offsets[w + 1]]`."""

    table: Tensor
    offsets: Tensor
    parts: Tensor

    @property
    def n_words(self) -> int:
        return len(self.offsets) - 1


class LocalTable:
    """One CPU thread's room for the words of a stretch."""

    def __init__(
        self, composed: ComposedTable, dim: int, most_ids: int, most_sharers: float
    ) -> None:
        self._sharing = np.zeros(len(composed.table), np.int32), most_sharers
        self._table, self._offsets, self._parts = (x.detach().numpy() for x in composed)
        size = min(most_ids, composed.n_words) + 1
        self._dim, self._words = dim, np.zeros(size, np.int32)
        self._slots = np.zeros(composed.n_words, np.int32)
        self.rows, self._before = (aligned_zeros(size, self._table.shape[1]).numpy() for _ in "12")

    def gather(self, ids: np.ndarray, local_ids: np.ndarray) -> None:
        source = self._table, self._dim, self._offsets, self._parts
        room = self._slots, self._words, self.rows, self._before
        self._listed = subwords.gather(*source, ids, local_ids, *room)

    def scatter(self) -> None:
        subwords.scatter(
            self._table, self._dim, *self._listed, self.rows, self._before, *self._sharing
        )


class DeviceTable:
    """The words of all a batch's stretches on a GPU, numbered by one sort."""

    def __init__(self, composed: ComposedTable, ids: Tensor, bounds: np.ndarray) -> None:
        self._composed, n_words = composed, composed.n_words
        stretches = torch.arange(len(bounds), device=ids.device)
        sizes = torch.from_numpy(np.diff(bounds)).to(ids.device)
        owners = stretches[:-1].repeat_interleave(sizes, output_size=ids.numel())
        keys, places = (owners * n_words + ids.flatten()).unique(return_inverse=True)
        self.words, self.ids = (keys % n_words).int(), places.int().view_as(ids)
        self._firsts = torch.searchsorted(keys, stretches * n_words).tolist()
        self.rows, self._before = composed.table.new_empty(2, len(keys), composed.table.shape[1])

    def stretches(self, most_sharers: float) -> Iterator[None]:
        """Compose each stretch's words, wait for the caller's kernel, and hand the changes on."""
        from synvec.kernels import gpu

        table, offsets, parts = self._composed
        sharers, width = table.new_empty(len(table)), table.shape[1]
        arguments = table.detach(), offsets, parts, self.words, self.rows, self._before, sharers
        for first, last in pairwise(self._firsts):
            sharers.zero_()
            gpu.launch("gather", last - first, *arguments, first, width=width)
            yield
            gpu.launch("scatter", last - first, *arguments, most_sharers, first, width=width)


def aligned_zeros(rows: int, width: int) -> Tensor:
    """A matrix that starts on a cache line. NumPy allocates it, since it asks for huge pages."""
    buffer = np.zeros(rows * width + 16, np.float32)
    start = -buffer.ctypes.data % 64 // 4
    return torch.from_numpy(buffer[start : start + rows * width].reshape(rows, width))
