"""fastText's `.bin`: a header, the dictionary, rows for words and buckets, and output rows."""

import errno
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from synvec.disk.files import as_path
from synvec.disk.text import open_binary
from synvec.errors import SynvecError
from synvec.vectors.formats.contents import Contents, RowCollector, read_until
from synvec.vectors.subwords import NGrams, Subwords, in_blocks
from synvec.vocabulary import Vocabulary

_MAGIC = struct.pack("<i", 793712314)
_VERSION = 12
_HIERARCHICAL_SOFTMAX, _NEGATIVE_SAMPLING = 1, 2
_CBOW, _SKIP_GRAM = 1, 2

_HEADER = struct.Struct("<4s13id3i2q")
_OLDEST_HEADER = struct.Struct("<12id3iq")  # without magic, version and pruned
_COUNT = struct.Struct("<qx")  # it follows each word, with a byte that marks labels
_SHAPE = struct.Struct("<x2q")  # a byte that marks a quantised matrix, its rows and its columns
_OLDEST_SHAPE = struct.Struct("<2q")

_BLOCK_BYTES = 1 << 22
_DISK_BLOCK_BYTES = 4096  # a shorter hole in a file saves no room
_MAX_ROWS = 2**31 - 1  # fastText numbers them in int32


class Header(NamedTuple):
    """The fields of a model's header. The settings of training have no bearing on its vectors."""

    magic: bytes = _MAGIC
    version: int = _VERSION
    dim: int = 100
    window: int = 5
    epochs: int = 5
    min_count: int = 1
    negatives: int = 5
    word_ngrams: int = 1
    loss: int = _NEGATIVE_SAMPLING
    model: int = _SKIP_GRAM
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


def read_header(path: Path) -> Header | None:
    """Return the header if the file is a skipgram or cbow model of fastText, and else None."""
    with open_binary(path) as stream:
        start = stream.read(_HEADER.size)
    if len(start) < _HEADER.size:
        return None
    if start.startswith(_MAGIC):
        header = Header(*_HEADER.unpack(start))
    else:  # the oldest layout has no signature, so only the sense of its fields tells
        header = Header(b"", 0, *_OLDEST_HEADER.unpack_from(start))
    is_model = (
        header.version <= _VERSION
        and header.model in (_CBOW, _SKIP_GRAM)
        and header.entries == header.words + header.labels
        and min(header.buckets, header.words, header.labels) >= 0
    )
    return header if is_model else None


def read_fasttext(path: Path, header: Header, encoding: str | None, lenient: bool) -> Contents:
    """Read a model's words and subwords. A word's vector is the mean of its row and n-grams."""
    rows = RowCollector(path, header.dim, encoding, lenient)
    with open_binary(path) as stream:
        model = _ModelReader(stream, header, rows)
        for block in model.read_rows(header.words):
            rows.values += block.data
        subwords = model.read_subwords()
        for _ in model.read_output_rows():  # only to see that the file is whole
            pass
    if subwords is not None:
        subwords.average_into(rows.matrix, model.spellings)
    return rows.finish(model.counts, subwords)


def read_output_matrix(path: str | Path, encoding: str | None = None) -> np.ndarray | None:
    """Return the context vector of each word that `WordVectors.load` gives, if the file has any."""
    path = as_path(path)
    header = read_header(path) if path.is_file() else None
    if header is None or header.loss == _HIERARCHICAL_SOFTMAX:  # whose rows are a tree's nodes
        return None
    rows = RowCollector(path, header.dim, encoding, lenient=True)
    with open_binary(path) as stream:
        model = _ModelReader(stream, header, rows)
        for _ in model.read_rows(header.words + header.buckets):
            pass
        for block in model.read_output_rows():
            rows.values += block.data
    matrix = rows.finish().matrix
    return matrix if matrix.any() else None


class _ModelReader:
    """Reads a model from front to back, in blocks, so that a false header takes no memory."""

    def __init__(self, stream: IO[bytes], header: Header, rows: RowCollector) -> None:
        """Read up to the first row of the input matrix, and add the words to `rows`."""
        self.stream = stream
        self.header = header
        self.path = rows.path
        self.spellings = []
        self.counts = []
        self._read(_HEADER.size if header.magic else _OLDEST_HEADER.size)
        for _ in range(header.entries):
            self.spellings.append(read_until(stream, b"\0"))
            self.counts.append(_COUNT.unpack(self._read(_COUNT.size))[0])
        del self.spellings[header.words :], self.counts[header.words :]  # labels come last
        self._check_shape(header.words + header.buckets)
        for number, word in enumerate(self.spellings, start=1):
            rows.add_word(word, f"row {number}", may_be_cut=True)

    def read_rows(self, count: int) -> Iterator[np.ndarray]:
        row_bytes = 4 * self.header.dim
        for block in in_blocks(count, _BLOCK_BYTES // row_bytes):
            values = self._read(row_bytes * (block.stop - block.start))
            yield np.frombuffer(values, "<f4").reshape(-1, self.header.dim)

    def read_subwords(self) -> Subwords | None:
        """Read the buckets, and keep those that are not zeros."""
        is_used = []
        values = bytearray()
        for block in self.read_rows(self.header.buckets):
            if not np.isfinite(block).all():
                raise self._damaged("some of its n-grams' vectors are not finite")
            is_used.append(block.any(axis=1))
            values += block[is_used[-1]].tobytes()
        ngrams = NGrams.of_fasttext(self.header.min_n, self.header.max_n, self.header.buckets)
        if ngrams is None:
            return None
        matrix = np.frombuffer(values, "<f4").reshape(-1, self.header.dim)
        return Subwords(ngrams, np.flatnonzero(np.concatenate(is_used)), matrix, as_spelt=True)

    def read_output_rows(self) -> Iterator[np.ndarray]:
        self._check_shape(self.header.words)
        return self.read_rows(self.header.words)

    def _check_shape(self, n_rows: int) -> None:
        shape = _SHAPE if self.header.magic else _OLDEST_SHAPE
        if shape.unpack(self._read(shape.size)) != (n_rows, self.header.dim):
            raise self._damaged("a matrix does not have the size that its header claims")

    def _read(self, n_bytes: int) -> bytes:
        content = self.stream.read(n_bytes)
        if len(content) < n_bytes:
            raise self._damaged("it ends before the size that its header claims")
        return content

    def _damaged(self, fault: str) -> SynvecError:
        return SynvecError(
            f"The fastText model {self.path} is cut short or damaged: {fault}. Copy it again, "
            "or give the .vec file that comes with it."
        )


def write_fasttext(
    stream: IO[bytes],
    vocabulary: Vocabulary,
    matrix: np.ndarray,
    subwords: Subwords | None,
    *,
    sparse: bool,
    free_bytes: int,
) -> None:
    """Write a model whose output matrix is zeros. With `sparse`, zeros are holes in the file."""
    n_words, dim = matrix.shape
    counts = np.maximum(vocabulary.counts, 1)  # gensim drops a word that never occurred
    ngrams = {} if subwords is None else vars(subwords.ngrams)
    header = Header(dim=dim, entries=n_words, words=n_words, tokens=counts.sum(), **ngrams)
    _check_fits(header, free_bytes)

    def write_zeros(n_rows: int) -> None:
        n_bytes = 4 * dim * n_rows
        if sparse and n_bytes >= _DISK_BLOCK_BYTES:
            stream.seek(n_bytes, os.SEEK_CUR)
        else:
            for block in in_blocks(n_bytes, _BLOCK_BYTES):
                stream.write(bytes(block.stop - block.start))

    stream.write(_HEADER.pack(*header))
    for word, count in zip(vocabulary.words, counts, strict=True):
        stream.write(word.encode() + b"\0" + _COUNT.pack(count))
    stream.write(_SHAPE.pack(n_words + header.buckets, dim))
    for block in in_blocks(n_words):
        rows = matrix[block]
        if subwords is not None:
            rows = subwords.own_rows(vocabulary.words[block], rows)
        stream.write(rows.astype("<f4").tobytes())
    next_bucket = 0
    if subwords is not None:
        rows = subwords.matrix.astype("<f4", copy=False)
        for bucket, row in zip(subwords.buckets.tolist(), rows, strict=True):
            write_zeros(bucket - next_bucket)
            stream.write(row.tobytes())
            next_bucket = bucket + 1
    write_zeros(header.buckets - next_bucket)
    stream.write(_SHAPE.pack(n_words, dim))
    write_zeros(n_words)
    if sparse:
        stream.truncate()  # seeking alone does not lengthen a file


def _check_fits(header: Header, free_bytes: int) -> None:
    """Refuse a model that is too large. Zeros count in full, since a copy fills holes in."""
    if header.words + header.buckets > _MAX_ROWS:
        raise SynvecError(
            f"fastText can hold at most {_MAX_ROWS:,} words and buckets. Train with fewer "
            "model.buckets, or set format=native."
        )
    size = 4 * header.dim * (2 * header.words + header.buckets)
    if size > free_bytes:
        raise OSError(
            errno.ENOSPC,
            f"No space for the {size / 1e6:,.1f} MB of a .bin with all of its model.buckets, since "
            f"the disk has {free_bytes / 1e6:,.1f} MB free",
        )
