"""Rows of cells from a file whose delimiter nobody stated."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from synvec.errors import SynvecError

SPACES = " "
HEADING_ROWS = 6  # a header is looked for this far down
_DELIMITERS = ("\t", ";", ",", "|", SPACES)  # from the least likely to be part of a cell
_SAMPLE_LINES = 500


class TableRow(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def error(self, path: Path, cause: str) -> SynvecError:
        shown = " | ".join(self.filled)
        shown = shown if len(shown) <= 80 else shown[:77] + "..."
        return SynvecError(f"{path}, line {self.line} ({shown!r}): {cause}")


def choose_delimiter(lines: Sequence[str], count_data: Callable[[list[TableRow]], int]) -> str:
    """The first delimiter under which about as many rows look like data as under any other."""
    sample = lines[:_SAMPLE_LINES]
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


def split_records(lines: Sequence[str], delimiter: str) -> list[TableRow]:
    """Like `split_rows`, but a quoted cell may run over several lines."""
    if delimiter == SPACES:
        return split_rows(lines, delimiter)
    longest = csv.field_size_limit(2**31 - 1)
    try:
        reader = _reader((line + "\n" for line in lines), delimiter)
        return _rows((reader.line_num - "".join(c).count("\n"), c) for c in reader)
    except csv.Error:
        return split_rows(lines, delimiter)
    finally:
        csv.field_size_limit(longest)


def usual_width(rows: Iterable[TableRow]) -> tuple[int, int]:
    """The commonest number of filled cells and its count; in a tie, titles lose to later rows."""
    widths = Counter(reversed([len(row.filled) for row in rows]))
    return widths.most_common(1)[0] if widths else (0, 0)


def no_data(path: Path, rows: Sequence[TableRow], remedy: str) -> SynvecError:
    if not rows:
        return SynvecError(f"{path} is empty. {remedy}")
    return rows[0].error(path, f"neither this row nor any other can be read. {remedy}")


def skipped_heading(path: Path, rows: Sequence[TableRow]) -> list[str]:
    """A note on the rows above the data, so that a mistyped first row cannot vanish unseen."""
    numbers = ", ".join(str(row.line) for row in rows if not row.filled[0].startswith("#"))
    return [f"Skipped as a title or header: line {numbers} of {path.name}."] if numbers else []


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
