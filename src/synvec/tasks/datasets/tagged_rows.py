"""Tagged sentences from a table of one token a row, with a blank row after each sentence."""

import re
from itertools import pairwise
from pathlib import Path

from synvec.disk.table import Column, Row
from synvec.tasks.datasets.table import first_width, no_data, read_words, skipped_heading
from synvec.tasks.datasets.treebanks import Sentence

_WORDS = "words?|tokens?|form"
_TAGS = "((ner|pos|chunk) )?(tags?|labels?)|[ux]?pos|ner|chunk|entity"
_is_metadata = re.compile(r'# .+ = |"?-DOCSTART-').match  # as in CoNLL: `# sent_id = 24`


def read_columns(
    path: Path, lines: list[str], column: Column, key: str
) -> tuple[list[Sentence], list[str]]:
    """The tag is in `column`, else in the last that a header names as one, else last."""
    lines = ["" if _is_metadata(line) else line for line in lines]

    def is_header(row: Row) -> object:
        """`word POS` looks like a header, unless POS is the tag of other rows too."""
        is_named = row.named(_WORDS) and (row.named(_TAGS) or row.called(column))
        return is_named and sum(line.endswith(row.filled[-1]) for line in set(lines)) < 2

    table, rows = read_words(path, lines, is_header)
    if table.format != "text" or not _wide(rows):
        raise no_data(table, rows, "Write a word and its tag a row.")
    rows = _without_comments(rows)
    header, width = table.header, first_width(_wide(rows) or rows)
    start = 0 if header.cells else next(i for i, r in enumerate(rows) if len(r.filled) >= width)
    body = rows[start:]
    end = len(header.cells) or next(row.end for row in body if len(row.filled) == width)
    unnumbered = (i for i in table.columns(body[0]) if not all(r.at(i).isdigit() for r in body))
    word = next(iter(header.named(_WORDS)), next(unnumbered, 0))
    tag = table.column(f"{key}.column", column, header.named(_TAGS)[-1:], [end - 1])
    for row in body:
        fits = row.end <= end if header.cells else row.end == end
        if not (fits and word != tag and row.at(word) and row.at(tag)):
            cause = f"{end} columns, a word in {word + 1} and its tag in {tag + 1}"
            raise table.error(row, f"expected {cause}. Mend the row or delete it.")
    blocks = _blocks(body, header.named("sent.*"))
    sentences = [Sentence([r.at(word) for r in b], [r.at(tag) for r in b]) for b in blocks]
    return sentences, skipped_heading(table, rows[:start])


def _wide(rows: list[Row]) -> list[Row]:
    return [row for row in rows if len(row.filled) > 1]


def _without_comments(rows: list[Row]) -> list[Row]:
    """Above a sentence, a row that starts with `#` is a token only if it looks like the others."""
    plain = _wide([row for row in rows if row.filled[0][0] != "#"]) or rows
    width, tags = first_width(plain), {row.filled[-1] for row in plain}
    kept: list[Row] = []
    for row in rows:
        first, tag = row.filled[0], row.filled[-1]
        is_remark = first.split()[0] == "#" and (tag != tag.upper() or tag.isdigit())
        is_token = tag in tags or (len(row.filled) == width and not is_remark)
        is_inside = bool(kept) and kept[-1].line == row.line - 1
        if first[0] != "#" or is_inside or is_token:
            kept.append(row)
    return kept


def _blocks(rows: list[Row], ids: list[int]) -> list[list[Row]]:
    """A skipped line starts a sentence, and so does a new value in the column of sentence ids."""
    blocks = [rows[:1]]
    for previous, row in pairwise(rows):
        same = not ids or row.at(ids[0]) in ("", previous.at(ids[0]))
        if row.line > previous.line + 1 or not same:
            blocks.append([])
        blocks[-1].append(row)
    return blocks
