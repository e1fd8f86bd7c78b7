"""What the readers of the tasks' tables share."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from synvec.disk.table import QuotingError, Row, Table
from synvec.errors import SynvecError, check_integer


def check_column(key: str, value: object) -> None:
    if not isinstance(value, str | None):
        check_integer(key, value)


def read_words(
    path: Path, lines: Sequence[str], is_header: Callable[[Row], object], fewest_columns: int = 2
) -> tuple[Table, list[Row]]:
    """A quotation mark may be a word. So marks that do not pair up, or that join rows, are text."""
    table = Table(path, lines, is_header, fewest_columns=fewest_columns)
    with suppress(QuotingError):
        rows = list(table.rows())
        of_many_lines = (cell for row in rows for cell in row.cells if "\n" in cell)
        if table.format != "text" or not any(table.delimiter in cell for cell in of_many_lines):
            return table, rows
    table = Table(path, lines, is_header, fewest_columns=fewest_columns, quoted=False)
    return table, list(table.rows())


def first_width(rows: Sequence[Row]) -> int:
    """The number of cells in the first two successive rows that agree, which no titles do."""
    widths = [len(row.filled) for row in rows]
    return next((one for one, other in pairwise(widths) if one == other), widths[-1])


def no_data(table: Table, rows: Sequence[Row], remedy: str) -> SynvecError:
    if not rows:
        return SynvecError(f"{table.path} is empty, or only a header. {remedy}")
    return table.error(rows[0], f"neither this row nor any other can be read. {remedy}")


def skipped_heading(table: Table, titles: Sequence[Row]) -> list[str]:
    """A note on the rows above the data, so that a mistyped first row cannot vanish unseen."""
    last = max(row.line for row in [table.header, *titles])
    return (
        [f"Skipped as a title or header: up to line {last} of {table.path.name}."] if last else []
    )
