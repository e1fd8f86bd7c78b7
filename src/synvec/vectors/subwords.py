"""Character n-grams as fastText takes and hashes them, and the vectors of their buckets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from synvec.errors import check_integer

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
        from synvec.kernels.ngrams import hash_ngrams  # vectors without subwords need no Numba

        wrapped = list(map(_wrapped, words))
        text = np.frombuffer(b"".join(wrapped), np.int8)
        bounds = np.cumsum([0, *map(len, wrapped)])
        return hash_ngrams(text, bounds, self.min_n, self.max_n, self.buckets)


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
