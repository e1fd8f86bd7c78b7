"""Character n-grams as fastText takes and hashes them, and the vectors of their buckets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synvec.errors import SynvecError, check_integer

_FNV_BASIS, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)
_END_OF_LINE = b"</s>"  # fastText's own word, which has no n-grams
_MOST_BUCKETS = 2**31 - 1
_WORDS_AT_ONCE = 20_000

Spellings = Sequence[str] | Sequence[bytes]  # a file's words are hashed as its bytes


@dataclass(frozen=True)
class NGrams:
    """Every run of `min_n` to `max_n` characters of `<word>`, hashed to one of `buckets`."""

    min_n: int
    max_n: int
    buckets: int

    def __post_init__(self) -> None:
        check_integer("model.min_n", self.min_n)
        check_integer("model.max_n", self.max_n, self.min_n)
        check_integer("model.buckets", self.buckets)
        if self.buckets > _MOST_BUCKETS:
            raise SynvecError(f"model.buckets must be at most {_MOST_BUCKETS:,}.")

    @classmethod
    def of_fasttext(cls, min_n: int, max_n: int, buckets: int) -> "NGrams | None":
        """fastText's settings may also mean that there are no n-grams."""
        min_n = max(min_n, 1)
        return cls(int(min_n), int(max_n), int(buckets)) if buckets and max_n >= min_n else None

    def of(self, words: Spellings) -> tuple[np.ndarray, np.ndarray]:
        """Word `i` has `buckets[offsets[i]:offsets[i + 1]]`; a repeated n-gram counts each time."""
        counts, buckets = [np.zeros(1, np.int64)], [np.zeros(0, np.int32)]
        for first in range(0, len(words), _WORDS_AT_ONCE):
            some = words[first : first + _WORDS_AT_ONCE]
            owners, hashes = self._hash(some)
            counts.append(np.bincount(owners, minlength=len(some)))
            buckets.append((hashes % np.uint32(self.buckets)).astype(np.int32))
        return np.concatenate(counts).cumsum(), np.concatenate(buckets)

    def _hash(self, words: Spellings) -> tuple[np.ndarray, np.ndarray]:
        """Each n-gram's word and FNV-1a hash. The n-grams at all places grow together."""
        wrapped = [_wrapped(word) for word in words]
        text = np.frombuffer(b"".join(wrapped), np.int8)
        starts = np.flatnonzero(text >= -64)  # the bytes that begin a character
        ends = np.searchsorted(starts, np.cumsum([len(word) for word in wrapped]))
        lengths = np.diff(ends, prepend=0)
        owners = np.repeat(np.arange(len(words)), lengths)
        left = ends[owners] - np.arange(len(owners))  # characters to the word's end
        sizes = np.diff(starts, append=len(text))
        signed = text.astype(np.uint32)  # fastText extends each byte's sign
        longest = min(self.max_n, lengths.max())
        hashes = np.empty((len(owners), longest), np.uint32)
        state = np.full(len(owners), _FNV_BASIS)
        for n in range(longest):
            for byte in range(sizes.max()):
                growing = np.flatnonzero(sizes[n:] > byte)
                state[growing] = (state[growing] ^ signed[starts[n:][growing] + byte]) * _FNV_PRIME
            hashes[:, n] = state
        n_characters = np.arange(1, longest + 1)
        wanted = (n_characters >= self.min_n) & (n_characters <= left[:, None])
        wanted[(left == 1) | (left == lengths[owners]), :1] = False  # a bracket alone
        return np.repeat(owners, wanted.sum(axis=1)), hashes[wanted]


def _wrapped(word: str | bytes) -> bytes:
    spelling = word if isinstance(word, bytes) else word.encode("utf-8", "surrogatepass")
    return b"" if spelling == _END_OF_LINE else b"<%b>" % spelling


@dataclass(frozen=True, eq=False)
class Subwords:
    """The buckets that have a vector. Any other counts as zeros."""

    ngrams: NGrams
    buckets: np.ndarray  # int32, ascending
    matrix: np.ndarray  # float32, [len(buckets), dim]
    as_spelt: bool = False  # another tool's model: it knows no rule for case and digits

    def __post_init__(self) -> None:
        object.__setattr__(self, "buckets", np.ascontiguousarray(self.buckets, np.int32))
        object.__setattr__(self, "matrix", np.ascontiguousarray(self.matrix, np.float32))
        gaps = np.diff(self.buckets, prepend=-1, append=self.ngrams.buckets)
        if len(self.matrix) != len(self.buckets) or (gaps <= 0).any():
            raise ValueError("subwords need ascending buckets within range, and a row for each")

    def totals(self, words: Spellings) -> tuple[np.ndarray, np.ndarray]:
        """For each word, the sum of its n-grams' vectors, and the number of its n-grams."""
        from scipy.sparse import csr_array

        offsets, buckets = self.ngrams.of(words)
        rows = np.searchsorted(self.buckets, buckets)
        held = rows < len(self.buckets)
        held[held] = self.buckets[rows[held]] == buckets[held]
        entries = np.ones(held.sum(), np.float32), rows[held], np.append(0, held.cumsum())[offsets]
        parts = csr_array(entries, shape=(len(words), len(self.buckets)))
        return parts @ self.matrix, np.diff(offsets)

    def compose(self, words: Sequence[str]) -> np.ndarray:
        """The mean of each word's n-grams; zeros for a word that has none with a vector."""
        sums, counts = self.totals(words)
        return sums / np.maximum(counts, 1).astype(np.float32)[:, None]

    def own_rows(self, words: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        """The row that, averaged with a word's n-grams, gives the word's vector."""
        sums, counts = self.totals(words)
        return ((counts[:, None] + 1) * vectors - sums).astype(np.float32)

    def average_into(self, own_rows: np.ndarray, words: Spellings) -> None:
        """Turn the words' own rows into their vectors, in place."""
        for first in range(0, len(words), _WORDS_AT_ONCE):
            some = slice(first, first + _WORDS_AT_ONCE)
            sums, counts = self.totals(words[some])
            own_rows[some] = (own_rows[some] + sums) / (counts[:, None] + 1)
