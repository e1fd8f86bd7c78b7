"""Reading tagged sentences from a table with one token a row and a blank row after a sentence."""

import re
from itertools import dropwhile, pairwise
from pathlib import Path

from synvec.disk.table_reader import Row, without_comments
from synvec.errors import SynvecError
from synvec.tasks.datasets.columns import (
    Column,
    find_column,
    matching,
    skip_titles,
    table_width,
    typical_row,
    word_table,
)
from synvec.tasks.datasets.treebanks import Sentence

_WORD = "words?|tokens?|form"
_TAG = "((ner|pos|chunk) )?(tags?|labels?)|[ux]?pos|ner|chunk|entity"
_CONLL_METADATA = re.compile(r'# .+ = |"?-DOCSTART-')
_REMEDY = "Write a word and its tag on each row."


def read_tagged_rows(
    path: Path, lines: list[str], column: Column, key: str
) -> tuple[list[Sentence], list[str]]:
    """Return the sentences, and notes on how they were read. `column` is that of the tags."""

    def is_header(row: Row) -> object:
        """Take `word POS` for a header, unless POS is the tag of other rows too."""
        has_names = matching(row, _WORD) and (matching(row, _TAG) or row.named(column))
        return has_names and sum(line.endswith(row.filled[-1]) for line in set(lines)) < 2

    def is_comment(row: Row) -> bool:
        """Take a row that starts with `#` for a comment, unless it looks like a tagged token."""
        first = row.filled[0]
        last = row.filled[-1]
        if not first.startswith("#") or last in known_tags:
            return False
        is_prose = first.split()[0] == "#" and (last != last.upper() or last.isdigit())
        return is_prose or len(row.filled) != len(typical.filled)

    lines = ["" if _CONLL_METADATA.match(line) else line for line in lines]
    table = word_table(path, lines, is_header, key)
    if table.format != "text":
        raise SynvecError(f"{path} is JSON Lines, which tagging does not read. {_REMEDY}")
    rows = list(table.rows())
    typical = typical_row(table, rows, _REMEDY)
    known_tags = {row.filled[-1] for row in without_comments(rows)}
    id_columns = matching(table.header, "sent(?!iment).*")
    blocks = _sentence_blocks(rows, id_columns)
    rows = [row for block in blocks for row in dropwhile(is_comment, block)]
    rows, notes = skip_titles(table, rows, lambda row: len(row.filled) < len(typical.filled))

    width = table_width(table, typical)
    last_tag = matching(table.header, _TAG)[-1:] or [width - 1]
    tag = find_column(table, "column", column, [], last_tag)
    columns = table.header.data_columns() or typical.data_columns()
    unnumbered = [i for i in columns if i != tag and not all(row.at(i).isdigit() for row in rows)]
    word = [*matching(table.header, _WORD), *unnumbered, 0][0]
    for row in rows:
        fits = not any(row.cells[width:]) and (table.header.cells or row.at(width - 1))
        if not (fits and word != tag and row.at(word) and row.at(tag)):
            raise table.error(
                row,
                f"expected {width} columns, a word in {word + 1} and its tag in {tag + 1}. Mend "
                "the row or delete it.",
            )
    is_assumed = column is None and not table.header.cells
    if is_assumed and len({row.at(tag) for row in rows}) > len({row.at(word) for row in rows}):
        raise SynvecError(
            f"{path}: column {tag + 1} has more different tags than column {word + 1} has words. "
            f"Set {key}.column to the number of the column that holds the tags."
        )
    if width > 2:
        notes.append(f"Words are from column {word + 1} and tags from column {tag + 1}.")
    sentences = [
        Sentence([row.at(word) for row in block], [row.at(tag) for row in block])
        for block in _sentence_blocks(rows, id_columns)
    ]
    return sentences, notes


def _sentence_blocks(rows: list[Row], id_columns: list[int]) -> list[list[Row]]:
    """Split the rows at each blank line, and at each new value in a column of sentence ids."""
    blocks = [rows[:1]]
    for previous, row in pairwise(rows):
        has_new_id = any(row.at(i) not in ("", previous.at(i)) for i in id_columns[:1])
        if has_new_id or row.line > previous.line + 1:
            blocks.append([])
        blocks[-1].append(row)
    return blocks
