"""A word's uses, each of which is the mean of the vectors around it.

A word's uses are summed by unit, so that any grouping of the units is arithmetic on those sums.
Phrases are not joined, so that a word's uses include those inside phrases.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from synvec.corpus.encode.transcript import load_types
from synvec.disk.store import CacheEntry
from synvec.errors import SynvecError
from synvec.kernels.lanes import kernel
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN, Vocabulary

_RARITY = 1e-3  # a context word of frequency f has the weight a / (a + f), as in Arora et al. 2017
_LIKENESS = 0.25  # the correlation that is assumed between a word's uses in one unit


@dataclass
class Sums:
    """One word's uses, in each slot that has any. A slot is a part of a unit, or a sentence."""

    slots: np.ndarray
    counts: np.ndarray
    totals: np.ndarray  # [slots, dim]

    @cached_property
    def mean(self) -> np.ndarray:
        return self.totals.sum(axis=0, dtype=float) / self.counts.sum()

    def discounted(self) -> "Sums":
        """Weigh down the uses in a slot that has many, as a model with random effects would.

        A speech that dwells on a word says less about its group than as many uses in many speeches.
        """
        weights = 1 / (1 + _LIKENESS * (self.counts - 1))
        return Sums(self.slots, self.counts * weights, self.totals * weights[:, None])


class Uses:
    """Finds and sums the uses of a text's words."""

    def __init__(self, text: CacheEntry, vectors: WordVectors, window: int) -> None:
        phrases = {vectors.id(own): own.split() for own in vectors.normalization.phrases}
        phrases.pop(UNKNOWN, None)
        vectors = _with_words_of(phrases, vectors)
        self.vectors = vectors
        self._phrases = {row: vectors.ids(words) for row, words in phrases.items()}
        self.spellings = load_types(text.path).words
        self.tokens = np.fromfile(text.path / "tokens.bin", "<i4")
        self.offsets = np.fromfile(text.path / "offsets.bin", "<i8")
        self._rows = vectors.ids(self.spellings).astype(np.int32)[self.tokens]
        lengths = np.diff(self.offsets)
        self.sentence_of = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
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
        self._add_uses = partial(_add_uses, self._rows, self.offsets, table, window)

    def find(self, row: int) -> tuple[np.ndarray, int]:
        """Return where each use of a word or a phrase begins, and its number of tokens."""
        first, *rest = self._phrases.get(row, [row])
        places = self._places[self._firsts[first] : self._firsts[first + 1]]
        for step, word in enumerate(rest, 1):
            places = places[places + step < self.offsets[self.sentence_of[places] + 1]]
            places = places[self._rows[places + step] == word]
        return places, 1 + len(rest)

    def counts_in(self, group_of: np.ndarray) -> np.ndarray:
        """Count each word in each group, as `[groups, words]`, from each sentence's group or -1."""
        counts = np.zeros((group_of.max() + 2, len(self.vectors)), np.int64)
        for row in [*np.flatnonzero(np.diff(self._firsts)), *self._phrases]:
            groups = group_of[self.sentence_of[self.find(row)[0]]]
            counts[:, row] = np.bincount(groups + 1, minlength=len(counts))
        return counts[1:]

    def sums(self, row: int | None, slot_of: np.ndarray) -> Sums:
        """Sum the uses of a word, or with None those of all words, by slot.

        `slot_of` has each sentence's slot, or -1 to leave it out.
        """
        places, width = (np.flatnonzero(self._rows >= 0), 1) if row is None else self.find(row)
        places = places[slot_of[self.sentence_of[places]] >= 0]
        sentences = self.sentence_of[places]
        own, slots = pd.factorize(slot_of[sentences], sort=True)
        totals = np.zeros((len(slots), self.vectors.dim), np.float32)
        self._add_uses(places, width, sentences, own, totals)
        return Sums(slots, np.bincount(own), totals)


def _with_words_of(phrases: dict[int, list[str]], vectors: WordVectors) -> WordVectors:
    """Give a word that training saw only inside a phrase, as in `puerto rico`, its vector."""
    new = {word: row for row, words in phrases.items() for word in words if word not in vectors}
    matrix = np.vstack([vectors.matrix, vectors.matrix[list(new.values())]])
    return replace(vectors, vocabulary=Vocabulary([*vectors.words, *new]), matrix=matrix)


@kernel
def _add_uses(
    rows: np.ndarray,
    offsets: np.ndarray,
    table: np.ndarray,
    window: int,
    places: np.ndarray,
    width: int,
    sentences: np.ndarray,
    slots: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add each use's mean context to its slot of `totals`."""
    context = np.empty(table.shape[1], np.float32)
    for use, place in enumerate(places):
        start = max(offsets[sentences[use]], place - window)
        end = min(offsets[sentences[use] + 1], place + width + window)
        size = 0
        context.fill(0)
        for near in range(start, end):
            row = rows[near]
            if row >= 0 and not place <= near < place + width:
                size += 1
                for column in range(len(context)):
                    context[column] += table[row, column]
        if size == 0:
            continue
        slot = slots[use]
        for column in range(len(context)):
            totals[slot, column] += context[column] / np.float32(size)
