"""word2vec's text and binary files. GloVe's text and fastText's `.vec` are word2vec text too.

A file begins with a header of two integers, its rows and its dimension. In text, that is optional.
Each row is a word, a space, and the values as decimal numbers or as the bytes of float32.
"""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from pathlib import Path
from statistics import mode
from typing import IO

import numpy as np

from synvec.disk.text import open_binary, read_lines
from synvec.errors import SynvecError
from synvec.vectors.formats.contents import Contents, RowCollector, read_until, unknown_format

Line = tuple[int, bytes]  # its number in the file, and its text without the line end

_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*(?:\n|\Z)")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 20
_LINES_AT_ONCE = 256


def read_word2vec(path: Path, encoding: str | None, lenient: bool) -> Contents:
    """Read a text or binary file. Its content tells which it is."""
    with open_binary(path) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    header = _HEADER.match(sample)
    if header and _is_binary(sample[header.end() :], int(header[2])):
        return _read_binary(header, RowCollector(path, int(header[2]), encoding, lenient))
    if b"\0" in sample and encoding is None and not sample.startswith(_BYTE_ORDER_MARKS):
        raise unknown_format(path)
    return _read_text(path, encoding, lenient)


def write_text(stream: IO[bytes], words: list[str], matrix: np.ndarray) -> None:
    layout = "%s" + " %#.9g" * matrix.shape[1] + "\n"  # nine digits give back the same float32
    for word, vector in zip(words, matrix, strict=True):
        stream.write((layout % (word, *vector.tolist())).encode())


def write_binary(stream: IO[bytes], words: list[str], matrix: np.ndarray) -> None:
    for word, vector in zip(words, matrix, strict=True):
        stream.write(b"%b %b\n" % (word.encode(), vector.astype("<f4").tobytes()))


def _is_binary(body: bytes, dim: int) -> bool:
    """Tell whether the bytes after the header hold float32 values, and not text."""
    # A few values may be valid text by chance, but no number is written outside ASCII.
    binary_row = re.compile(rb"(?ms)^[^ \n]+ (.{%d})\n" % min(4 * dim, len(body)))
    has_only_binary_rows = not binary_row.sub(b"", body)
    if has_only_binary_rows and not b"".join(binary_row.findall(body)).isascii():
        return True
    first_line = body.lstrip().partition(b"\n")[0]
    if _count_values(first_line) >= dim and b"\0" not in body:
        return False
    values = body.partition(b" ")[2]
    return bool(_CONTROL_BYTE.search(values)) or "\ufffd" in values.decode(errors="replace")


def _read_binary(header: re.Match[bytes], rows: RowCollector) -> Contents:
    with open_binary(rows.path) as stream:
        stream.read(header.end())
        while True:
            word = read_until(stream, b" ").lstrip(b"\n")  # the C tool ends a row with a newline
            values = stream.read(4 * rows.dim)
            place = f"row {len(rows.words) + 1}"
            if len(values) < 4 * rows.dim:
                break
            rows.add_word(word, place, may_be_cut=True)
            rows.values += values
    if (word + values).strip():
        raise SynvecError(
            f"{rows.path} ends in the middle of {place}. It is cut short, or its header gives the "
            "wrong dimension, or its values are not float32. Copy it again, or save it as text."
        )
    _check_row_count(rows, int(header[1]))
    return rows.finish(keep_zeros=False)


def _read_text(path: Path, encoding: str | None, lenient: bool) -> Contents:
    lines = _read_filled_lines(path, encoding)
    first_lines = list(islice(lines, _SAMPLE_LINES))
    sample = [line for _, line in first_lines]
    if not sample:
        raise SynvecError(f"{path} is empty. Give a file of word vectors.")
    if not _is_number(sample[0].split()[-1]):
        raise unknown_format(path)
    is_table = len(sample) > 1 and _is_table_heading(sample[0], sample[1])
    header = None if is_table else _HEADER.fullmatch(sample[0])
    if is_table:
        dim = int(float(sample[0].split()[-1])) + 1
    elif header:
        dim = int(header[2])
    else:
        dim = mode(map(_count_values, sample))
    if is_table or header:
        del first_lines[0]

    rows = RowCollector(path, dim, "utf-8", lenient)
    lines = chain(first_lines, lines)
    while block := list(islice(lines, _LINES_AT_ONCE)):
        _add_lines(block, rows)

    if is_table:
        _finish_table(sample[0], rows)
    elif header:
        claimed = int(header[1])
        if rows.words[claimed:] != ["<unk>"]:  # GloVe adds this word after it counts the others
            _check_row_count(rows, claimed)
    elif all(_is_number(word.encode()) for word in rows.words) and "." in "".join(rows.words):
        raise unknown_format(path)  # a matrix without words
    return rows.finish(keep_zeros=False)


def _read_filled_lines(path: Path, encoding: str | None) -> Iterator[Line]:
    """Yield the lines that are not blank, in UTF-8. Invalid bytes are judged later, by word."""
    for number, line in enumerate(read_lines(path, encoding, errors="surrogateescape"), start=1):
        if content := line.encode("utf-8", "surrogateescape").rstrip():
            yield number, content


def _add_lines(block: list[Line], rows: RowCollector) -> None:
    values = [_add_word(line, f"line {number}", rows) for number, line in block]
    try:
        matrix = np.loadtxt(values, "<f4", comments=None, encoding="ascii")
        rows.values += matrix.reshape(len(block), rows.dim).data
    except ValueError as error:
        fields = ((number, field) for number, line in block for field in line.split()[-rows.dim :])
        number, field = next((number, field) for number, field in fields if not _is_number(field))
        fault = f"{field[:40].decode(errors='replace')!r} is not a number"
        raise rows.bad_row(f"line {number}", fault) from error


def _add_word(line: bytes, place: str, rows: RowCollector) -> bytes:
    """Add the line's word to `rows`, and return the rest of the line: its last `dim` fields."""
    fields = line.rsplit(None, rows.dim)
    if len(fields) > rows.dim:
        word = fields[0]
    elif len(fields) == rows.dim and line[:1].isspace():
        word = line[:1]  # some tools have a vector for the space itself
    else:
        fault = f"expected a word and {rows.dim} numbers, found only {len(fields)} fields"
        raise rows.bad_row(place, fault)
    values = line[len(word) :]
    # A word may have spaces. If it ends in a number, only one like `route 66` is not a value.
    if _count_values(word) and not (word.split()[-1].isdigit() and b"." in values):
        raise rows.bad_row(place, f"expected a word and {rows.dim} numbers, found more numbers")
    rows.add_word(word.strip() or word, place)
    return values


def _is_table_heading(line: bytes, next_line: bytes) -> bool:
    """Tell whether the line is the heading `0 1 2 ...` of pandas, and not a row of such values."""
    fields = line.split()
    n_columns = _count_values(b"word " + line)
    if list(map(float, fields[-n_columns:])) != list(range(n_columns)):
        return False
    if len(fields) == n_columns:
        return line[:1].isspace()
    is_unlike_a_row = b"." not in line and b"." in next_line
    if fields[0] == b"word":
        return is_unlike_a_row or n_columns > 2
    return is_unlike_a_row and n_columns > 2


def _finish_table(heading: bytes, rows: RowCollector) -> None:
    """Check that one column holds the words, and remove the quotes that pandas puts on some."""
    word_columns = len(heading.split()) + heading[:1].isspace() - rows.dim
    if word_columns > 1:
        raise unknown_format(rows.path)
    rows.notes.append("The first line numbers the columns.")
    for row, word in enumerate(rows.words):
        if quoted := re.fullmatch('"(.*)"', word):
            rows.words[row] = quoted[1].replace('""', '"')


def _check_row_count(rows: RowCollector, claimed: int) -> None:
    if len(rows.words) != claimed:
        raise SynvecError(
            f"The header of {rows.path} claims {claimed:,} rows, but the file has "
            f"{len(rows.words):,}. If it was cut short, copy it again; if it was edited, "
            "correct the first number of the header."
        )


def _count_values(line: bytes) -> int:
    """Count the numbers at the end of a line. The first field is a word even if it is a number."""
    return len(list(takewhile(_is_number, reversed(line.split()[1:]))))


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return b"_" not in field  # Python reads 1_0 as a number, and NumPy does not
