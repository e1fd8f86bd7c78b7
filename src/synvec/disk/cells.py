"""The cells of a table or a record as text, also where they are nested or hold lists."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from numbers import Number
from typing import Any

from synvec.errors import as_typed

# `float` would also take the words `nan` and `inf` for numbers.
NUMBER = re.compile(r"[-+−]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")

_STRING = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_TUPLE_START = rf"\((?=[][()]|{_STRING},)"  # without a comma, ("Hello") is prose
_SAVED_LIST = re.compile(rf"(?:\[|{_TUPLE_START})(?:[][(),\s]|{_STRING})*+(?<=[])])")
_STRING_OR_LIST_END = re.compile(rf"{_STRING}|[])]")


def value_at(value: Any, name: str) -> Any:
    """Return a record's field. A dot in the name leads into a nested record, or a list of them."""
    if isinstance(value, list):
        return [[value_at(item, name)] for item in value]
    if not isinstance(value, dict):
        return None
    if name in value:
        return value[name]
    outer, _, inner = name.partition(".")
    return value_at(value.get(outer), inner)


def scalars(record: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield the dotted name and the text of each string, number and date in a record."""
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from scalars(value, f"{prefix}{name}.")
        elif isinstance(value, str | Number | date):
            yield f"{prefix}{name}", as_typed(value)


def as_text(value: Any, encoding: str | None = None) -> str:
    """Return a value as text. A list of tokens gives a line, and a list of lists several lines."""
    if isinstance(value, list):
        separator = "\n" if value and isinstance(value[0], list) else " "
        value = separator.join(as_text(item, encoding) for item in value)
    if isinstance(value, bytes):
        value = value.decode(encoding or "utf-8")
    return "" if isinstance(value, dict | None) else str(value).strip()


def join_saved_list(cell: str) -> str:
    """Turn `['a', 'b']`, as pandas saves a list, tuple or array, into `a b`. Keep other text."""
    if not _SAVED_LIST.fullmatch(cell):
        return cell
    pieces = _STRING_OR_LIST_END.findall(cell)
    return _unescape(" ".join("\n" if piece in "])" else piece[1:-1] for piece in pieces)).strip()


def _unescape(text: str) -> str:
    return text.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
