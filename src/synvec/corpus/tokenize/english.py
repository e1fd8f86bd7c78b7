"""English words as the Penn Treebank splits them, with quotes as UD writes them.

The tests hold these rules to NLTK's tokenizer, whose import alone takes each worker seconds.
A change to them needs a new `RULES_VERSION`.
"""

import re
from typing import Any

import regex

_TWO_WORDS = ("can not", "d 'ye", "gim me", "gon na", "got ta", "lem me", "more 'n")
_FUSED = [
    *(r"\b({})({})\b".format(*words.split()) for words in _TWO_WORDS),
    r"\b(wan)(na)(?= )",
    r" ('t)(is)\b",
    r" ('t)(was)\b",
]
_APART = " {0[0]} ".format  # a function is applied faster than a template with groups
# In order. A rule runs only if the piece has one of the characters before it.
_RULES: list[tuple[str, Any, Any]] = [
    ("¡¿।॥。！？，、؟،«‹›“‘„`", re.compile("[¡¿।॥。！？，、؟،«‹›“‘„]|``?"), _APART),
    ("\"'", re.compile(r"""(?<=[ (\[{<])("|'')"""), " `` "),
    ("'", regex.compile(r"(?i)(?<!\w)'(?=\w)(?!([dmnst]|ll|re|ve)\b)"), "' "),
    (":,", re.compile(r"([:,])(\D)"), " {0[1]} {0[2]}".format),
    (".;@#$%&?!‒–—―", re.compile(r"\.\.+|[;@#$%&?!‒–—―]"), _APART),
    ("'", re.compile("([^'])' "), "{0[1]} ' ".format),
    ("*[](){}<>-»”’\"'", re.compile(r"""[*\[\](){}<>»”’"]|--|''"""), _APART),
    ("'", re.compile("(?<=[^' ])'[sSmMdD]? "), _APART),
    ("'", re.compile("(?<=[^' ])('ll|'LL|'re|'RE|'ve|'VE|n't|N'T) "), _APART),
]
_ANY_FUSED = re.compile("nn[ao]|mme|tta|'[nty]", re.IGNORECASE)
_FUSED_RULES = [re.compile(words, re.IGNORECASE) for words in _FUSED]


def split_english(piece: str) -> list[str]:
    """The tokens of a text without spaces. A full stop stays on, as after an abbreviation."""
    text = f" {piece} "
    if not piece.isalnum():
        characters = set(piece)
        for triggers, pattern, replacement in _RULES:
            if not characters.isdisjoint(triggers):
                text = pattern.sub(replacement, text)
    if _ANY_FUSED.search(piece):
        for pattern in _FUSED_RULES:
            text = pattern.sub(r" \1 \2 ", text)
    return text.replace("``", '"').replace("''", '"').split()
