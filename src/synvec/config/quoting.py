"""Quoting for Hydra, which reads 2024_06 as a number and refuses letters outside ASCII."""

import json
import os.path
import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

_OVERRIDE = re.compile(r"([+~]*)([\w.@/][\w.@/-]*)=(.*)", re.DOTALL)
# The keys whose values are words or paths, however much they look like something else.
_WORDS = re.compile(r"words|text|where")
_PATHS = re.compile(
    r"out|vectors|runs?|keep|shared_with|parser\.model|(.+\.)?(path|\w*_dir|init_from|fuse_with)"
)
_CONTAINER = re.compile(r"(\[)(.*)(\])|(choice\()(.*)(\))", re.DOTALL)
_QUOTED_ITEM = re.compile(r"""\s*(['"])(?:\\.|(?!\1).)*\1\s*(?=[,\])]|$)""", re.DOTALL)
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_PLAIN = re.compile(r"[A-Za-z_/][\w./-]*", re.ASCII)


def keep_as_typed(arguments: Iterable[str]) -> list[str]:
    """Quote whatever Hydra would refuse or misread. Sweeps, lists and quotes keep their meaning."""
    return [_rewritten(argument) for argument in arguments]


def literal(value: Any) -> str:
    """The way to write a value in an override."""
    if isinstance(value, list):
        return f"[{','.join(map(literal, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{literal(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, str):
        return json.dumps(value) if value is None or isinstance(value, bool) else str(value)
    return value if _PLAIN.fullmatch(value) and _read(value) == value else _quoted(value)


def _rewritten(argument: str) -> str:
    if not (override := _OVERRIDE.fullmatch(argument)):
        return argument
    signs, key, value = override.groups()
    is_text = bool(_WORDS.fullmatch(key) or _PATHS.fullmatch(key))
    if is_text and value.lower() == "null" and key != "words":
        return argument
    is_sentence = key == "text" and re.search(", | ,", value) and not _QUOTED_ITEM.match(value)
    is_file = _PATHS.fullmatch(key) and re.search(r"[,\[]", value) and os.path.exists(value)  # noqa: PTH110
    return f"{signs}{key}={_quoted(value) if is_sentence or is_file else _items(value, is_text)}"


def _items(text: str, is_text: bool) -> str:
    return ",".join(_item(item, is_text) for item in _split(text))


def _item(text: str, is_text: bool) -> str:
    if container := _CONTAINER.fullmatch(text.strip()):
        opening, inside, closing = (part for part in container.groups() if part is not None)
        return opening + _items(inside, is_text) + closing
    value = _read(text.strip())
    if isinstance(value, HydraException):
        is_slip = text.startswith("[") and "]" not in text  # which Hydra explains better
        return _quoted(text.strip()) if not is_slip and (is_text or _is_flat(text)) else text
    is_misread = is_text and isinstance(value, int | float | None)
    return _quoted(text.strip()) if is_misread else text


def _is_flat(text: str) -> bool:
    return not re.search(r"""^\s*['"]|[\[\](){}]""", text)


def _split(text: str) -> list[str]:
    """At the commas that are not escaped, in quotes or in brackets."""
    items, start, at, closers = [], 0, 0, ""
    while at < len(text):
        if (at == 0 or text[at - 1] in ",[(") and (quoted := _QUOTED_ITEM.match(text, at)):
            at = quoted.end()
            continue
        closers = closers.removesuffix(text[at]) + _CLOSERS.get(text[at], "")
        if text[at] == "," and not closers:
            items.append(text[start:at])
            start = at + 1
        at += 2 if text[at] == "\\" else 1
    return [*items, text[start:]]


@cache
def _read(text: str) -> Any:
    """What Hydra makes of a value, or its complaint."""
    try:
        return OverridesParser.create().parse_overrides([f"key={text}"])[0].value()
    except HydraException as error:
        return error


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.double).with_quotes()
