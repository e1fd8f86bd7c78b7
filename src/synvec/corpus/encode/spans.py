"""Many strings as spans of one buffer, so that reading makes no Python object for a token."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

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
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
        ends = np.cumsum(sizes)
        return cls(b"".join(encoded), ends - sizes, ends)

    @classmethod
    def where(cls, text: bytes, is_inside: np.ndarray) -> "Spans":
        """The runs of bytes for which `is_inside` holds."""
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
        """In bytes."""
        return self.ends - self.starts

    def string(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]].decode()

    def strings(self) -> list[str]:
        slices = map(slice, self.starts.tolist(), self.ends.tolist())
        return list(map(bytes.decode, map(self.text.__getitem__, slices)))

    def equal(self, character: str) -> np.ndarray:
        """Which spans are just this ASCII character."""
        return (self.sizes == 1) & (self.codes.take(self.starts, mode="clip") == ord(character))

    def longer_than(self, characters: int) -> np.ndarray:
        is_longer = self.sizes > characters
        is_longer[is_longer] = [len(string) > characters for string in self[is_longer].strings()]
        return is_longer

    def numbers(self) -> np.ndarray:
        """The value of each span of decimal digits, and NOT_A_NUMBER for any other."""
        sizes, values = self.sizes, np.zeros(len(self), np.int64)
        is_number = (sizes > 0) & (sizes <= _MAX_DIGITS)
        for place in range(min(sizes.max(initial=0), _MAX_DIGITS)):
            digits = self.codes.take(self.starts + place, mode="clip") - np.uint8(ord("0"))
            is_number &= (digits < 10) | (place >= sizes)
            values = np.where(place < sizes, 10 * values + digits, values)
        return np.where(is_number, values, NOT_A_NUMBER)


@dataclass(frozen=True)
class SentenceSpans:
    """Whole sentences as a reader found them, none of them empty."""

    words: Spans
    lengths: np.ndarray  # words in each sentence
    heads: np.ndarray | None = None  # as in `encoded.Block`
    relations: Spans | None = None
    tags: Spans | None = None
    documents: Sequence[tuple[int, dict[str, str]]] = ()  # that begin here: sentence and metadata

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> "SentenceSpans":
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        return cls(Spans.of(chain.from_iterable(sentences)), lengths)

    def first(self, n_sentences: int) -> "SentenceSpans":
        lengths = self.lengths[:n_sentences]
        span, own = slice(lengths.sum()), (self.heads, self.relations, self.tags)
        columns: list[Any] = [None if column is None else column[span] for column in own]
        begun = [document for document in self.documents if document[0] < n_sentences]
        return replace(SentenceSpans(self.words[span], lengths, *columns), documents=begun)

    def sentences(self) -> Iterator[list[str]]:
        words = self.words.strings()
        return (words[start:end] for start, end in pairwise([0, *np.cumsum(self.lengths)]))


def first_sentences(
    batches: Iterable[SentenceSpans], sentences: int | None, tokens: int | None = None
) -> Iterator[SentenceSpans]:
    """As many whole sentences as both limits allow; the rest is never read."""
    sentences_left, tokens_left = sentences or math.inf, math.inf if tokens is None else tokens
    for batch in batches:
        fitting = int(min(sentences_left, (batch.lengths.cumsum() <= tokens_left).sum()))
        yield batch if fitting == len(batch.lengths) else batch.first(fitting)
        sentences_left -= len(batch.lengths)
        tokens_left -= batch.lengths.sum()
        if sentences_left <= 0 or tokens_left <= 0:
            return


def positions_within(lengths: np.ndarray) -> np.ndarray:
    """Each item's place in its group: lengths 2, 3 give 0, 1, 0, 1, 2."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
