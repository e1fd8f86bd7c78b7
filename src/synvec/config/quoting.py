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
_WORDS = re.compile(r"words|text|poles|groups|(corpus\.)?where")
_NAMES = re.compile(
    r"sort|objective|by|unit|logger\.(project|entity|group|tags|name|version)"
    r"|(.+\.)?(name|study_name|field|encoding|language|package|dataset|monitor|filename|revision)"
)
_PATHS = re.compile(
    r"out|vectors|runs?|keep|shared_with|space|import_path|parser\.model|model\.teacher|corpus\.phrases"
    r"|model\.parts\.\w+|(.+\.)?(path|dirpath|\w*_dir|init_from|fuse_with)"
)
_COLUMNS = re.compile(r"task\..+\.(words|column|text|label)")  # named, or counted from 1
# An interpolation names a dotted key, a resolver, or a key that every command has.
_STRAY_INTERPOLATION = re.compile(r"(?<!\\)\$\{(?!\w+[.:]|(seed|threads|output_dir|data_dir)\})")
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


def escaped(text: str) -> str:
    """So that OmegaConf reads `${x}` as text."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def is_path_key(key: str) -> bool:
    return bool(_PATHS.fullmatch(key))


def _rewritten(argument: str) -> str:
    if not (override := _OVERRIDE.fullmatch(argument)):
        return argument
    signs, key, value = override.groups()
    if _is_text(key) and value.lower() == "null" and key != "words":
        return argument
    is_sentence = key == "text" and re.search(", | ,", value) and not _QUOTED_ITEM.match(value)
    is_whole = is_sentence or _is_odd_file(key, value)
    return f"{signs}{key}={_quoted(value) if is_whole else _items(value, key)}"


def _is_text(key: str) -> bool:
    return any(keys.fullmatch(key) for keys in (_WORDS, _NAMES, _PATHS))


def _is_odd_file(key: str, text: str) -> bool:
    return is_path_key(key) and bool(re.search(r"[,\[$]", text)) and os.path.exists(text)  # noqa: PTH110


def _items(text: str, key: str) -> str:
    return ",".join(_item(item, key) for item in _split(text))


def _item(text: str, key: str) -> str:
    bare, is_text = text.strip(), _is_text(key)
    if container := _CONTAINER.fullmatch(bare):
        opening, inside, closing = (part for part in container.groups() if part is not None)
        return opening + _items(inside, key) + closing
    value = _read(bare)
    if is_text and "${" in bare:
        plain = value if isinstance(value, str) and _QUOTED_ITEM.match(bare) else bare
        is_word = _WORDS.fullmatch(key) and "\\${" not in bare
        if is_word or _STRAY_INTERPOLATION.search(plain) or _is_odd_file(key, plain):
            return _quoted(plain)
    if isinstance(value, HydraException):
        is_slip = text.startswith("[") and "]" not in text  # which Hydra explains better
        return _quoted(bare) if not is_slip and (is_text or _is_flat(text)) else text
    is_text |= bool(_COLUMNS.fullmatch(key)) and not re.fullmatch(r"-?\d{1,3}|null", bare)
    return _quoted(bare) if is_text and isinstance(value, int | float | None) else text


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
    return QuotedString(escaped(text), Quote.double).with_quotes()
