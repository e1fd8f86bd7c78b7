"""Word pairs with similarity ratings, from a table."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from synvec.disk.records import is_parquet
from synvec.disk.table import Column, Row, Table
from synvec.tasks.datasets.data_files import UTF8, Encoding
from synvec.tasks.datasets.table import no_data, read_words, skipped_heading

_is_number = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?").fullmatch
_is_name = re.compile(r"(?!(n/?a|nan|inf|null)$|.*\d[.,]\d)[^\W\d]", re.IGNORECASE).match
_WORD_NAMES = "(w|word|term|token) ?[1a]|first word", "(w|word|term|token) ?[2b]|second word"
_RATINGS = r"score|rating|sim(ilarity| ?lex ?\d*)?|relatedness|mean|avg|average|gold"
_RATING_NAMES = rf"(?!(sd|std|stdev) )(.* )?({_RATINGS})( \d+)*"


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
    """The pairs, and notes on how they were read. `column` is the rating's."""

    def is_header(row: Row) -> object:
        is_named = row.named(_RATING_NAMES) or any(map(row.called, (column, *words)))
        has_words = all(map(row.named, _WORD_NAMES))
        return row.filled[2:] and (has_words or (is_named and not _is_rated(row)))

    lines = [] if is_parquet(path) else encoding.lines(path)
    table, rows = read_words(path, lines, is_header, fewest_columns=3)
    rows = [row for row in rows if not _is_comment(row)]
    if (example := next(filter(_is_rated, rows), None)) is None:
        raise no_data(table, rows, "Write two words and a rating, such as 'cat,dog,7.5'.")
    first, second, rating = columns = _columns(table, example, column, words, key)
    start = 0
    while not table.header.cells and rows[start] != example and _is_heading(rows[start], rating):
        start += 1
    width = max(rating + 1, len(table.header.cells) or example.end)
    pairs = []
    for row in rows[start:]:
        if not (row.at(first) and row.at(second) and _is_number(row.at(rating))):
            cause = f"words in columns {first + 1} and {second + 1} and a number in column"
            raise table.error(row, f"expected {cause} {rating + 1}. Mend the row or delete it.")
        if column is None and row.end > width:
            cause = f"there are more than {width} cells, perhaps because of a decimal comma."
            raise table.error(row, f"{cause} Save the file with tabs, or set {key}.column.")
        number = row.at(rating).replace(",", ".").replace("−", "-")
        pairs.append(RatedPair(row.at(first), row.at(second), float(number)))
    notes = skipped_heading(table, rows[:start])
    if columns != (0, 1, 2) or width > 3:
        notes.append(f"Columns {first + 1} and {second + 1} are rated by column {rating + 1}.")
    return pairs, notes


def _columns(
    table: Table, example: Row, column: Column, words: Sequence[Column], key: str
) -> tuple[int, int, int]:
    """Without names, three columns are two words and a rating, which stands last or first."""
    plain = table.columns(example)
    if len(plain) != 3:
        plain = []
    elif not _is_number(example.at(plain[2])):
        plain = [plain[1], plain[2], plain[0]]
    named = table.header.named
    rating = table.column(f"{key}.column", column, named(_RATING_NAMES), plain[2:])
    others = [index for index in plain if index != rating]
    first = table.column(f"{key}.words", words[0], named(_WORD_NAMES[0]), others[:1])
    second = table.column(f"{key}.words", words[1], named(_WORD_NAMES[1]), others[1:])
    return first, second, rating


def _is_rated(row: Row) -> bool:
    return len(row.filled) > 2 and any(map(_is_number, row.cells))


def _is_heading(row: Row, rating: int) -> bool:
    """A title or a header, unlike a first pair whose rating is lost or mistyped."""
    return len(row.cells) < 3 or len(row.filled) < 2 or bool(_is_name(row.at(rating)))


def _is_comment(row: Row) -> bool:
    """Or dashes under a header. A hashtag in a well-formed row is a word."""
    if not any(map(str.isalnum, "".join(row.cells))):
        return True
    return row.filled[0].startswith("#") and not (row.filled[0][1:2].strip() and _is_rated(row))
