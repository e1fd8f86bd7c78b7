"""fastText's `.bin`: a header, the dictionary, rows for words and buckets, and output rows."""

import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from synvec.disk.text import open_binary
from synvec.errors import SynvecError
from synvec.vectors.formats.fasttext_header import (
    HIERARCHICAL_SOFTMAX,
    LAYOUT,
    MAGIC,
    OLDEST_LAYOUT,
    SUPERVISED,
    VERSION,
    Header,
    is_fasttext,
    oldest_header,
)
from synvec.vectors.formats.row_buffer import MAX_WORD_BYTES, Contents, RowBuffer
from synvec.vectors.subwords import NGrams, Subwords

_ENTRY = re.compile(rb"(?s)([^\0]*)\0(.{8}).")  # a word or label, its count, and which it is
_SHORTEST_ENTRY = 10
_SHAPE = struct.Struct("<B2q")  # whether a matrix is quantised, its rows and its columns
_OLDEST_SHAPE = struct.Struct("<2q")
_BLOCK_BYTES = 1 << 22
_DISK_BLOCK_BYTES = 4096  # a shorter hole in a file saves no room
_MOST_ROWS = 2**31 - 1  # fastText numbers them in int32


def read_fasttext(path: Path, encoding: str, lenient: bool) -> Contents:
    with open_binary(path) as stream:
        model = _ModelFile(path, stream)
        rows = model.word_rows(encoding, lenient)
        for block in model.blocks(model.header.words):
            rows.values += block.data
        subwords = model.read_subwords()
        for _ in model.output_blocks():  # only to see that the file is whole
            pass
    if subwords is not None:
        subwords.average_into(rows.matrix, model.words)
    return rows.finish(model.counts)._replace(subwords=subwords)


def read_output_matrix(path: str | Path, encoding: str | None = None) -> np.ndarray | None:
    """The context vector of each word that `WordVectors.load` gives, if the file has them."""
    path = Path(path).expanduser()
    if not path.is_file():
        return None
    with open_binary(path) as stream:
        if not is_fasttext(stream.read(LAYOUT.size)):
            return None
    with open_binary(path) as stream:
        model = _ModelFile(path, stream)
        if model.header.loss == HIERARCHICAL_SOFTMAX:  # its rows are a tree's nodes, not words
            return None
        rows = model.word_rows(encoding or "utf-8", lenient=True)
        for _ in model.blocks(model.header.words + model.header.buckets):
            pass
        for block in model.output_blocks():
            rows.values += block.data
    matrix = rows.finish().matrix
    return matrix if matrix.any() else None


def write_fasttext(
    stream: IO[bytes],
    words: list[str],
    counts: np.ndarray,
    matrix: np.ndarray,
    subwords: Subwords | None,
    *,
    sparse: bool,
) -> None:
    """The output matrix is zeros. With `sparse`, the stream is a file, and zeros are holes."""
    n_words, dim = matrix.shape
    counts = np.maximum(counts, 1)  # gensim drops a word that never occurred
    header = Header(dim=dim, entries=n_words, words=n_words, tokens=int(counts.sum()))
    if subwords is not None:
        ngrams = subwords.ngrams
        header = header._replace(buckets=ngrams.buckets, min_n=ngrams.min_n, max_n=ngrams.max_n)

    def write_zeros(n_rows: int) -> None:
        if sparse:
            stream.seek(4 * dim * n_rows, os.SEEK_CUR)
        else:
            for span in _spans(n_rows, dim):
                stream.write(bytes(4 * dim * (span.stop - span.start)))

    stream.write(LAYOUT.pack(*header))
    for word, count in zip(words, counts.tolist(), strict=True):
        stream.write(word.encode() + struct.pack("<xqx", count))
    stream.write(_SHAPE.pack(False, n_words + header.buckets, dim))
    for span in _spans(n_words, dim):
        rows = matrix[span] if subwords is None else subwords.own_rows(words[span], matrix[span])
        stream.write(rows.astype("<f4").tobytes())
    written = 0
    if subwords is not None:
        for start, rows in _stretches(subwords):
            write_zeros(start - written)
            stream.write(rows.data)
            written = start + len(rows)
    write_zeros(header.buckets - written)
    stream.write(_SHAPE.pack(False, n_words, dim))
    write_zeros(n_words)
    if sparse:
        stream.truncate()  # seeking alone does not lengthen a file


def check_fasttext_fits(n_words: int, n_buckets: int, dim: int, free_bytes: int) -> None:
    """Zeros count in full, since not every disk keeps holes, and a copy fills them in."""
    if n_words + n_buckets > _MOST_ROWS:
        raise SynvecError(
            f"fastText can hold {_MOST_ROWS:,} words and buckets, and these vectors have "
            f"{n_words + n_buckets:,}. Train with fewer model.buckets, or set format=native."
        )
    if (size := 4 * dim * (2 * n_words + n_buckets)) > free_bytes:
        raise SynvecError(
            f"A .bin holds all {n_buckets:,} buckets, so this one would have {size / 1e6:,.0f} MB "
            f"uncompressed, and the disk has {free_bytes / 1e6:,.0f} MB free. Write to another "
            "disk, train with fewer model.buckets, or set format=native."
        )


def _stretches(subwords: Subwords) -> Iterator[tuple[int, np.ndarray]]:
    """First buckets with the rows from there on, which leave out only the long gaps."""
    dim = subwords.matrix.shape[1]
    for span in _spans(len(subwords.buckets), max(dim, _DISK_BLOCK_BYTES // 4)):  # bounds `rows`
        buckets = subwords.buckets[span].astype(np.int64)
        steps = np.diff(buckets, prepend=buckets[0])
        is_first = 4 * dim * (steps - 1) >= _DISK_BLOCK_BYTES
        places, is_first[0] = np.where(is_first, 1, steps).cumsum(), True
        rows = np.zeros((places[-1] + 1, dim), "<f4")
        rows[places] = subwords.matrix[span]
        stretches = np.split(rows, places[is_first][1:])
        yield from zip(buckets[is_first].tolist(), stretches, strict=True)


def _spans(n_rows: int, dim: int) -> Iterator[slice]:
    step = max(1, _BLOCK_BYTES // (4 * dim))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


class _ModelFile:
    """Reads from front to back, and takes no memory on the word of the header alone."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self.path, self.stream = path, stream
        self.start = self._read(OLDEST_LAYOUT.size)
        self.is_oldest = not self.start.startswith(MAGIC)
        if self.is_oldest:
            self.header = oldest_header(self.start)
        else:
            rest = self._read(LAYOUT.size - OLDEST_LAYOUT.size)
            self.header = Header(*LAYOUT.unpack(self.start + rest))
        self._check_header()
        entries = self._read_dictionary()[: self.header.words]  # any labels come last
        self.words = [word for word, _ in entries]
        self.counts = np.frombuffer(b"".join(count for _, count in entries), "<i8")
        flag, *shape = self._read_shape()
        self._check_kind(flag == 1 or self.header.pruned >= 0)
        self._check_shape(shape, self.header.words + self.header.buckets)
        self._check_room(4 * self.header.dim * (2 * self.header.words + self.header.buckets))

    def word_rows(self, encoding: str, lenient: bool) -> RowBuffer:
        rows = RowBuffer(self.path, self.header.dim, encoding, lenient, is_binary=True)
        for number, word in enumerate(self.words, start=1):
            rows.add_word(word, f"row {number}")
        return rows

    def blocks(self, n_rows: int) -> Iterator[np.ndarray]:
        dim = self.header.dim
        for span in _spans(n_rows, dim):
            values = self._read(4 * dim * (span.stop - span.start))
            yield np.frombuffer(values, "<f4").reshape(-1, dim)

    def read_subwords(self) -> Subwords | None:
        in_use, values = [], bytearray()
        for block in self.blocks(self.header.buckets):
            if not np.isfinite(block).all():
                raise SynvecError(f"{self.path} has n-grams whose vectors are not finite.")
            in_use.append(block.any(axis=1))
            values += block[in_use[-1]].tobytes()
        ngrams = NGrams.of_fasttext(self.header.min_n, self.header.max_n, self.header.buckets)
        if ngrams is None:
            return None
        buckets = np.flatnonzero(np.concatenate(in_use))
        matrix = np.frombuffer(values, "<f4").reshape(-1, self.header.dim)
        return Subwords(ngrams, buckets, matrix, as_spelt=True)

    def output_blocks(self) -> Iterator[np.ndarray]:
        _, *shape = self._read_shape()
        self._check_shape(shape, self.header.words)
        yield from self.blocks(self.header.words)

    def _read_shape(self) -> tuple[int, ...]:
        if self.is_oldest:
            return 0, *_OLDEST_SHAPE.unpack(self._read(_OLDEST_SHAPE.size))
        return _SHAPE.unpack(self._read(_SHAPE.size))

    def _read_dictionary(self) -> list[tuple[bytes, bytes]]:
        entries: list[tuple[bytes, bytes]] = []
        rest = b""
        while (missing := self.header.entries - len(entries)) > 0:
            # Never more than the dictionary must still hold, since the matrix follows at once.
            rest += self._read(min(_SHORTEST_ENTRY * (missing - 1) + 1, _BLOCK_BYTES))
            end = 0
            while entry := _ENTRY.match(rest, end):
                entries.append((entry[1], entry[2]))
                end = entry.end()
            rest = rest[end:]
            if len(rest) > MAX_WORD_BYTES + _SHORTEST_ENTRY:
                raise self._damaged(f"word {len(entries) + 1} has no end")
        return entries

    def _check_header(self) -> None:
        header = self.header
        if header.version > VERSION:
            raise SynvecError(
                f"{self.path} is a fastText model of version {header.version}, and versions up "
                f"to {VERSION} can be read. Give the .vec file that comes with it."
            )
        if not header.is_possible:
            raise self._damaged("the sizes in its header are impossible")
        self._check_room(_SHORTEST_ENTRY * header.entries)

    def _check_kind(self, is_quantised: bool) -> None:
        if is_quantised:
            raise SynvecError(
                f"{self.path} is a quantised fastText model (.ftz), which holds no exact vectors. "
                "Give a skipgram or cbow .bin model, or a .vec file."
            )
        if self.header.model == SUPERVISED:
            raise SynvecError(
                f"{self.path} is a supervised fastText model, a classifier. Give a skipgram or "
                "cbow .bin model, or the .vec file that comes with this one."
            )

    def _check_shape(self, shape: list[int], n_rows: int) -> None:
        if shape != [n_rows, self.header.dim]:
            claimed, found = f"{n_rows:,} x {self.header.dim:,}", f"{shape[0]:,} x {shape[1]:,}"
            raise self._damaged(f"its header claims a matrix of size {claimed}, not {found}")

    def _check_room(self, n_bytes: int) -> None:
        """An archive's size says nothing, so there the end of its content has to tell."""
        with self.path.open("rb") as file:
            is_plain = file.read(len(self.start)) == self.start
        if is_plain and n_bytes > (size := self.path.stat().st_size):
            raise self._damaged(f"its header claims over {n_bytes:,} bytes; its size is {size:,}")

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
