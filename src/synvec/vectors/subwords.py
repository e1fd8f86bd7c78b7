"""Character n-grams as fastText takes and hashes them, and the vectors of their buckets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from synvec.errors import check_integer

_FNV_BASIS, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)
_END_OF_LINE = b"</s>"  # fastText's own word, which has no n-grams
_MAX_BUCKETS = 2**31 - 1

Spellings = Sequence[str] | Sequence[bytes]  # a file's words are hashed as its bytes


def in_blocks(count: int, size: int = 20_000) -> Iterator[slice]:
    """Yield slices that cover `count` items, `size` at a time, to bound the memory of a step."""
    for start in range(0, count, size):
        yield slice(start, min(start + size, count))


@dataclass(frozen=True)
class NGrams:
    """The substrings of `<word>` of `min_n` to `max_n` characters, hashed to one of `buckets`."""

    min_n: int
    max_n: int
    buckets: int

    def __post_init__(self) -> None:
        check_integer("model.min_n", self.min_n)
        check_integer("model.max_n", self.max_n, self.min_n)
        check_integer("model.buckets", self.buckets, maximum=_MAX_BUCKETS)

    @classmethod
    def of_fasttext(cls, min_n: int, max_n: int, buckets: int) -> "NGrams | None":
        """Return the n-grams of fastText's settings, or None if those switch n-grams off."""
        min_n = max(min_n, 1)
        return cls(int(min_n), int(max_n), int(buckets)) if buckets and max_n >= min_n else None

    def of(self, words: Spellings) -> tuple[np.ndarray, np.ndarray]:
        """Return offsets and buckets: word `i` has `buckets[offsets[i]:offsets[i + 1]]`.

        An n-gram that a word has twice is listed twice.
        """
        counts = [np.zeros(1, np.int64)]
        buckets = [np.zeros(0, np.int32)]
        for block in in_blocks(len(words)):
            word_of_ngram, hashes = self._hash(words[block])
            counts.append(np.bincount(word_of_ngram, minlength=len(words[block])))
            buckets.append((hashes % np.uint32(self.buckets)).astype(np.int32))
        return np.concatenate(counts).cumsum(), np.concatenate(buckets)

    def _hash(self, words: Spellings) -> tuple[np.ndarray, np.ndarray]:
        """Return the index of each n-gram's word, and the n-gram's FNV-1a hash.

        One n-gram starts at each character, and all of them grow together, a character at a time.
        """
        wrapped = [_wrapped(word) for word in words]
        text = np.frombuffer(b"".join(wrapped), np.int8)
        starts = np.flatnonzero(text >= -64)  # the bytes that begin a character
        word_ends = np.searchsorted(starts, np.cumsum([len(word) for word in wrapped]))
        lengths = np.diff(word_ends, prepend=0)
        word_of = np.repeat(np.arange(len(words)), lengths)  # for each character
        remaining = word_ends[word_of] - np.arange(len(word_of))  # characters to the word's end
        n_bytes = np.diff(starts, append=len(text))
        signed = text.astype(np.uint32)  # fastText extends each byte's sign
        longest = min(self.max_n, lengths.max())
        hashes = np.empty((len(word_of), longest), np.uint32)
        state = np.full(len(word_of), _FNV_BASIS)
        for n in range(longest):
            for byte in range(n_bytes.max()):
                growing = np.flatnonzero(n_bytes[n:] > byte)
                state[growing] = (state[growing] ^ signed[starts[n:][growing] + byte]) * _FNV_PRIME
            hashes[:, n] = state
        n_characters = np.arange(1, longest + 1)
        wanted = (n_characters >= self.min_n) & (n_characters <= remaining[:, None])
        is_bracket = (remaining == 1) | (remaining == lengths[word_of])
        wanted[is_bracket, :1] = False  # a bracket alone is no n-gram
        return np.repeat(word_of, wanted.sum(axis=1)), hashes[wanted]


def _wrapped(word: str | bytes) -> bytes:
    spelling = word if isinstance(word, bytes) else word.encode("utf-8", "surrogatepass")
    return b"" if spelling == _END_OF_LINE else b"<%b>" % spelling


@dataclass(frozen=True, eq=False)
class Subwords:
    """The vectors of n-grams, by bucket. A bucket that is not listed counts as zeros."""

    ngrams: NGrams
    buckets: np.ndarray  # int32, ascending
    matrix: np.ndarray  # float32, [len(buckets), dim]
    as_spelt: bool = False  # another tool's model, which hashes a word without normalizing it

    def __post_init__(self) -> None:
        object.__setattr__(self, "buckets", np.ascontiguousarray(self.buckets, np.int32))
        object.__setattr__(self, "matrix", np.ascontiguousarray(self.matrix, np.float32))
        gaps = np.diff(self.buckets, prepend=-1, append=self.ngrams.buckets)
        if len(self.matrix) != len(self.buckets) or (gaps <= 0).any():
            raise ValueError("subwords need ascending buckets within range, and a row for each")

    def totals(self, words: Spellings) -> tuple[np.ndarray, np.ndarray]:
        """Return the sum of each word's n-gram vectors, and the number of its n-grams."""
        from scipy.sparse import csr_array

        offsets, buckets = self.ngrams.of(words)
        rows = np.searchsorted(self.buckets, buckets)
        has_vector = rows < len(self.buckets)
        has_vector[has_vector] = self.buckets[rows[has_vector]] == buckets[has_vector]
        offsets_in_rows = np.append(0, has_vector.cumsum())[offsets]
        entries = np.ones(has_vector.sum(), np.float32), rows[has_vector], offsets_in_rows
        bags = csr_array(entries, shape=(len(words), len(self.buckets)))
        return bags @ self.matrix, np.diff(offsets)

    def compose(self, words: Sequence[str]) -> np.ndarray:
        """Return the mean of each word's n-gram vectors, or zeros if none of them has one."""
        sums, counts = self.totals(words)
        return sums / np.maximum(counts, 1).astype(np.float32)[:, None]

    def own_rows(self, words: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        """Return for each word the row that, averaged with its n-grams, gives its vector."""
        sums, counts = self.totals(words)
        return ((counts[:, None] + 1) * vectors - sums).astype(np.float32)

    def average_into(self, own_rows: np.ndarray, words: Spellings) -> None:
        """Turn the words' own rows into their vectors, in place."""
        for block in in_blocks(len(words)):
            sums, counts = self.totals(words[block])
            own_rows[block] = (own_rows[block] + sums) / (counts[:, None] + 1)
