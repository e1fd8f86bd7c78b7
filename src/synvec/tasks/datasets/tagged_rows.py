"""Tagged sentences from a table of one token a row, with a blank row after each sentence."""

from itertools import pairwise
from pathlib import Path

from synvec.errors import SynvecError
from synvec.tasks.datasets.table import (
    HEADING_ROWS,
    TableRow,
    choose_delimiter,
    no_data,
    skipped_heading,
    split_rows,
    usual_width,
)
from synvec.tasks.datasets.treebanks import Sentence

_WORD_NAMES = {"word", "words", "token", "tokens", "form"}
_TAG_NAMES = {"tag", "tags", "label", "labels", "pos", "upos", "xpos", "ner", "chunk", "entity"}


def read_columns(
    path: Path, lines: list[str], column: str | int | None
) -> tuple[list[Sentence], list[str]]:
    """The tag is in `column`, else where a header says, else last. `#` starts no comment."""
    rows = split_rows(lines, choose_delimiter(lines, lambda rows: usual_width(_wide(rows))[1]))
    rows = [row for row in rows if row.filled[0] != "-DOCSTART-"]
    if not _wide(rows):
        raise no_data(path, rows, "Write a word and its tag on each row.")
    start, header = _heading(rows)
    body = rows[start:]
    if not body:
        raise SynvecError(f"{path} holds a header and no tagged words. Add some rows.")
    named = max((i + 1 for i, name in enumerate(header) if name in _TAG_NAMES), default=None)
    word, tag = _word_column(body, header), _tag_column(path, body, column or named)
    _check_rows(path, body, word, tag, len(header))
    numbered = next((i for i, name in enumerate(header) if name.startswith("sent")), None)
    sentences = [
        Sentence([row.cells[word] for row in block], [row.cells[tag] for row in block])
        for block in _blocks(body, numbered)
    ]
    return sentences, skipped_heading(path, rows[:start])


def _wide(rows: list[TableRow]) -> list[TableRow]:
    return [row for row in rows if len(row.filled) > 1]


def _end(row: TableRow) -> int:
    """The index of the last filled cell."""
    return max(index for index, cell in enumerate(row.cells) if cell)


def _heading(rows: list[TableRow]) -> tuple[int, list[str]]:
    """The index of the first token's row, and the header's names if there are any."""
    for index, row in enumerate(rows[:HEADING_ROWS]):
        names = [cell.lower() for cell in row.cells]
        if _WORD_NAMES & set(names) and _TAG_NAMES & set(names) and not _is_token(row, rows):
            return index + 1, names
    width, _ = usual_width(_wide(rows))
    return next(index for index, row in enumerate(rows) if len(row.filled) >= width), []


def _is_token(row: TableRow, rows: list[TableRow]) -> bool:
    """`word POS` looks like a header, unless POS is the tag of other rows too."""
    return sum(other.cells[-1] == row.cells[-1] != "" for other in rows) > 1


def _word_column(rows: list[TableRow], header: list[str]) -> int:
    named = (index for index, name in enumerate(header) if name in _WORD_NAMES)
    filled = (i for i, cell in enumerate(rows[0].cells) if cell)
    unnumbered = (i for i in filled if not all("".join(r.cells[i : i + 1]).isdigit() for r in rows))
    return next(named, next(unnumbered, 0))


def _tag_column(path: Path, rows: list[TableRow], column: str | int | None) -> int:
    if isinstance(column, str):
        raise SynvecError(
            f"{path} is not CoNLL-U, so it has no {column} column. Set the task's `column` to "
            "the tag's column, counted from 1, or to null for the last."
        )
    width, _ = usual_width(_wide(rows))
    return column - 1 if column else next((_end(r) for r in rows if len(r.filled) == width), 1)


def _check_rows(path: Path, rows: list[TableRow], word: int, tag: int, named: int) -> None:
    """Without a header that names `named` columns, every row must end in the same one."""
    width = named or _tag_column(path, rows, None) + 1
    for row in rows:
        fits = _end(row) < width if named else _end(row) == width - 1
        if not (
            fits
            and word != tag
            and max(word, tag) <= _end(row)
            and row.cells[word]
            and row.cells[tag]
        ):
            cause = f"expected {width} columns, a word in {word + 1} and its tag in {tag + 1}."
            raise row.error(path, f"{cause} Mend the row or delete it.")


def _blocks(rows: list[TableRow], numbered: int | None) -> list[list[TableRow]]:
    """A skipped line starts a sentence, and so does a new value in the column of sentence ids."""
    blocks = [rows[:1]]
    for previous, row in pairwise(rows):
        same = numbered is None or row.cells[numbered] in ("", previous.cells[numbered])
        if row.line > previous.line + 1 or not same:
            blocks.append([])
        blocks[-1].append(row)
    return blocks
