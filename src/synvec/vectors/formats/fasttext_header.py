"""The header of fastText's `.bin`, in today's layout, the oldest one, and floret's."""

import struct
from typing import NamedTuple

MAGIC = struct.pack("<i", 793712314)
VERSION = 12
HIERARCHICAL_SOFTMAX, NEGATIVE_SAMPLING = 1, 2
CBOW, SKIP_GRAM, SUPERVISED = 1, 2, 3

LAYOUT = struct.Struct("<4s13id3i2q")
OLDEST_LAYOUT = struct.Struct("<12id3iq")  # without magic, version and pruned
_FLORET_LAYOUT = struct.Struct("<4s12i8xid3i2q")  # with two fields of its own after max_n


class Header(NamedTuple):
    """The defaults are fastText's. Those of training have no bearing on the vectors."""

    magic: bytes = MAGIC
    version: int = VERSION
    dim: int = 100
    window: int = 5
    epochs: int = 5
    min_count: int = 1
    negatives: int = 5
    word_ngrams: int = 1
    loss: int = NEGATIVE_SAMPLING
    model: int = SKIP_GRAM
    buckets: int = 0
    min_n: int = 0
    max_n: int = 0
    rate_updates: int = 100
    subsample: float = 1e-4
    entries: int = 0
    words: int = 0
    labels: int = 0
    tokens: int = 0
    pruned: int = -1

    @property
    def is_possible(self) -> bool:
        sizes = self.dim - 1, self.buckets, self.words, self.labels
        return min(sizes) >= 0 and self.entries == self.words + self.labels


def oldest_header(start: bytes) -> Header:
    return Header(b"", 0, *OLDEST_LAYOUT.unpack_from(start))


def is_fasttext(start: bytes) -> bool:
    """The oldest layout has no signature, so its fields have to make sense."""
    if start.startswith(MAGIC):
        return True
    if len(start) < OLDEST_LAYOUT.size:
        return False
    header = oldest_header(start)
    return header.is_possible and header.model in (CBOW, SKIP_GRAM, SUPERVISED)


def is_floret(start: bytes) -> bool:
    """floret keeps fastText's signature and version, so only the fields' places tell."""
    if not start.startswith(MAGIC) or len(start) < _FLORET_LAYOUT.size:
        return False
    as_fasttext = Header(*LAYOUT.unpack_from(start))
    return not as_fasttext.is_possible and Header(*_FLORET_LAYOUT.unpack_from(start)).is_possible
