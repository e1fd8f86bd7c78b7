"""Subwords as a property of a table: a word is the mean of its own row and its n-grams' rows."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from synvec.vectors.subwords import NGrams, Subwords


class Composition(nn.Module):
    """Word `i` is made of the rows `parts[offsets[i]:offsets[i + 1]]`, its own row first.

    After its `own_rows`, the table has a row for each of the `buckets` that the words touch.
    An own row beyond the words, such as the one for all rare words, has no n-grams.
    """

    offsets: Tensor  # int64
    parts: Tensor  # int32

    def __init__(self, ngrams: NGrams, words: Sequence[str], own_rows: int) -> None:
        super().__init__()
        offsets, buckets = ngrams.of(words)
        self.ngrams, self.own_rows = ngrams, own_rows
        self.buckets, rows = np.unique(buckets, return_inverse=True)
        offsets = np.pad(offsets, (0, own_rows - len(words)), "edge")
        parts = np.insert(own_rows + rows, offsets[:-1], np.arange(own_rows)).astype(np.int32)
        offsets += np.arange(own_rows + 1)
        self.register_buffer("offsets", torch.from_numpy(offsets), persistent=False)
        self.register_buffer("parts", torch.from_numpy(parts), persistent=False)

    @classmethod
    def of_table(cls, ngrams: NGrams, words: Sequence[str], rows: int) -> "Composition":
        """The composition of a table that has so many rows in all."""
        return cls(ngrams, words, rows - len(np.unique(ngrams.of(words)[1])))

    def sizes(self, words: Tensor) -> Tensor:
        return self.offsets[words + 1] - self.offsets[words]

    def mean(self, table: Tensor, words: Tensor, sparse: bool) -> Tensor:
        """The vectors of a flat list of words. The gradient names each row once."""
        sizes = self.sizes(words)
        starts = sizes.cumsum(0) - sizes
        places = (self.offsets[words] - starts).repeat_interleave(sizes)
        parts = self.parts[places + torch.arange(len(places), device=places.device)]
        rows, local = parts.long().unique(return_inverse=True)
        return functional.embedding_bag(
            local, functional.embedding(rows, table, sparse=sparse), starts
        )

    def membership(self) -> csr_array:
        """[own rows, all rows]: how often each row is a part of each word."""
        parts, offsets = self.parts.cpu().numpy(), self.offsets.cpu().numpy()
        shape = self.own_rows, self.own_rows + len(self.buckets)
        return csr_array((np.ones(len(parts), np.float32), parts, offsets), shape, copy=True)

    def export(self, table: np.ndarray) -> tuple[np.ndarray, Subwords]:
        """Every word's vector, and the buckets' vectors."""
        members = self.membership()
        means = members @ table / np.diff(members.indptr).astype(np.float32)[:, None]
        return means, Subwords(self.ngrams, self.buckets, table[self.own_rows :].copy())
