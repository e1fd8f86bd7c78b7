"""Word pairs with similarity ratings, from a table."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from synvec.tasks.datasets import table
from synvec.tasks.datasets.data_files import UTF8, Encoding
from synvec.tasks.datasets.table import Column, TableRow, find_column

_is_number = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?").fullmatch
_BROKEN_NUMBER = r"n/?a|nan|-?inf(inity)?|null|#.*|.*\s\d+[.,]\d+"
_is_name = re.compile(rf"(?!({_BROKEN_NUMBER})$)\W*[^\W\d]", re.IGNORECASE).match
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
    lines = encoding.lines(path)
    delimiter = table.choose_delimiter(lines, lambda rows: sum(map(_is_rated, rows)))
    rows = [row for row in table.split_records(path, lines, delimiter) if not _is_comment(row)]
    numeric = table.columns_where(list(filter(_is_rated, rows)), _is_number)
    if (start := next((i for i, r in enumerate(rows) if _is_data(r, numeric)), None)) is None:
        raise table.no_data(path, rows, "Write two words and a rating, such as 'cat,dog,7.5'.")
    body, width = rows[start:], table.usual_width(rows[start:])[0]
    above = [row for row in rows[:start] if width <= len(row.cells)] or [table.NO_HEADER]
    header = next((row for row in above if row.named(_WORD_NAMES[0])), above[-1])
    first, second = (
        find_column(path, header, f"{key}.words", given, header.named(names), usual)
        for given, names, usual in zip(words, _WORD_NAMES, _usual_words(body, numeric), strict=True)
    )
    numeric = [index for index in numeric if index not in (first, second)]
    rating = find_column(path, header, f"{key}.column", column, *_ratings(header, numeric, second))
    if delimiter == "," and column is None and not header.at(rating + 1):
        _refuse_decimal_commas(path, body, rating, key)
    notes = table.skipped_heading(path, rows[:start])
    if width > 3 or rating < second:
        notes.append(f"Columns {first + 1} and {second + 1} are rated by column {rating + 1}.")
    return [_pair(path, row, first, second, rating) for row in body], notes


def _is_rated(row: TableRow) -> bool:
    return len(row.filled) > 2 and any(map(_is_number, row.cells))


def _is_comment(row: TableRow) -> bool:
    """A hashtag in a well-formed row is a word."""
    return row.filled[0].startswith("#") and not (row.filled[0][1:2].strip() and _is_rated(row))


def _is_data(row: TableRow, numeric: list[int]) -> bool:
    """True even if its rating is lost or mistyped; false for a title or a header."""
    is_wide = bool(numeric) and len(row.cells) > max(2, numeric[0]) and len(row.filled) > 1
    is_rule = not any(map(str.isalnum, "".join(row.cells)))  # dashes under a header
    is_pandas_header = row.filled == list(map(str, range(len(row.filled))))
    return is_wide and not (
        is_rule or is_pandas_header or any(_is_name(row.at(i)) for i in numeric)
    )


def _usual_words(rows: list[TableRow], numeric: list[int]) -> list[list[int]]:
    """The first two columns of text, if any others before the rating hold mere tags."""
    texts = [index for index in table.columns_where(rows, bool) if index not in numeric]
    rating = next((index for index in numeric if texts[1:] and index > texts[1]), numeric[-1])
    kinds = [len({row.at(i) for row in rows}) for i in texts if i < rating or i in texts[:2]]
    is_clear = len(kinds) > 1 and 2 * max(kinds[2:], default=0) <= max(2, min(kinds[:2]))
    return [texts[:1], texts[1:2]] if is_clear else [[], []]


def _ratings(header: TableRow, numeric: list[int], word: int) -> list[list[int]]:
    """A named column, else the first number after the words, else the last before them."""
    named = [index for index in header.named(_RATING_NAMES) if index in numeric]
    after = [index for index in numeric if index > word]
    if not named and after[1:] and header.at(after[1]):
        return [after]  # several names, and none that tells
    return [[index for index in after[:1] if index in named or not named], named, numeric[-1:]]


def _refuse_decimal_commas(path: Path, rows: list[TableRow], rating: int, key: str) -> None:
    longer = [row for row in rows if _is_number(row.at(rating + 1))]
    cells = [row.at(rating).lstrip("-") for row in rows] + [row.at(rating + 1) for row in longer]
    if longer and all(map(str.isdigit, cells)):
        cause = "the comma may part two numbers or be a decimal comma."
        raise longer[0].error(path, f"{cause} Save the file with tabs, or set {key}.column.")


def _pair(path: Path, row: TableRow, first: int, second: int, rating: int) -> RatedPair:
    if not (row.at(first) and row.at(second) and _is_number(row.at(rating))):
        cause = f"words in columns {first + 1} and {second + 1} and a number in column {rating + 1}"
        raise row.error(path, f"expected {cause}. Mend the row or delete it.")
    number = row.at(rating).replace(",", ".").replace("−", "-")
    return RatedPair(row.at(first), row.at(second), float(number))
