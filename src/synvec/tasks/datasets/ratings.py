"""Reading word pairs and their similarity ratings from a table."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from synvec.disk.cells import NUMBER, typed_column
from synvec.disk.table_reader import Row, is_parquet
from synvec.tasks.datasets.columns import (
    Column,
    find_column,
    matching,
    skip_titles,
    table_width,
    typical_row,
    word_table,
)
from synvec.tasks.datasets.data_files import UTF8, Encoding

_FIRST_WORD = "(w|word|term|token) ?[1a]|first word"
_SECOND_WORD = "(w|word|term|token) ?[2b]|second word"
_RATING = (
    r"(?!(sd|std|stdev) )(.* )?"
    r"(score|rating|sim(ilarity| ?lex ?\d*)?|relatedness|mean|avg|average|gold)( \d+)*"
)
# A header has a name above the ratings, which is neither a missing nor a mistyped number.
_NAME = re.compile(r"(?!(n/?a|nan|inf|null)$|.*\d[.,]\d)[^\W\d]", re.IGNORECASE)


class RatedPair(NamedTuple):
    first: str
    second: str
    rating: float


def read_pairs(
    path: Path,
    encoding: Encoding = UTF8,
    column: Column = None,
    words: Sequence[Column] = (None, None),
    key: str = "task",
) -> tuple[list[RatedPair], list[str]]:
    """Return the pairs, and notes on how they were read. `column` is that of the ratings."""

    def is_header(row: Row) -> object:
        names_words = matching(row, _FIRST_WORD) and matching(row, _SECOND_WORD)
        names_any = matching(row, _RATING) or any(map(row.named, (column, *words)))
        return len(row.filled) > 2 and (names_words or (names_any and not _is_rated(row)))

    def is_title(row: Row) -> object:
        is_short = len(row.cells) < 3 or len(row.filled) < 2
        return not _is_rated(row) and (is_short or _NAME.match(row.at(rating)))

    lines = [] if is_parquet(path) else encoding.lines(path)
    table = word_table(path, lines, is_header, key, min_columns=3)
    rows = [row for row in table.rows() if not _is_comment(row)]
    remedy = "Write two words and a rating, such as 'cat,dog,7.5'."
    typical = typical_row(table, list(filter(_is_rated, rows)), remedy)

    # Without names, three columns are two words and a rating, which stands last or else first.
    three = table.header.data_columns() or typical.data_columns()
    if len(three) != 3:
        three = []
    last_or_first = [i for i in three[2:] + three[:1] if NUMBER.fullmatch(typical.at(i))][:1]
    rating = find_column(table, "column", column, [_RATING], last_or_first)
    others = [i for i in three if i != rating]
    first = find_column(table, "words", words[0], [_FIRST_WORD], others[:1])
    second = find_column(table, "words", words[1], [_SECOND_WORD], others[1:])

    rows, notes = skip_titles(table, rows, is_title)
    width = table_width(table, typical)
    for row in rows:
        if not (row.at(first) and row.at(second) and NUMBER.fullmatch(row.at(rating))):
            raise table.error(
                row,
                f"expected words in columns {first + 1} and {second + 1} and a number in column "
                f"{rating + 1}. Mend the row or delete it.",
            )
        if column is None and any(row.cells[width:]):
            raise table.error(
                row,
                f"there are more than {width} cells, perhaps because of a decimal comma. Save the "
                f"file with tabs, or set {key}.column.",
            )
    if (first, second, rating, width) != (0, 1, 2, 3):
        notes.append(f"Columns {first + 1} and {second + 1} are rated by column {rating + 1}.")
    ratings = typed_column([row.at(rating) for row in rows], decimal_comma=True).to_pylist()
    pairs = [
        RatedPair(row.at(first), row.at(second), float(value))
        for row, value in zip(rows, ratings, strict=True)
    ]
    return pairs, notes


def _is_rated(row: Row) -> bool:
    return len(row.filled) > 2 and any(map(NUMBER.fullmatch, row.cells))


def _is_comment(row: Row) -> bool:
    """Tell whether the row is a comment or only dashes. A hashtag with a rating is a word."""
    text = " ".join(row.filled)
    if text.startswith("#"):
        return text.startswith("# ") or not _is_rated(row)
    return not any(map(str.isalnum, text))
