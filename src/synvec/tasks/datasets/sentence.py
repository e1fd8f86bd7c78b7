"""A tagged sentence, perhaps with its tree."""

from typing import NamedTuple

# The Penn Treebank spells out the characters that its own notation uses.
_ESCAPED = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str]
    heads: list[int] | None = None  # counted from 1; the root's is 0
    labels: list[str] | None = None
    is_punctuation: list[bool] | None = None


def unescape(word: str) -> str:
    return _ESCAPED.get(word) or word.replace("\\/", "/").replace("\\*", "*")
