"""A column of the documents' metadata, whose cells are read as numbers, dates or text."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, time
from functools import cached_property
from typing import Any

from synvec.conditions import RELATIONS
from synvec.disk.table_reader import caseless
from synvec.errors import SynvecError

# What R, pandas, spreadsheets and databases write for a missing value.
_MISSING = re.compile(r"NA|NaN|nan|NaT|<NA>|#?N/A|n/a|NULL|null|\\N")
# A column is of numbers or of dates if more than this share of its documents' cells are.
_MIN_SHARE = 0.75
# 007 and a long id are codes. With two digits, as in 07, a number is more often a month or an hour.
_CODE = re.compile(r"0\d\d+|\d{16,}")
_NUMBER = re.compile(r"[-+]?([1-9]\d{0,2}(,\d{3})+(\.\d*)?|\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?")
# These turn a number into English spelling, without the unbreakable spaces that may group digits.
_DECIMAL_POINT = str.maketrans("−", "-", "\xa0\u202f")
_DECIMAL_COMMA = str.maketrans("−,.", "-.,", "\xa0\u202f")
# From a year alone to a time. A time is taken as the clock showed it, whatever its zone.
_ISO_DATE = re.compile(
    r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)"
    r"(?:[T ](\d\d?):(\d\d)(?::(\d\d)[.\d]*)? ?(?:Z|UTC|[-+][\d:]+)?)?)?)?"
)
_OTHER_DATE = re.compile(r"(\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)(,? \d\d?:.*)?")
_DATE_ADVICE = "set a corpus.date_format that fits them all, such as %d/%m/%Y or %m/%d/%Y"

log = logging.getLogger(__name__)


class Column:
    """The values of one column. Its `kind` is "number", "date" or "text".

    A cell that does not fit the column's kind is a stray, and has no value. Texts that differ only
    in case are one value, which has their commonest spelling.
    """

    def __init__(self, name: str, cells: dict[int, str], size: int, date_format: str | None):
        self.name = name
        self.cells = cells  # by document, without the empty ones
        self._size = size
        counts = Counter(cell for cell in cells.values() if not _MISSING.fullmatch(cell))
        is_code = any(map(_CODE.fullmatch, counts))
        english = _numbers(counts, _DECIMAL_POINT)
        continental = _numbers(counts, _DECIMAL_COMMA)
        self._is_ambiguous = english.keys() == continental.keys() and english != continental
        dates = _dates(counts, date_format)

        def n_documents(values: dict[str, Any]) -> int:
            return sum(counts[cell] for cell in values)

        self.value_of = max(dates, english, continental, key=n_documents)  # the first of equals
        self.kind = "date" if self.value_of is dates else "number"
        self._strays = [cell for cell in counts if cell not in self.value_of]
        fits = n_documents(self.value_of) > _MIN_SHARE * counts.total()
        if not fits or (is_code and self.kind == "number"):
            self.kind = "text"
            commonest = {caseless(cell): cell for cell, _ in reversed(counts.most_common())}
            self.value_of = {cell: commonest[caseless(cell)] for cell in counts}

    @cached_property
    def values(self) -> list[Any]:
        """Each document's int, float, date, datetime or str, or None where it has no value."""
        return [self.value_of.get(self.cells.get(number, "")) for number in range(self._size)]

    @cached_property
    def checked(self) -> "Column":
        """The column, unless its dates need a format. It warns once of doubtful cells."""
        dates = list(filter(_OTHER_DATE.fullmatch, self._strays))
        if self.kind != "number" and 2 * len(dates) > len(self._strays):
            raise SynvecError(
                f"{self.name} has dates such as {_some(dates)}. To say which part is the day and "
                f"which the month, {_DATE_ADVICE}."
            )
        if self.kind != "text" and self._strays:
            log.warning(
                f"{self.name} holds {self.kind}s, so its other cells count as missing, such as "
                f"{_some(self._strays)}."
            )
        if self.kind == "number" and self._is_ambiguous:
            log.warning(f"In {self.name}, a comma is taken to mark thousands and a point decimals.")
        return self

    def check_has_order(self) -> None:
        """Refuse a column of text, for a use that needs numbers or dates."""
        if self.kind == "text":
            examples = _some(self._strays or filter(_CODE.fullmatch, self.value_of))
            raise SynvecError(
                f"Only numbers and dates have an order, and {self.name} has text such as "
                f"{examples}. If these are dates, {_DATE_ADVICE}."
            )

    def cells_that(self, relation: str, wanted: str) -> set[str]:
        """Return the cells whose values stand in this relation to the wanted one."""
        if relation not in ("=", "!="):
            self.check_has_order()
        elif wanted not in self.value_of and wanted in self.cells.values():
            # Who asks for country=NA means Namibia, and who asks for year!=NA means any year.
            return {wanted} if relation == "=" else set(self.value_of)
        values: Iterable[Any] = self.value_of.values()
        target: Any
        if self.kind == "text":
            target = caseless(wanted)
            values = map(caseless, values)
        elif self.kind == "number":
            target = _numbers([wanted], _DECIMAL_POINT).get(wanted)
        else:  # Dates are cut to the parts that the condition has, so a year means all of it.
            target = _date_parts(wanted)
            values = (value.timetuple()[: len(target)] for value in values)
        if target in (None, ()):
            raise SynvecError(
                f"{self.name} holds {self.kind}s, such as {_some(self.value_of)}, and {wanted!r} "
                "is not one. In a condition, write a number as 1200.5 and a date as 2020-06-30. "
                f"If the column's numbers are dates, {_DATE_ADVICE}."
            )
        compare = RELATIONS[relation]
        pairs = zip(self.value_of, values, strict=True)
        return {cell for cell, value in pairs if compare(value, target)}


def _numbers(cells: Iterable[str], spelling: dict[int, int | None]) -> dict[str, Any]:
    """Return the value of each cell that is a number, in the given spelling."""
    numbers = {}
    for cell in cells:
        text = cell.translate(spelling)
        if _NUMBER.fullmatch(text):
            number = float(text.replace(",", ""))
            numbers[cell] = int(number) if number.is_integer() else number
    return numbers


def _dates(cells: Iterable[str], date_format: str | None) -> dict[str, Any]:
    """Return the value of each cell that is a date in the given format or in ISO's order."""
    times = {}
    for cell in cells:
        if len(parts := _date_parts(cell)) > 1:
            times[cell] = _start_of(parts)
        if date_format:
            with suppress(ValueError, re.error):  # the second is for a format that repeats a part
                times[cell] = datetime.strptime(cell, str(date_format)).replace(tzinfo=None)
    if any(own.time() != time.min for own in times.values()):
        return times
    return {cell: own.date() for cell, own in times.items()}


def _date_parts(text: str) -> tuple[int, ...]:
    """Return the year, the month and so on, as far as the text has them, if it is a real date."""
    if found := _ISO_DATE.fullmatch(text):
        parts = tuple(map(int, filter(None, found.groups())))
        with suppress(ValueError):
            _start_of(parts)
            return parts
    return ()


def _start_of(parts: tuple[int, ...]) -> datetime:
    return datetime(*parts, *[1] * (3 - len(parts)))  # type: ignore[arg-type]


def _some(cells: Iterable[str]) -> str:
    return ", ".join(map(repr, list(cells)[:4]))
