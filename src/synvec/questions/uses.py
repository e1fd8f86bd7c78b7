"""A word's uses: the means of their contexts, mapped back among the words (Khodak et al. 2018).

A word's uses are summed by unit, so that any grouping of the units is a matrix product.
A document's *style* is the mean context of all its words.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from synvec.corpus.documents import Documents
from synvec.corpus.encode.transcript import Types
from synvec.corpus.encoded import read_blocks
from synvec.disk.store import CacheEntry
from synvec.errors import SynvecError
from synvec.kernels.lanes import kernel
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN

_RARITY = 1e-3  # a context word of frequency f has the weight a / (a + f), as in Arora et al. 2017
_SHORT_DOCUMENT = 500  # tokens. The mean of a shorter one is its topic more than its style.
_LEAST_USES_TO_FIT = 10


class Sums(NamedTuple):
    """One word's uses, in each unit that has any."""

    units: np.ndarray
    counts: np.ndarray
    totals: np.ndarray  # [units, dim]


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to length one."""
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)


class Uses:
    """Sums the uses of a text's words.

    Its document's style is subtracted from each, or a period's style would seem a new meaning.
    """

    def __init__(
        self, text: CacheEntry, documents: Documents, vectors: WordVectors, window: int
    ) -> None:
        self.vectors = vectors
        row_of_type = vectors.ids(Types.load(text.path).spellings.strings()).astype(np.int32)
        self._rows = np.concatenate([row_of_type[block.tokens] for block in read_blocks(text)])
        self.offsets = np.fromfile(text.path / "offsets.bin", "<i8")
        self.document_of = np.arange(len(documents), dtype=np.int32).repeat(documents.sizes)
        # The word of row `r` stands at `_places[_firsts[r] : _firsts[r + 1]]` in the text.
        self._places = self._rows.argsort(kind="stable")
        rows = np.arange(len(vectors) + 1, dtype=np.int32)
        self._firsts = self._rows.searchsorted(rows, sorter=self._places)
        counts = np.diff(self._firsts)
        if np.count_nonzero(counts) < 2:
            raise SynvecError("The vectors have next to none of the corpus's words.")
        unit = vectors.unit_matrix
        self.centred = unit - unit[counts > 0].mean(axis=0)
        weights = _RARITY / (_RARITY + counts / counts.sum())
        table = self.centred * weights[:, None].astype(np.float32)
        self._add_uses = partial(
            _add_uses, self._rows, self.offsets, self.document_of, table, window
        )

    def by_unit(self, row: int, unit_of: np.ndarray) -> Sums:
        """Sum a word's uses by unit. `unit_of` has each sentence's, or -1 to leave it out."""
        return self._sums(row, unit_of, self._styles)

    def with_style(self, row: int, group_of: np.ndarray) -> Sums:
        """Sum a word's uses by group, and subtract only the style that all documents share.

        Without its own style, a use would lean towards the other group's words.
        """
        return self._sums(row, group_of, self._common_style)

    def _sums(self, row: int, unit_of: np.ndarray, styles: np.ndarray) -> Sums:
        places = self._places[self._firsts[row] : self._firsts[row + 1]]
        sentences = self.offsets.searchsorted(places, "right") - 1
        kept = unit_of[sentences] >= 0
        units, slots, counts = np.unique(
            unit_of[sentences[kept]], return_inverse=True, return_counts=True
        )
        totals = np.zeros((len(units), self.vectors.dim), np.float32)
        self._add_uses(styles, places[kept], sentences[kept], slots, totals)
        return Sums(units, counts, totals @ self._mapping)

    def of_all_words(self, unit_of: np.ndarray) -> Sums:
        """Sum the uses of all words by unit, which gives the style that short documents keep."""
        slots = np.where(unit_of < 0, unit_of.max() + 1, unit_of)
        totals, counts = self._scan(self._styles, slots, slots.max() + 1)
        units = np.arange(unit_of.max() + 1)
        return Sums(units, counts[units], totals[units] @ self._mapping)

    def counts_in(self, chosen: np.ndarray) -> np.ndarray:
        """Count each word in the chosen sentences."""
        rows = self._rows[chosen.repeat(np.diff(self.offsets))]
        return np.bincount(rows[rows != UNKNOWN], minlength=len(self.vectors))

    @cached_property
    def _styles(self) -> np.ndarray:
        """Return each document's style, shrunk towards zero as far as the document is short."""
        none = np.zeros((self.document_of[-1] + 1, self.vectors.dim), np.float32)
        totals, counts = self._scan(none, self.document_of, len(none))
        return totals / (counts[:, None] + _SHORT_DOCUMENT).astype(np.float32)

    @cached_property
    def _common_style(self) -> np.ndarray:
        return np.tile(self._styles.mean(axis=0), (len(self._styles), 1))

    @cached_property
    def _mapping(self) -> np.ndarray:
        """Return the linear map that best takes each word's mean context to its vector."""
        totals, counts = self._scan(self._styles, None, len(self.vectors))
        fitted = counts >= min(_LEAST_USES_TO_FIT, np.median(counts[counts > 0]))
        means = totals[fitted] / counts[fitted, None]
        weights = np.log1p(counts[fitted, None])
        gram = means.T @ (weights * means)
        gram += (1e-3 * np.trace(gram) / len(gram) + 1e-12) * np.eye(len(gram))
        return np.linalg.solve(gram, means.T @ (weights * self.centred[fitted])).astype(np.float32)

    def _scan(self, styles: np.ndarray, slot_of: np.ndarray | None, size: int) -> tuple:
        """Sum and count all uses, in the slot that `slot_of` gives their sentence, or by word."""
        totals = np.zeros((size, self.vectors.dim), np.float32)
        counts = np.zeros(size, np.int64)
        for start in range(0, len(self._rows), 2**20):
            places = start + np.flatnonzero(self._rows[start : start + 2**20] != UNKNOWN)
            sentences = self.offsets.searchsorted(places, "right") - 1
            slots = (self._rows[places] if slot_of is None else slot_of[sentences]).astype(np.int64)
            self._add_uses(styles, places, sentences, slots, totals)
            np.add.at(counts, slots, 1)
        return totals, counts


@kernel
def _add_uses(
    rows: np.ndarray,
    offsets: np.ndarray,
    document_of: np.ndarray,
    table: np.ndarray,
    window: int,
    styles: np.ndarray,
    places: np.ndarray,
    sentences: np.ndarray,
    slots: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add each use's mean context, less its document's style, to its slot of `totals`."""
    context = np.empty(table.shape[1], np.float32)
    for use in range(len(places)):
        place = places[use]
        sentence = sentences[use]
        size = 0
        context[:] = 0
        first, last = offsets[sentence], offsets[sentence + 1]
        for near in range(max(first, place - window), min(last, place + window + 1)):
            if near != place and rows[near] >= 0:
                size += 1
                vector = table[rows[near]]
                for column in range(len(context)):
                    context[column] += vector[column]
        if size:
            total = totals[slots[use]]
            style = styles[document_of[sentence]]
            share = np.float32(1 / size)
            for column in range(len(context)):
                total[column] += share * context[column] - style[column]
