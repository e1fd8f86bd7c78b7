"""Sentences as Arrow's arrays of strings, so that reading makes no Python object for a token."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow
from pyarrow import LargeStringArray as Strings

from synvec.corpus.encoded import offsets_of


def as_strings(strings: Iterable[str]) -> Strings:
    return pyarrow.array(strings, pyarrow.large_string())


def runs_of(codes: np.ndarray, is_inside: np.ndarray) -> tuple[Strings, np.ndarray]:
    """Return the runs of bytes for which `is_inside` holds, and where each starts."""
    starts, ends = np.flatnonzero(np.diff(is_inside, prepend=False, append=False)).reshape(-1, 2).T
    buffers = map(pyarrow.py_buffer, (offsets_of(ends - starts), codes[is_inside]))
    return Strings.from_buffers(len(starts), *buffers), starts


class Trees(NamedTuple):
    """What a treebank says of each word."""

    heads: np.ndarray  # as in `encoded.Block`
    relations: Strings
    tags: Strings


@dataclass(frozen=True)
class SentenceSpans:
    """Whole sentences as a reader found them, none of them empty."""

    words: Strings
    lengths: np.ndarray  # words in each sentence
    trees: Trees | None = None
    # The first sentence and the metadata of each document that begins here.
    documents: Sequence[tuple[int, dict[str, str]]] = ()

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> "SentenceSpans":
        lengths = np.fromiter(map(len, sentences), np.int64)
        return cls(as_strings(chain.from_iterable(sentences)), lengths)

    def first(self, n_sentences: int) -> "SentenceSpans":
        lengths = self.lengths[:n_sentences]
        n_words = lengths.sum()
        trees = self.trees and Trees._make(column[:n_words] for column in self.trees)
        documents = [document for document in self.documents if document[0] < n_sentences]
        return SentenceSpans(self.words[:n_words], lengths, trees, documents)

    def sentences(self) -> Iterator[list[str]]:
        words = self.words.to_pylist()
        return (words[start:end] for start, end in pairwise(offsets_of(self.lengths)))


def first_sentences(
    batches: Iterable[SentenceSpans], max_sentences: int | None, max_tokens: float | None
) -> Iterator[SentenceSpans]:
    """Yield as many whole sentences as both limits allow. The rest is never read."""
    sentences_left = max_sentences or math.inf
    tokens_left = math.inf if max_tokens is None else max_tokens
    for batch in batches:
        fitting = int(min(sentences_left, (batch.lengths.cumsum() <= tokens_left).sum()))
        yield batch if fitting == len(batch.lengths) else batch.first(fitting)
        sentences_left -= len(batch.lengths)
        tokens_left -= batch.lengths.sum()
        if sentences_left <= 0 or tokens_left <= 0:
            return
