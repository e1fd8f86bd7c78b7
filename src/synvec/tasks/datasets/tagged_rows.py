"""Tagged sentences from a table of one token a row, with a blank row after each sentence."""

import re
from itertools import pairwise
from pathlib import Path

from synvec.errors import SynvecError
from synvec.tasks.datasets import table
from synvec.tasks.datasets.table import Column, TableRow, find_column
from synvec.tasks.datasets.treebanks import Sentence

_WORDS = "words?|tokens?|form"
_TAGS = "((ner|pos|chunk) )?(tags?|labels?)|[ux]?pos|ner|chunk|entity"
_is_metadata = re.compile(r"# .+ = ").match  # as in CoNLL-U: `# sent_id = 24`


def read_columns(
    path: Path, lines: list[str], column: Column, key: str
) -> tuple[list[Sentence], list[str]]:
    """The tag is in `column`, else in the last that a header names as one, else last."""
    lines = ["" if _is_metadata(line) else line for line in lines]
    delimiter = table.choose_delimiter(lines, lambda rows: table.usual_width(_wide(rows))[1])
    if delimiter == table.JSON_LINES or not _wide(rows := table.split_rows(lines, delimiter)):
        raise table.no_data(path, table.split_rows(lines, "\t"), "Write a word and its tag a row.")
    rows = _without_comments([row for row in rows if row.filled[0] != "-DOCSTART-"])
    start, header = _heading(rows, column)
    if not _wide(body := rows[start:]):
        raise SynvecError(f"{path} holds a header and no tagged words. Add some rows.")
    width = table.usual_width(_wide(body))[0]
    last = _end(next(row for row in body if len(row.filled) == width))
    filled = (index for index, cell in enumerate(body[0].cells) if cell)
    unnumbered = (i for i in filled if not all(row.at(i).isdigit() for row in body))
    word = next(iter(header.named(_WORDS)), next(unnumbered, 0))
    tag = find_column(path, header, f"{key}.column", column, header.named(_TAGS)[-1:], [last])
    for row in body:
        fits = _end(row) < len(header.cells) if header.cells else _end(row) == last
        if not (fits and word != tag and row.at(word) and row.at(tag)):
            cause = f"{len(header.cells) or last + 1} columns, a word in {word + 1} and its tag in"
            raise row.error(path, f"expected {cause} {tag + 1}. Mend the row or delete it.")
    blocks = _blocks(body, header.named("sent.*"))
    sentences = [Sentence([r.at(word) for r in b], [r.at(tag) for r in b]) for b in blocks]
    return sentences, table.skipped_heading(path, rows[:start])


def _wide(rows: list[TableRow]) -> list[TableRow]:
    return [row for row in rows if len(row.filled) > 1]


def _end(row: TableRow) -> int:
    """The index of the last filled cell."""
    return max(index for index, cell in enumerate(row.cells) if cell)


def _without_comments(rows: list[TableRow]) -> list[TableRow]:
    """Above a sentence, a row that starts with `#` is a token only if it looks like the others."""
    plain = _wide([row for row in rows if row.filled[0][0] != "#"]) or rows
    width, tags = table.usual_width(plain)[0], {row.filled[-1] for row in plain}
    kept: list[TableRow] = []
    for row in rows:
        first, tag = row.filled[0], row.filled[-1]
        is_remark = first.split()[0] == "#" and (tag != tag.upper() or tag.isdigit())
        is_token = tag in tags or (len(row.filled) == width and not is_remark)
        is_inside = bool(kept) and kept[-1].line == row.line - 1
        if first[0] != "#" or is_inside or is_token:
            kept.append(row)
    return kept


def _heading(rows: list[TableRow], column: Column) -> tuple[int, TableRow]:
    """The index of the first token's row, and the header if there is one."""
    for index, row in enumerate(rows[: table.HEADING_ROWS]):
        # `word POS` looks like a header, unless POS is the tag of other rows too.
        is_named = row.named(_WORDS) and (row.named(_TAGS) or column in row.cells)
        if is_named and sum(other.cells[-1] == row.cells[-1] != "" for other in rows) < 2:
            return index + 1, row
    width, _ = table.usual_width(_wide(rows))
    return next((i for i, row in enumerate(rows) if len(row.filled) >= width), 0), table.NO_HEADER


def _blocks(rows: list[TableRow], ids: list[int]) -> list[list[TableRow]]:
    """A skipped line starts a sentence, and so does a new value in the column of sentence ids."""
    blocks = [rows[:1]]
    for previous, row in pairwise(rows):
        same = not ids or row.at(ids[0]) in ("", previous.at(ids[0]))
        if row.line > previous.line + 1 or not same:
            blocks.append([])
        blocks[-1].append(row)
    return blocks
