"""Rows of cells from a user's file, and the one rule that finds a column among them."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from synvec.errors import SynvecError, check_integer

SPACES, JSON_LINES = " ", "{"
HEADING_ROWS = 6  # a header is looked for this far down
_DELIMITERS = ("\t", ";", ",", "|", SPACES)  # from the least likely to be part of a cell
_SAMPLE_LINES = 500

Column = str | int | None  # a key's value: a name in the header, or a number counted from 1


class TableRow(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def named(self, pattern: str) -> list[int]:
        """The columns of a header whose names match, once `TweetText` is spelt `tweet text`."""
        return [i for i, cell in enumerate(self.cells) if re.fullmatch(pattern, _spelt(cell))]

    def error(self, path: Path, cause: str) -> SynvecError:
        shown = " | ".join(self.filled)
        shown = shown if len(shown) <= 80 else shown[:77] + "..."
        return SynvecError(f"{path}, line {self.line} ({shown!r}): {cause}")


NO_HEADER = TableRow(0, [])


def check_column(key: str, value: object) -> None:
    if not isinstance(value, str | None):
        check_integer(key, value)


def find_column(path: Path, header: TableRow, key: str, given: Column, *ranked: list[int]) -> int:
    """The column that the key gives, or else the only one in the first list that has any."""
    if given is not None:
        ranked = ([given - 1] if isinstance(given, int) else header.named(_spelt(given)),)
    found = next(filter(None, ranked), [])
    if len(found) != 1:
        cause = "the column is unclear" if given is None else f"no single column is {given!r}"
        names = f"the header has {', '.join(header.filled)}" if header.cells else "no header"
        raise SynvecError(f"{path}: {cause} ({names}). Set {key} to a name or a number from 1.")
    return found[0]


def choose_delimiter(lines: Sequence[str], count_data: Callable[[list[TableRow]], int]) -> str:
    """The first delimiter under which about as many rows look like data as under any other."""
    sample = lines[:_SAMPLE_LINES]
    if re.match(r'\s*\{\s*"[^"]*"\s*:', "".join(sample[:HEADING_ROWS])):
        return JSON_LINES
    counts = {delimiter: count_data(split_rows(sample, delimiter)) for delimiter in _DELIMITERS}
    return next(d for d, count in counts.items() if count >= 0.6 * max(counts.values()))


def split_rows(lines: Sequence[str], delimiter: str) -> list[TableRow]:
    """The rows that hold anything, with each cell unquoted and stripped."""
    if delimiter == SPACES:
        return _rows(enumerate(map(str.split, lines), 1))
    unquoted = [_unquote(line, delimiter) for line in lines]
    if delimiter == "\t" and None in unquoted:  # no spreadsheet wrote this: quotes are text
        unquoted = [None] * len(lines)
    cells = (found or line.split(delimiter) for found, line in zip(unquoted, lines, strict=True))
    return _rows(enumerate(cells, 1))


def split_records(path: Path, lines: Sequence[str], delimiter: str) -> list[TableRow]:
    """Like `split_rows`, but a quoted cell may run over several lines."""
    if delimiter == JSON_LINES:
        return _json_rows(path, lines)
    if delimiter == SPACES:
        return split_rows(lines, delimiter)
    longest = csv.field_size_limit(2**31 - 1)
    try:
        reader = _reader((line + "\n" for line in lines), delimiter)
        rows = _rows((reader.line_num - "".join(c).count("\n"), c) for c in reader)
    except csv.Error:
        return split_rows(lines, delimiter)
    finally:
        csv.field_size_limit(longest)
    # Where one cell holds both a tab and a line end, stray quotation marks have swallowed rows.
    swallows = delimiter == "\t" and any("\t" in c and "\n" in c for r in rows for c in r.cells)
    return split_rows(lines, delimiter) if swallows else rows


def usual_width(rows: Iterable[TableRow]) -> tuple[int, int]:
    """The commonest number of filled cells and its count; in a tie, titles lose to later rows."""
    widths = Counter(reversed([len(row.filled) for row in rows]))
    return widths.most_common(1)[0] if widths else (0, 0)


def columns_where(rows: Sequence[TableRow], holds: Callable[[str], object]) -> list[int]:
    """The columns in which at least half of the rows have such a cell."""
    counts = Counter(i for row in rows for i, cell in enumerate(row.cells) if cell and holds(cell))
    return sorted(column for column, count in counts.items() if 2 * count >= len(rows))


def no_data(path: Path, rows: Sequence[TableRow], remedy: str) -> SynvecError:
    if not rows:
        return SynvecError(f"{path} is empty. {remedy}")
    return rows[0].error(path, f"neither this row nor any other can be read. {remedy}")


def skipped_heading(path: Path, rows: Sequence[TableRow]) -> list[str]:
    """A note on the rows above the data, so that a mistyped first row cannot vanish unseen."""
    numbers = ", ".join(str(r.line) for r in rows if r.line and not r.filled[0].startswith("#"))
    return [f"Skipped as a title or header: line {numbers} of {path.name}."] if numbers else []


def _spelt(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _json_rows(path: Path, lines: Sequence[str]) -> list[TableRow]:
    """The objects' keys make a header, on line 0."""
    objects = {}
    for number, line in enumerate(lines, 1):
        try:
            objects[number] = {**json.loads(line.strip() or "{}", parse_int=str, parse_float=str)}
        except (ValueError, TypeError) as error:
            raise TableRow(number, [line]).error(path, "this is no JSON object.") from error
    names = list(dict.fromkeys(name for found in objects.values() for name in found))
    values = ((n, [found.get(name) for name in names]) for n, found in objects.items())
    return _rows([(0, names), *((n, ["" if v is None else str(v) for v in r]) for n, r in values)])


def _rows(numbered: Iterable[tuple[int, list[str]]]) -> list[TableRow]:
    rows = (TableRow(line, [cell.strip() for cell in cells]) for line, cells in numbered)
    return [row for row in rows if any(row.cells)]


def _unquote(line: str, delimiter: str) -> list[str] | None:
    try:
        return next(_reader([line], delimiter)) if '"' in line else line.split(delimiter)
    except csv.Error:
        return None


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
