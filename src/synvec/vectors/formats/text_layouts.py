"""How a text file of vectors begins: with word2vec's header, a table's heading, or a row."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from pathlib import Path

from synvec.disk.text import read_lines
from synvec.errors import SynvecError
from synvec.vectors.formats.row_buffer import MAX_DIM, MAX_WORD_BYTES, RowBuffer
from synvec.vectors.formats.word2vec_text import Line, is_number, read_text, usual_dim

HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*(?:\n|\Z)")

_MAX_LINE = MAX_WORD_BYTES + 32 * MAX_DIM
_SAMPLE_LINES = 20
_QUOTED = re.compile('"(.*)"')


def read_text_file(path: Path, encoding: str | None, lenient: bool) -> RowBuffer:
    lines = _lines(path, encoding)
    first = list(islice(lines, _SAMPLE_LINES))
    if len(first) > 1 and _numbers_the_columns(first[0][1], first[1][1]):
        return _read_table(path, first, lines, lenient)
    if first and (header := HEADER.fullmatch(first[0][1])):
        rows = RowBuffer(path, int(header[2]), "utf-8", lenient)
        read_text(chain(first[1:], lines), rows)
        # GloVe's -write-header counts the words before it adds one for unknown words.
        is_gloves = rows.words[int(header[1]) :] == ["<unk>"]
        rows.check_count(int(header[1]) + is_gloves)
        return rows
    dim = usual_dim(first) if first else 1
    if dim == 0:
        raise SynvecError(
            f"{path} is not a file of word vectors: its lines do not end in numbers. Give a "
            "word2vec, GloVe or fastText .vec file, with spaces or tabs between the fields."
        )
    rows = RowBuffer(path, dim, "utf-8", lenient)
    read_text(chain(first, lines), rows)
    _check_has_words(rows)
    return rows


def _numbers_the_columns(line: bytes, next_line: bytes) -> bool:
    """Whether it is the heading `0 1 2 ...` of pandas, and not a word with such a vector."""
    fields = line.split()
    numbers = [float(field) for field in takewhile(is_number, reversed(fields))][::-1]
    if not numbers or numbers != list(range(len(numbers))):
        return False
    if len(fields) == len(numbers):
        return line[:1].isspace()
    is_unlike_a_row = b"." not in line and b"." in next_line
    return is_unlike_a_row and (len(numbers) > 2 or fields[0] == b"word")


def _read_table(path: Path, first: list[Line], lines: Iterator[Line], lenient: bool) -> RowBuffer:
    """What `DataFrame.to_csv` writes with tabs or spaces."""
    heading = first[0][1]
    dim = int(float(heading.split()[-1])) + 1
    if len(heading.split()) + heading[:1].isspace() > dim + 1:
        raise SynvecError(
            f"{path} is a table with several columns before its numbers. Save it with the words "
            "alone there, such as by index=False in pandas."
        )
    rows = RowBuffer(path, dim, "utf-8", lenient, notes=["The first line numbers the columns."])
    read_text(chain(first[1:], lines), rows)
    for row, word in enumerate(rows.words):
        if quoted := _QUOTED.fullmatch(word):
            rows.words[row] = quoted[1].replace('""', '"')
    return rows


def _check_has_words(rows: RowBuffer) -> None:
    if all(is_number(word.encode()) for word in rows.words) and "." in "".join(rows.words):
        raise SynvecError(
            f"{rows.path} has numbers but no words, like the tensors.tsv of the Embedding "
            "Projector. Put each word before its row, as `paste metadata.tsv tensors.tsv` does. "
            f"If the first numbers are the words, add the header `{len(rows.words)} {rows.dim}`."
        )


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
