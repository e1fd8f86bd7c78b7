"""Many strings as spans of one buffer, so that reading makes no Python object for a token."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from synvec.corpus.encoded import offsets_of

NOT_A_NUMBER = -1
_MAX_DIGITS = 9


@dataclass(frozen=True)
class Spans:
    text: bytes  # UTF-8
    starts: np.ndarray  # int64
    ends: np.ndarray  # int64

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Spans":
        encoded = list(map(str.encode, strings))
        bounds = offsets_of(np.fromiter(map(len, encoded), np.int64))
        return cls(b"".join(encoded), bounds[:-1], bounds[1:])

    @classmethod
    def where(cls, text: bytes, is_inside: np.ndarray) -> "Spans":
        """Return the runs of bytes for which `is_inside` holds."""
        edges = np.flatnonzero(np.diff(is_inside, prepend=False, append=False))
        return cls(text, edges[::2].copy(), edges[1::2].copy())

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: slice | np.ndarray) -> "Spans":
        return Spans(self.text, self.starts[which], self.ends[which])

    @property
    def codes(self) -> np.ndarray:
        return np.frombuffer(self.text, np.uint8)

    @property
    def sizes(self) -> np.ndarray:
        """Return the length of each span in bytes."""
        return self.ends - self.starts

    def string(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]].decode()

    def strings(self) -> list[str]:
        slices = map(slice, self.starts.tolist(), self.ends.tolist())
        return list(map(bytes.decode, map(self.text.__getitem__, slices)))

    def equal(self, character: str) -> np.ndarray:
        """Return which spans are just this ASCII character."""
        return (self.sizes == 1) & (self.codes.take(self.starts, mode="clip") == ord(character))

    def longer_than(self, characters: int) -> np.ndarray:
        is_longer = self.sizes > characters
        is_longer[is_longer] = [len(string) > characters for string in self[is_longer].strings()]
        return is_longer

    def numbers(self) -> np.ndarray:
        """Return the value of each span of decimal digits, and NOT_A_NUMBER for any other."""
        sizes = self.sizes
        values = np.zeros(len(self), np.int64)
        is_number = (sizes > 0) & (sizes <= _MAX_DIGITS)
        for place in range(min(sizes.max(initial=0), _MAX_DIGITS)):
            digits = self.codes.take(self.starts + place, mode="clip") - np.uint8(ord("0"))
            is_number &= (digits < 10) | (place >= sizes)
            values = np.where(place < sizes, 10 * values + digits, values)
        return np.where(is_number, values, NOT_A_NUMBER)


class Trees(NamedTuple):
    """What a treebank says of each word."""

    heads: np.ndarray  # as in `encoded.Block`
    relations: Spans
    tags: Spans


@dataclass(frozen=True)
class SentenceSpans:
    """Whole sentences as a reader found them, none of them empty."""

    words: Spans
    lengths: np.ndarray  # words in each sentence
    trees: Trees | None = None
    # The first sentence and the metadata of each document that begins here.
    documents: Sequence[tuple[int, dict[str, str]]] = ()

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> "SentenceSpans":
        lengths = np.fromiter(map(len, sentences), np.int64)
        return cls(Spans.of(chain.from_iterable(sentences)), lengths)

    def first(self, n_sentences: int) -> "SentenceSpans":
        lengths = self.lengths[:n_sentences]
        span = slice(lengths.sum())
        trees = self.trees and Trees._make(column[span] for column in self.trees)
        documents = [document for document in self.documents if document[0] < n_sentences]
        return SentenceSpans(self.words[span], lengths, trees, documents)

    def sentences(self) -> Iterator[list[str]]:
        words = self.words.strings()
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
