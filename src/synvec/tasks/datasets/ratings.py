"""Word pairs with similarity ratings, from a table in any common layout."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from synvec.tasks.datasets.data_files import UTF8, Encoding
from synvec.tasks.datasets.table import (
    TableRow,
    choose_delimiter,
    no_data,
    skipped_heading,
    split_records,
)

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_BROKEN_NUMBER = re.compile(r"n/?a|nan|-?inf(inity)?|null|#.*|(.*\W)?\d+\W*|\W*", re.IGNORECASE)


class RatedPair(NamedTuple):
    first: str
    second: str
    rating: float


@dataclass(frozen=True)
class _Columns:
    first: int
    second: int
    rating: int

    def fit(self, row: TableRow) -> bool:
        cells = row.cells
        if len(cells) <= max(self.first, self.second, self.rating):
            return False
        return bool(cells[self.first] and cells[self.second] and _is_number(cells[self.rating]))

    def seem_meant(self, row: TableRow) -> bool:
        """True for a row of data even if its rating is lost or mistyped; false for a header."""
        if len(row.cells) <= max(self.first, self.second, self.rating):
            return False
        has_words = row.cells[self.first] and row.cells[self.second]
        return bool(has_words and _BROKEN_NUMBER.fullmatch(row.cells[self.rating])) or self.fit(row)

    def pair(self, row: TableRow) -> RatedPair:
        rating = row.cells[self.rating].replace(",", ".").replace("−", "-")
        return RatedPair(row.cells[self.first], row.cells[self.second], float(rating))


def read_pairs(
    path: Path, encoding: Encoding = UTF8, column: int | None = None
) -> tuple[list[RatedPair], list[str]]:
    """The pairs, and notes on what was guessed. `column` is the rating's, counted from 1."""
    lines = encoding.lines(path)
    delimiter = choose_delimiter(lines, lambda rows: _votes(rows, column).total())
    rows = split_records(lines, delimiter)
    columns = _usual_columns(path, rows, column)
    rows = [row for row in rows if not _is_comment(row, columns)]
    start = next(index for index, row in enumerate(rows) if columns.seem_meant(row))
    _check_rows(path, rows[start:], columns)
    notes = skipped_heading(path, rows[:start])
    if column is None:
        notes += _check_rating_column(path, rows[start:], columns, delimiter)
    return [columns.pair(row) for row in rows[start:]], notes


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _is_comment(row: TableRow, columns: _Columns) -> bool:
    """A hashtag in a well-formed row is a word."""
    start = row.filled[0]
    return start.startswith("#") and (start[1:2].strip() == "" or not columns.fit(row))


def _columns_of(row: TableRow, column: int | None) -> _Columns | None:
    """The first two words, and the first number after them or else the last before them."""
    words = [index for index, cell in enumerate(row.cells) if cell and not _is_number(cell)]
    numbers = [index for index, cell in enumerate(row.cells) if _is_number(cell)]
    numbers = [index for index in numbers if column in (None, index + 1)]
    if len(words) < 2 or not numbers:
        return None
    return _Columns(words[0], words[1], next((n for n in numbers if n > words[1]), numbers[-1]))


def _votes(rows: list[TableRow], column: int | None) -> Counter[_Columns]:
    return Counter(filter(None, (_columns_of(row, column) for row in reversed(rows))))


def _usual_columns(path: Path, rows: list[TableRow], column: int | None) -> _Columns:
    if not (votes := _votes(rows, column)):
        where = "" if column is None else f" in column {column}"
        raise no_data(path, rows, f"Write two words and a rating{where}, such as 'cat,dog,7.5'.")
    return votes.most_common(1)[0][0]


def _check_rows(path: Path, rows: list[TableRow], columns: _Columns) -> None:
    for row in rows:
        if not columns.fit(row):
            raise row.error(
                path,
                f"expected words in columns {columns.first + 1} and {columns.second + 1} and a "
                f"number in column {columns.rating + 1}. Mend the row or delete it.",
            )


def _check_rating_column(
    path: Path, rows: list[TableRow], columns: _Columns, delimiter: str
) -> list[str]:
    """Refuse `cat,dog,7,35`, and say which column was taken where several could be meant."""
    tails = [(row, row.cells[columns.rating + 1 :]) for row in rows]
    longer = [(row, tail) for row, tail in tails if any(map(_is_number, tail))]
    whole = all(row.cells[columns.rating].lstrip("-").isdigit() for row in rows)
    if delimiter == "," and whole and longer and all(tail[0].isdigit() for _, tail in longer):
        raise longer[0][0].error(
            path,
            "the comma may part two numbers or be a decimal comma. Save the file with "
            "semicolons or tabs, or set the task's `column` to the rating's column.",
        )
    if not longer and columns.rating > columns.second:
        return []
    return [f"Ratings are from column {columns.rating + 1}; the task's `column` picks another."]
