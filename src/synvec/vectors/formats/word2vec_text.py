"""Text files of word2vec, fastText and GloVe: on each line a word, then its numbers."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from statistics import mode
from typing import IO

import numpy as np

from synvec.errors import SynvecError
from synvec.vectors.formats.row_buffer import RowBuffer

Line = tuple[int, bytes]  # its number in the file, and its text without the line end

_BLOCK_BYTES = 1 << 22


def is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return b"_" not in field


def count_values(line: bytes) -> int:
    """How many numbers end the line. The first field is a word even if it is a number."""
    return sum(1 for _ in takewhile(is_number, reversed(line.split()[1:])))


def usual_dim(lines: Iterable[Line]) -> int:
    return mode(count_values(line) for _, line in lines)


def read_text(lines: Iterable[Line], rows: RowBuffer) -> None:
    for block in _blocks(lines):
        numbers = [_take_word(line, rows, f"line {number}") for number, line in block]
        try:
            rows.values += _parse(numbers, rows.dim).data
        except ValueError as error:
            raise _bad_number(block, rows) from error


def write_text(stream: IO[bytes], words: list[str], matrix: np.ndarray) -> None:
    layout = "%s" + " %#.9g" * matrix.shape[1] + "\n"  # nine digits give back the same float32
    for word, vector in zip(words, matrix, strict=True):
        stream.write((layout % (word, *vector.tolist())).encode())


def _blocks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    block: list[Line] = []
    size = 0
    for line in lines:
        block.append(line)
        size += len(line[1])
        if size >= _BLOCK_BYTES or len(block) >= 1024:
            yield block
            block, size = [], 0
    if block:
        yield block


def _take_word(line: bytes, rows: RowBuffer, place: str) -> bytes:
    """Add the line's word to `rows`, and give the rest: its last `dim` fields."""
    fields = line.rsplit(None, rows.dim)
    if len(fields) + line[:1].isspace() <= rows.dim:
        fault = f"expected a word and {rows.dim} numbers, found only {len(fields)} fields"
        raise rows.error(place, fault)
    word = fields[0] if len(fields) > rows.dim else line[:1]
    rows.add_word(_checked_word(word, line, rows, place), place)
    return line[len(word) :]


def _parse(lines: list[bytes], dim: int) -> np.ndarray:
    return np.loadtxt(lines, "<f4", comments=None, encoding="ascii").reshape(len(lines), dim)


def _bad_number(block: list[Line], rows: RowBuffer) -> SynvecError:
    values = ((number, value) for number, line in block for value in line.split()[-rows.dim :])
    number, value = next((number, value) for number, value in values if not is_number(value))
    return rows.error(f"line {number}", f"{value[:40].decode(errors='replace')!r} is not a number")


def _checked_word(word: bytes, line: bytes, rows: RowBuffer, place: str) -> bytes:
    """Allow spaces, as in `new york` or `route 66`, but not one number too many."""
    *others, last = word.split() or [b""]
    if others and is_number(last):
        values_have_points = b"." in line[len(word) :]
        if not (last.isdigit() and values_have_points):
            raise rows.error(place, f"expected a word and {rows.dim} numbers, found more numbers")
    return word.strip() or word[:1]  # some tools have a vector for the space itself
