"""Finding the columns of a task's table, and the row where its data begins."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from statistics import mode

from synvec.disk.table_reader import Row, Table, without_comments
from synvec.errors import SynvecError, check_integer

Column = str | int | None  # a key's value: a name in the header, or a number counted from 1

_OPENING_QUOTE = r'(?<![^\t\n;|,]) *+"'
_CLOSING_QUOTE = r'"(?![^\t\n;|,])'
# A quoted word holds delimiters or line ends. With both, its marks are words of different rows.
_QUOTED_CELL = {
    "word": rf'{_OPENING_QUOTE}((?!\t)(?:[^"\n]|"")*+|[^"\t;|,]*+){_CLOSING_QUOTE}',
    "text": rf'{_OPENING_QUOTE}((?:[^"\n]|"")*+|(?:[^"\t]|"")*+){_CLOSING_QUOTE}',
}


def check_column(key: str, value: object) -> None:
    if not isinstance(value, str | None):
        check_integer(key, value)


def as_number(cell: str) -> float:
    """Return the value of a cell that `NUMBER` matches, which may have a decimal comma."""
    return float(cell.replace("−", "-").replace(",", "."))


def word_table(
    path: Path,
    lines: list[str],
    is_header: Callable[[Row], object],
    key: str,
    min_columns: int = 2,
    kind: str = "word",
) -> Table:
    """Open a table of words or texts. Quotation marks that do not all pair up are part of them."""
    is_quoted = not re.search(_OPENING_QUOTE, re.sub(_QUOTED_CELL[kind], "", "\n".join(lines)))
    return Table(path, lines, is_header, key, min_columns, quoted=is_quoted)


def matching(header: Row, pattern: str) -> list[int]:
    """Return the columns whose names match. `TweetText` and `tweet_text` count as `tweet text`."""
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name) for name in header.cells)
    return [i for i, name in enumerate(spaced) if re.fullmatch(pattern, name.strip().lower())]


def find_column(
    table: Table, key: str, given: Column, names: Sequence[str], default: Sequence[int]
) -> int:
    """Return the column that the user gave, or else that the first of `names` matches."""
    if given is None:
        found = next(filter(None, (matching(table.header, name) for name in names)), default)
    else:
        found = [given - 1] if isinstance(given, int) else table.header.named(given)
    if len(found) != 1:
        cause = "a column is unclear" if given is None else f"no single column is {given!r}"
        raise SynvecError(
            f"{table.path}: {cause}; {table.describe()}. Set {table.key}.{key} to a name in the "
            "header or a number from 1."
        )
    return found[0]


def typical_row(table: Table, rows: Sequence[Row], remedy: str) -> Row:
    """Return the first of the rows that fill the commonest number of cells."""
    wide = without_comments([row for row in rows if len(row.filled) > 1])
    if not wide:
        raise SynvecError(f"{table.path} has no row that can be read; {table.describe()}. {remedy}")
    width = mode(len(row.filled) for row in wide)
    return next(row for row in wide if len(row.filled) == width)


def table_width(table: Table, typical: Row) -> int:
    """Return the number of cells that a row may have."""
    return len(table.header.cells) or typical.data_columns()[-1] + 1


def skip_titles(
    table: Table, rows: list[Row], is_title: Callable[[Row], object]
) -> tuple[list[Row], list[str]]:
    """Return the rows of data, and a note so that a mistyped first row cannot vanish unseen."""
    titles = [] if table.header.cells else list(takewhile(is_title, rows))
    last = [table.header, *titles][-1].line
    note = f"Skipped as a title or header: up to line {last} of {table.path.name}."
    return rows[len(titles) :], [note] if last else []
