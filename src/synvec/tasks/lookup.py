"""From the words of a data set to rows of the vectors."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN


def rows_of(vectors: WordVectors, words: Iterable[str]) -> np.ndarray:
    """Each word under the vectors' own normalisation, else in lower case, else `UNKNOWN`."""
    lowered = replace(vectors.normalization, lowercase=True, digits=None)  # by their language

    @cache
    def row(word: str) -> int:
        found = vectors.id(word)
        return vectors.id(lowered(word)) if found == UNKNOWN else found

    return np.fromiter(map(row, words), np.int64)


def count_known(vectors: WordVectors, words: Iterable[str]) -> tuple[int, int]:
    rows = rows_of(vectors, words)
    return int((rows != UNKNOWN).sum()), len(rows)


def with_composed(vectors: WordVectors, needed: Callable[[], Iterable[str]]) -> WordVectors:
    """With a row from subwords for each needed word that has none; else the same object."""
    words = [] if vectors.subwords is None else list(set(needed()))
    unknown = [words[index] for index in np.flatnonzero(rows_of(vectors, words) == UNKNOWN)]
    return vectors.extended(unknown) if unknown else vectors


def restricted(vectors: WordVectors, words: Collection[str]) -> WordVectors:
    """The vectors of `words` alone, in their own order and without subwords."""
    wanted = set(words)
    rows = np.flatnonzero([word in wanted for word in vectors.words])
    return WordVectors(vectors.vocabulary.select(rows), vectors.matrix[rows], vectors.normalization)
