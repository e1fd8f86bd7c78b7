"""Subwords as a property of a table: a word is the mean of its own row and its n-grams' rows."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from synvec.optim.subwords import SubwordTable
from synvec.vectors.subwords import NGrams, Subwords


class Composition(nn.Module):
    """Lists the rows that make up each word: `subword_rows[offsets[i]:offsets[i + 1]]`.

    The table has `own_rows` rows for words, and then a row for each of the `buckets` that their
    n-grams are hashed to. An own row beyond the vocabulary, such as the one that stands for all
    rare words, has no n-grams. A word's own row comes first in its list.
    """

    offsets: Tensor  # int64
    subword_rows: Tensor  # int32

    def __init__(self, ngrams: NGrams, words: Sequence[str], own_rows: int) -> None:
        super().__init__()
        self.ngrams = ngrams
        self.own_rows = own_rows
        offsets, buckets = ngrams.of(words)
        self.buckets, ngram_rows = np.unique(buckets, return_inverse=True)
        offsets = np.pad(offsets, (0, own_rows - len(words)), "edge")
        rows = np.insert(own_rows + ngram_rows, offsets[:-1], np.arange(own_rows))
        offsets += np.arange(own_rows + 1)
        self.register_buffer("offsets", torch.from_numpy(offsets), persistent=False)
        self.register_buffer("subword_rows", torch.from_numpy(rows).int(), persistent=False)

    def applied_to(self, table: Tensor) -> SubwordTable:
        return SubwordTable(table, self.offsets, self.subword_rows)

    def sizes(self, words: Tensor) -> Tensor:
        """Return the number of rows that each of these words is made of."""
        return self.offsets[words + 1] - self.offsets[words]

    def membership(self) -> csr_array:
        """Return a matrix `[own rows, all rows]` of how often each row occurs in each word."""
        rows = self.subword_rows.cpu().numpy()
        contents = np.ones(len(rows), np.float32), rows, self.offsets.cpu().numpy()
        return csr_array(contents, (self.own_rows, self.own_rows + len(self.buckets)), copy=True)

    def export(self, table: np.ndarray) -> tuple[np.ndarray, Subwords]:
        """Return every word's composed vector, and the n-grams' vectors."""
        members = self.membership()
        means = members @ table / np.diff(members.indptr).astype(np.float32)[:, None]
        return means, Subwords(self.ngrams, self.buckets, table[self.own_rows :].copy())
