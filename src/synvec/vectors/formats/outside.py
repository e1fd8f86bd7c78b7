"""Vector files made elsewhere, told apart by their content. Nothing is ever unpickled."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from synvec.errors import SynvecError
from synvec.text import check_encoding, open_binary, read_lines
from synvec.vectors.formats import fasttext
from synvec.vectors.formats.row_buffer import MAX_DIM, MAX_WORD_BYTES, Contents, RowBuffer
from synvec.vectors.formats.word2vec_binary import read_binary
from synvec.vectors.formats.word2vec_text import Line, count_values, read_text, usual_dim

_MAX_LINE = MAX_WORD_BYTES + 32 * MAX_DIM
_SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 20
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*(?:\n|\Z)")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FOREIGN_FILES = {
    rb"\x80[\x02-\x05]": (
        "a Python pickle, and loading one can run code. If you trust it, open it with the tool "
        "that made it; for gensim, use WordVectors.from_gensim or save_word2vec_format"
    ),
    rb"PK\x03\x04": "a zip archive. Unpack it, and give one of its files",
    rb"(?s).{257}ustar[\x00 ][0 ][0\x00]": "a tar archive. Unpack it, and give one of its files",
    rb"\x93NUMPY": "a NumPy array, which has no words. Give the folder that holds it",
}


def read_outside(path: Path, encoding: str | None, lenient: bool) -> Contents:
    check_encoding("encoding", encoding)
    with open_binary(path) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    if sample.startswith(fasttext.MAGIC):
        return fasttext.read_fasttext(path, encoding or "utf-8", lenient)
    _refuse_foreign_file(path, sample)
    header = _HEADER.match(sample)
    if header and _is_binary(sample[header.end() :], int(header[2])):
        return _read_binary_file(path, header, encoding or "utf-8", lenient).finish()
    return _read_text_file(path, _lines(path, encoding), lenient).finish()


def _refuse_foreign_file(path: Path, sample: bytes) -> None:
    for signature, description in _FOREIGN_FILES.items():
        if re.match(signature, sample):
            raise SynvecError(f"{path} is {description}.")


def _is_binary(body: bytes, dim: int) -> bool:
    first_line = body.lstrip().partition(b"\n")[0]
    if count_values(first_line) >= dim and b"\x00" not in body:
        return False
    values = body.partition(b" ")[2]
    return bool(_CONTROL_BYTE.search(values)) or "\ufffd" in values.decode(errors="replace")


def _read_binary_file(
    path: Path, header: re.Match[bytes], encoding: str, lenient: bool
) -> RowBuffer:
    rows = RowBuffer(path, int(header[2]), encoding, lenient)
    with open_binary(path) as stream:
        stream.read(header.end())
        read_binary(stream, rows)
    _check_count(rows, int(header[1]))
    return rows


def _read_text_file(path: Path, lines: Iterator[Line], lenient: bool) -> RowBuffer:
    first = list(islice(lines, _SAMPLE_LINES))
    header = _HEADER.fullmatch(first[0][1]) if first else None
    dim = int(header[2]) if header else usual_dim(first) if first else 1
    if not header and dim == 0:
        raise SynvecError(
            f"{path} is not a file of word vectors: its lines do not end in numbers. Give a "
            "word2vec, GloVe or fastText .vec file, with spaces or tabs between the fields."
        )
    rows = RowBuffer(path, dim, "utf-8", lenient)
    read_text(chain(first[1:] if header else first, lines), rows)
    if header:
        _check_count(rows, int(header[1]))
    return rows


def _lines(path: Path, encoding: str | None) -> Iterator[Line]:
    """The lines that are not blank, in UTF-8; invalid bytes pass, to be judged word by word."""
    for number, line in enumerate(read_lines(path, encoding, errors="surrogateescape"), start=1):
        if len(line) > _MAX_LINE:
            raise SynvecError(
                f"{path}, line {number} is too long for a vector of at most {MAX_DIM:,} "
                "dimensions. Check that it is a file of word vectors."
            )
        if content := line.encode("utf-8", "surrogateescape").rstrip():
            yield number, content


def _check_count(rows: RowBuffer, claimed: int) -> None:
    if len(rows.words) != claimed:
        raise SynvecError(
            f"The header of {rows.path} claims {claimed:,} rows, but the file has "
            f"{len(rows.words):,}. If it was cut short, copy it again; if it was edited, "
            "correct the first number of the header."
        )
