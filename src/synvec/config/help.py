"""A command's help, which is read from its file in `conf/` so that it cannot drift from the keys.

The file's first comment has an example, and the comment after each value describes its key.
"""

import textwrap
from collections.abc import Iterator
from itertools import takewhile

import yaml

from synvec.config.composing import CONF, options_of

Entry = tuple[str, str, str]  # a key or a group, its default, and what is said about it
_WIDTH = 100
_INDENT = 32


def command_help(command: str, summary: str) -> str:
    lines = (CONF / f"{command}.yaml").read_text("utf-8").splitlines()
    header = [line[2:] for line in takewhile(lambda line: line.startswith("#"), lines)]
    defaults: dict[str, str] = {}
    comments: dict[str, str] = {}
    for key, default, comment in _entries(command):
        defaults.setdefault(key, default)
        comments[key] = comments.get(key) or comment
    return "\n".join(
        [
            f"usage: synvec {command} [-m] [key=value ...]\n",
            f"{summary[0].upper()}{summary[1:]}.",
            *header,
            "\nKeys, with their defaults (??? must be given):",
            *(_paragraph(f"{key}={defaults[key]}", comments[key]) for key in defaults),
            "\nA choice has keys and defaults of its own, which `--cfg job` shows with all others.",
        ]
    )


def _entries(name: str) -> Iterator[Entry]:
    """Yield a file's groups and keys, and then those of the shared files that it includes."""
    text = (CONF / f"{name}.yaml").read_text("utf-8")
    included = yaml.safe_load(text).get("defaults", [])
    for choice in included:
        if isinstance(choice, dict):
            yield from _group(*choice.popitem())
    yield from _keys(yaml.compose(text), text)
    for part in reversed(included):
        if part == "base" or (str(part).startswith("_") and part != "_self_"):
            yield from _entries(part)


def _group(name: str, default: str | list[str] | None) -> Iterator[Entry]:
    name = name.removeprefix("optional ")
    if options := options_of(name):
        shown = f"[{','.join(default)}]" if isinstance(default, list) else default or "null"
        yield name, shown, f"choose from {', '.join(options)}"


def _keys(node: yaml.MappingNode, text: str, prefix: str = "") -> Iterator[Entry]:
    for name, value in node.value:
        if name.value in ("defaults", "hydra", "_shared_"):
            continue
        key = prefix + name.value
        if isinstance(value, yaml.MappingNode) and value.value:
            yield from _keys(value, text, f"{key}.")
        else:
            end = value.end_mark.index
            comment = text[end:].partition("\n")[0].lstrip(" #")
            yield key, text[value.start_mark.index : end], comment


def _paragraph(setting: str, comment: str) -> str:
    start = f"  {setting}  ".ljust(_INDENT)
    return textwrap.fill(start + comment, _WIDTH, subsequent_indent=" " * _INDENT)
