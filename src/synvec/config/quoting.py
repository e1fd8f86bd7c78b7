"""Writing values in Hydra's grammar of overrides, which needs quotes around much of users' text.

Without quotes, Hydra refuses `year>=1946` and letters outside ASCII, and reads 2024_06 as a number.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep, Override, Quote, QuotedString
from hydra.errors import HydraException

from synvec.errors import SynvecError, as_typed

# The keys whose values are text, even if they look like numbers.
_WORDS = r"words|text|poles|groups|(corpus\.)?where"
_NAMES = (
    r"sort|objective|by|unit|logger\.(project|entity|group|tags|name|notes|version)"
    r"|(.+\.)?(name|study_name|field|encoding|language|package|dataset|monitor|filename|revision)"
)
_PATHS = (
    r"out|vectors|runs?|keep|shared_with|space|import_path|parser\.model|model\.teacher|corpus\.phrases"
    r"|model\.parts\.\w+|(.+\.)?(path|dirpath|\w*_dir|init_from|fuse_with)"
)
_TEXT = f"{_WORDS}|{_NAMES}|{_PATHS}"
_COLUMNS = r"task\..+\.(words|column|text|label)"  # a name, or a small number that counts from 1
# What stands between two commas: text in quotes, or else text without them, which is the group.
_ITEM = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')(?= *(?:,|$))|([^, ](?:[^,]*[^, ])?)"""


def keep_as_typed(arguments: Iterable[str]) -> list[str]:
    """Add quotes to each value, or item of a list or sweep, that Hydra would refuse or misread."""
    return [_with_quotes(argument) for argument in arguments]


def literal(value: Any) -> str:
    """Return the text that Hydra reads as this value."""
    if isinstance(value, list):
        return f"[{','.join(map(literal, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{literal(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, str):
        return as_typed(value)
    if re.fullmatch(r"[A-Za-z_/][\w./-]*", value, re.ASCII) and _is_read_as_typed("name", value):
        return value
    return _quoted(value)


def escaped(value: Any) -> Any:
    """Escape each `${x}` in plain data, so that OmegaConf reads it as text."""
    if isinstance(value, dict):
        return {key: escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(escaped, value))
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def each_key_once(overrides: Iterable[str]) -> list[str]:
    """Keep only the last override of each key."""
    return list({key_of(override): override for override in overrides}.values())


def is_path_key(key: str) -> bool:
    return bool(re.fullmatch(_PATHS, key))


@cache
def parsed(override: str) -> Override:
    return OverridesParser.create().parse_overrides([override])[0]


def _with_quotes(argument: str) -> str:
    name, _, value = argument.partition("=")
    key = key_of(name)
    if name.startswith("-") or not value or _is_read_as_typed(key, value):
        return argument
    is_list = value.startswith("[") and value.endswith("]")

    def quote(match: re.Match[str]) -> str:
        item = match[0]
        if not match[1] or _is_read_as_typed(key, item) or (item == "null" and not is_list):
            return item
        # An open bracket or a backslash may mean that the next comma is no separator.
        is_cut_off = "," in value and re.search(r"[\[({][^\])}]*$|\\$", item)
        if not is_cut_off and not item.startswith(("[", "{")):
            return _quoted(item)
        if re.fullmatch(_TEXT, key):
            raise SynvecError(
                f"{argument} cannot be read as it is. Close its brackets, and put each word or "
                f"path in quotes inside the shell's, as in '{name}=\"TEXT\"' or "
                f'\'{name}=["TEXT","TEXT"]\'.'
            )
        return item  # Hydra explains what is wrong with it

    if is_list:
        return f"{name}=[{re.sub(_ITEM, quote, value[1:-1])}]"
    return f"{name}={re.sub(_ITEM, quote, value)}"


def _is_read_as_typed(key: str, text: str) -> bool:
    """Tell whether Hydra accepts a value, and leaves it as text if the key takes text."""
    try:
        value = parsed(f"key={text}").value()
    except HydraException:
        return False
    if re.fullmatch(_WORDS, key) and "${" in text:
        return False
    if re.fullmatch(_COLUMNS, key):
        return _is_text(value) or bool(re.fullmatch(r"-?\d{1,3}|null", text))
    return _is_text(value) or not re.fullmatch(_TEXT, key)


def _is_text(value: Any) -> bool:
    if isinstance(value, ChoiceSweep):
        value = value.list
    if isinstance(value, list):
        return all(map(_is_text, value))
    return not isinstance(value, int | float | None)


def _quoted(text: str) -> str:
    return QuotedString(escaped(text), Quote.double).with_quotes()
