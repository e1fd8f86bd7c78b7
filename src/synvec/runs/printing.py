"""Records as plain text and as CSV. Users' text stays text."""

import csv
import io
import json
import logging
import re
import sys
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size


def is_number(value: Any) -> bool:
    """Tell whether a setting's value is a number, which true and false are not."""
    return type(value) in (int, float)


def shown(value: Any) -> str:
    """Write a setting's value as it is typed, without quotes."""
    if isinstance(value, int) and abs(value) > 2**64:  # a record holds 1e30 as a whole number
        value = float(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def brief(value: Any) -> str:
    """Write a setting's value like `shown`, but round a float."""
    return f"{value:.6g}" if isinstance(value, float) else shown(value)


def printable(text: str, keep: str = "") -> str:
    """Spell out the control characters, on which a terminal would act, except those in `keep`."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f]", lambda c: c[0] if c[0] in keep else ascii(c[0])[1:-1], text
    )


def aligned(lines: Sequence[Sequence[str]]) -> str:
    """Lay out a table. Its cells are never wrapped or cut, so that a path can be copied."""
    lines = [list(map(printable, line)) for line in lines]
    widths = [max(map(cell_len, column)) + 2 for column in zip(*lines, strict=True)]
    return "\n".join("".join(map(set_cell_size, line, widths)).rstrip() for line in lines)


def as_csv(records: list[dict[str, Any]], first: Sequence[str] = ()) -> str:
    """Write CSV. Its columns are `first`, even if it is empty, then plain names, then settings."""
    names = dict.fromkeys([*first, *(key for record in records for key in record)])
    text = io.StringIO()
    writer = csv.DictWriter(text, sorted(names, key=lambda name: "." in name), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _no_formula(value) for key, value in r.items()} for r in records)
    return text.getvalue()


def _no_formula(value: Any) -> Any:
    """Put a quote before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


class _StandardError(logging.Handler):
    """Prints to the stream that is current, since notebooks and tests replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno == logging.WARNING else ""
        print(prefix + printable(self.format(record), keep="\n"), file=sys.stderr, flush=True)


def show_messages(level: int = logging.INFO) -> None:
    """Print the package's messages on standard error, unless that is arranged already."""
    logger = logging.getLogger("synvec")
    if not any(isinstance(handler, _StandardError) for handler in logger.handlers):
        logger.addHandler(_StandardError())
        logger.setLevel(level)
