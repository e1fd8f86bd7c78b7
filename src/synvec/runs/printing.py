"""Records as plain text and as CSV. Users' text stays text."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.cells import cell_len


def shown(value: Any) -> str:
    """A setting's value as it is typed, without quotes."""
    if isinstance(value, int) and abs(value) > 2**64:  # a record holds 1e30 as a whole number
        value = float(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def brief(value: Any, digits: int = 6) -> str:
    return f"{value:.{digits}g}" if isinstance(value, float) else shown(value)


def printable(text: str, keep: str = "") -> str:
    """With the control characters, on which a terminal would act, spelt out."""

    def spelt(found: re.Match[str]) -> str:
        return found[0] if found[0] in keep else ascii(found[0])[1:-1]

    return re.sub(r"[\x00-\x1f\x7f-\x9f]", spelt, text)


def aligned(lines: Sequence[Sequence[str]]) -> str:
    """Columns that are never wrapped or cut, so that a path can be copied from them."""
    lines = [list(map(printable, line)) for line in lines]
    widths = [max(map(cell_len, column)) + 2 for column in zip(*lines, strict=True)]
    padded = (zip(line, widths, strict=True) for line in lines)
    return "\n".join("".join(c + " " * (w - cell_len(c)) for c, w in x).rstrip() for x in padded)


def as_csv(records: list[dict[str, Any]], first: Sequence[str] = ()) -> str:
    """The columns are `first`, which even an empty table has, then plain names, then settings."""
    names = dict.fromkeys([*first, *(key for record in records for key in record)])
    text = io.StringIO()
    writer = csv.DictWriter(text, sorted(names, key=lambda name: "." in name), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _no_formula(value) for key, value in r.items()} for r in records)
    return text.getvalue()


def _no_formula(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


@contextmanager
def muted(*modules: str, below: int) -> Iterator[None]:
    """Hide the lesser messages of some of the package's modules, as one of many jobs does."""
    loggers = [logging.getLogger(f"synvec.{module}") for module in modules]
    levels = {logger: logger.level for logger in loggers}
    for logger in loggers:
        logger.setLevel(below)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
