"""Rows of cells from a file whose delimiter nobody stated."""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from synvec.errors import SynvecError

SPACES = " "
_DELIMITERS = ("\t", ";", ",", "|", SPACES)  # of two that fit equally well, the first wins
_SAMPLE_LINES = 500


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def error(self, path: Path, cause: str) -> SynvecError:
        shown = " | ".join(self.filled)
        shown = shown if len(shown) <= 80 else shown[:77] + "..."
        return SynvecError(f"{path}, line {self.line} ({shown!r}): {cause}")


def choose_delimiter(lines: Sequence[str], fits: Callable[[Row], bool]) -> str:
    """The delimiter under which the most rows look like data."""
    sample = lines[:_SAMPLE_LINES]
    return max(_DELIMITERS, key=lambda delimiter: sum(map(fits, split_rows(sample, delimiter))))


def split_rows(lines: Sequence[str], delimiter: str) -> list[Row]:
    """The rows that hold anything, with each cell unquoted and stripped."""
    rows = (Row(number, split_cells(line, delimiter)) for number, line in enumerate(lines, 1))
    return [row for row in rows if row.filled]


def split_cells(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        return line.split()
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:  # the quotation marks are part of the text
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def skipped_heading(path: Path, rows: Sequence[Row]) -> list[str]:
    """A note on the rows above the data, so that a mistyped first row cannot vanish unseen."""
    numbers = ", ".join(str(row.line) for row in rows if not row.filled[0].startswith("#"))
    return [f"Skipped as a title or header: line {numbers} of {path.name}."] if numbers else []
