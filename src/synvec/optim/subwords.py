"""Run a fused kernel on a table with subwords.

A batch is cut into segments of a few thousand tokens. The vectors of a segment's distinct words
are composed once, into a small local table, and the kernel runs on that table unchanged. Each
word's change is then added to all of its subword rows: its own row and its n-grams' rows.

Words that share an n-gram do not see each other's changes within a segment, so together they would
overshoot. A row that more than `max_words_per_row` words share gets that many times their mean
change, in place of the sum.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from synvec.kernels import subwords
from synvec.kernels.lanes import aligned_rows


class SubwordTable(NamedTuple):
    """A table in which word `w` is the mean of `table[subword_rows[offsets[w]:offsets[w + 1]]]`."""

    table: Tensor
    offsets: Tensor
    subword_rows: Tensor

    @property
    def n_words(self) -> int:
        return len(self.offsets) - 1

    def rows_of(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Return the words' subword rows one after another, and the number that each word has."""
        ends = self.offsets[words + 1]
        sizes = ends - self.offsets[words]
        shifts = (ends - sizes.cumsum(0)).repeat_interleave(sizes)
        rows = self.subword_rows[shifts + torch.arange(len(shifts), device=words.device)]
        return rows.long(), sizes

    def compose(self, words: Tensor, sparse: bool = False) -> Tensor:
        """Return the vectors of a flat list of words. A sparse gradient names each row once."""
        rows, sizes = self.rows_of(words)
        distinct_rows, indexes = rows.unique(return_inverse=True)
        vectors = functional.embedding(distinct_rows, self.table, sparse=sparse)
        return functional.embedding_bag(indexes, vectors, sizes.cumsum(0) - sizes)


class LocalTable:
    """One CPU thread's table of the composed words of a segment."""

    def __init__(self, subword_table: SubwordTable, max_ids: int, max_words_per_row: float) -> None:
        self._table, self._offsets, self._subword_rows = (x.detach().numpy() for x in subword_table)
        self._max_words_per_row = max_words_per_row
        size = min(max_ids, subword_table.n_words) + 1
        self.rows = aligned_rows(size, self._table.shape[1])
        # The rest is scratch space for the kernels.
        self._before = aligned_rows(*self.rows.shape)
        self._words = np.zeros(size, np.int32)
        self._slots = np.zeros(subword_table.n_words, np.int32)
        self._words_per_row = np.zeros(len(self._table), np.int32)

    def gather(self, ids: np.ndarray, local_ids: np.ndarray) -> None:
        """Compose the distinct words of `ids` in `rows`, and write their indexes to `local_ids`."""
        self._gathered = subwords.gather(
            self._table, self._offsets, self._subword_rows, ids, local_ids,
            self._slots, self._words, self.rows, self._before,
        )  # fmt: skip

    def scatter(self) -> None:
        """Add each word's change since `gather` to its subword rows."""
        subwords.scatter(
            self._table, *self._gathered, self.rows, self._before,
            self._words_per_row, self._max_words_per_row,
        )  # fmt: skip


class DeviceTable:
    """A GPU's local tables for all the segments of a batch, whose words one sort numbers."""

    def __init__(self, subword_table: SubwordTable, ids: Tensor, bounds: np.ndarray) -> None:
        self._subword_table = subword_table
        n_words = subword_table.n_words
        segments = torch.arange(len(bounds), device=ids.device)
        sizes = torch.from_numpy(np.diff(bounds)).to(ids.device)
        segment_of_id = segments[:-1].repeat_interleave(sizes, output_size=ids.numel())
        keys, local_ids = (segment_of_id * n_words + ids.flatten()).unique(return_inverse=True)
        self.words = (keys % n_words).int()
        self.ids = local_ids.int().view_as(ids)
        self._first_rows = torch.searchsorted(keys, segments * n_words).tolist()
        table = subword_table.table
        self.rows, self._before = table.new_empty(2, len(keys), table.shape[1])

    def segments(self, max_words_per_row: float) -> Iterator[None]:
        """For each segment, compose its words, yield to the caller's kernel, and scatter them."""
        from synvec.kernels import gpu

        words_per_row = self.rows.new_empty(len(self._subword_table.table))
        width = self.rows.shape[1]
        arguments = *self._subword_table, self.words, self.rows, self._before, words_per_row
        for first, last in pairwise(self._first_rows):
            words_per_row.zero_()
            gpu.launch("gather", last - first, *arguments, first, width=width)
            yield
            gpu.launch("scatter", last - first, *arguments, max_words_per_row, first, width=width)
