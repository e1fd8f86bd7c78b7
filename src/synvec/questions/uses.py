"""A word's uses: the means of their contexts, mapped back among the words (Khodak et al. 2018).

A word's uses are summed by document, so that any grouping of documents is a matrix product.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from synvec.corpus.documents import Documents
from synvec.corpus.encode.arrays import read_blocks
from synvec.corpus.encode.transcript import Types
from synvec.disk.store import Entry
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


class Uses:
    """Each use is less its document's mean context, or a period's style would seem a change."""

    def __init__(
        self, text: Entry, documents: Documents, vectors: WordVectors, window: int
    ) -> None:
        self.vectors, self._window = vectors, window
        row_of_type = vectors.ids(Types.load(text.path).spellings.strings()).astype(np.int32)
        self._rows = np.concatenate([row_of_type[block.tokens] for block in read_blocks(text)])
        self._offsets = np.fromfile(text.path / "offsets.bin", "<i8")
        self._document_of = np.arange(len(documents), dtype=np.int32).repeat(documents.sizes)
        self._places, self._firsts = _places_by_row(self._rows, len(vectors))
        self.counts = np.diff(self._firsts)
        if np.count_nonzero(self.counts) < 2:
            raise SynvecError("The vectors have next to none of the corpus's words.")
        unit = vectors.unit_matrix
        self.centred = unit - unit[self.counts > 0].mean(axis=0)
        weights = _RARITY / (_RARITY + self.counts / self.counts.sum())
        self._table = self.centred * weights[:, None].astype(np.float32)

    def by_unit(self, row: int, unit_of: np.ndarray) -> Sums:
        """`unit_of` numbers each sentence's unit, with -1 for a sentence that is left out."""
        return self._sums(row, unit_of, self._styles)

    def as_written(self, row: int, group_of: np.ndarray) -> Sums:
        """With each document's style, without which a use leans to the other group's words."""
        return self._sums(row, group_of, self._common_style)

    def _sums(self, row: int, unit_of: np.ndarray, styles: np.ndarray) -> Sums:
        places = self._places[self._firsts[row] : self._firsts[row + 1]]
        sentences = self._offsets.searchsorted(places, "right") - 1
        kept = unit_of[sentences] >= 0
        units, slots, counts = np.unique(
            unit_of[sentences[kept]], return_inverse=True, return_counts=True
        )
        totals = np.zeros((len(units), self.vectors.dim), np.float32)
        _add_uses(*self._text, styles, places[kept], sentences[kept], slots, totals)
        return Sums(units, counts, totals @ self._mapping)

    def of_all_words(self, unit_of: np.ndarray) -> Sums:
        """What is left of the units' styles, which short documents keep."""
        slots = np.where(unit_of < 0, unit_of.max() + 1, unit_of)
        totals, counts = self._scan(self._styles, slots, slots.max() + 1)
        units = np.arange(unit_of.max() + 1)
        return Sums(units, counts[units], totals[units] @ self._mapping)

    def counts_in(self, chosen: np.ndarray) -> np.ndarray:
        """Of each word, in the chosen sentences."""
        rows = self._rows[chosen.repeat(np.diff(self._offsets))]
        return np.bincount(rows[rows != UNKNOWN], minlength=len(self.vectors))

    @property
    def _text(self) -> tuple:
        return self._rows, self._offsets, self._document_of, self._table, self._window

    @cached_property
    def _styles(self) -> np.ndarray:
        none = np.zeros((self._document_of[-1] + 1, self.vectors.dim), np.float32)
        totals, counts = self._scan(none, self._document_of, len(none))
        return totals / (counts[:, None] + _SHORT_DOCUMENT).astype(np.float32)

    @cached_property
    def _common_style(self) -> np.ndarray:
        return np.tile(self._styles.mean(axis=0), (len(self._styles), 1))

    @cached_property
    def _mapping(self) -> np.ndarray:
        """The linear map that best takes each word's mean context to its vector."""
        totals, counts = self._scan(self._styles, None, len(self.vectors))
        fitted = counts >= min(_LEAST_USES_TO_FIT, np.median(counts[counts > 0]))
        means, weights = totals[fitted] / counts[fitted, None], np.log1p(counts[fitted, None])
        gram = means.T @ (weights * means)
        gram += (1e-3 * np.trace(gram) / len(gram) + 1e-12) * np.eye(len(gram))
        return np.linalg.solve(gram, means.T @ (weights * self.centred[fitted])).astype(np.float32)

    def _scan(self, styles: np.ndarray, slot_of: np.ndarray | None, size: int) -> tuple:
        """The totals and counts of all uses, by their sentences' slots or else by word."""
        totals, counts = np.zeros((size, self.vectors.dim), np.float32), np.zeros(size, np.int64)
        for start in range(0, len(self._rows), 2**20):
            places = start + np.flatnonzero(self._rows[start : start + 2**20] != UNKNOWN)
            sentences = self._offsets.searchsorted(places, "right") - 1
            slots = (self._rows[places] if slot_of is None else slot_of[sentences]).astype(np.int64)
            _add_uses(*self._text, styles, places, sentences, slots, totals)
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
    context = np.empty(table.shape[1], np.float32)
    for use in range(len(places)):
        place, sentence, size = places[use], sentences[use], 0
        context[:] = 0
        first, last = offsets[sentence], offsets[sentence + 1]
        for near in range(max(first, place - window), min(last, place + window + 1)):
            if near != place and rows[near] >= 0:
                size, vector = size + 1, table[rows[near]]
                for column in range(len(context)):
                    context[column] += vector[column]
        if size:
            total, style = totals[slots[use]], styles[document_of[sentence]]
            share = np.float32(1 / size)
            for column in range(len(context)):
                total[column] += share * context[column] - style[column]


@kernel
def _places_by_row(rows: np.ndarray, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: word `w` stands at `places[firsts[w]:firsts[w + 1]]`."""
    firsts = np.zeros(n_rows + 1, np.int64)
    for row in rows:
        firsts[row + 1] += row >= 0
    firsts = firsts.cumsum()
    places, free = np.empty(firsts[-1], np.int64), firsts.copy()
    for place, row in enumerate(rows):
        if row >= 0:
            places[free[row]] = place
            free[row] += 1
    return places, firsts
