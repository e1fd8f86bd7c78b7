"""Split sentences into words: English as the Penn Treebank does, and other languages by ICU.

No rule looks past a space, so each distinct *piece*, a text between spaces, is split only once.
A change to the rules needs a new `RULES_VERSION`.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import regex
from icu4py.breakers import WordBreaker

from synvec.normalize import ENGLISH

_PIECES_TO_REMEMBER = 1 << 19
_LONGEST_TO_REMEMBER = 60

# The scripts that have no spaces between words. The last class holds Thai, Khmer and the like.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}"
# An address ends at a script without spaces, or it would take in the rest of the sentence.
_LETTER = rf"[\w--[{UNSPACED}]]"
_HOST = rf"(?: {_LETTER} [{_LETTER}\-]{{0,62}} \. ){{1,8}}"  # up to the last dot
_PATH = rf"""[{_LETTER}[!-~--["<>]]]* [{_LETTER}/=\#]"""
ADDRESS = regex.compile(
    rf"""(?<!{_LETTER})
    (?: @? {_LETTER} [{_LETTER}.+%'\-]{{0,63}} @ {_HOST} \p{{L}}{{2}} {_LETTER}*
      | (?i: [a-z]{{2,10}}:// | www\. ) {_PATH}
      | {_HOST} (?: [a-z]{{2,24}} | [A-Z]{{2,24}} ) (?= / | :\d | \?\w+= ) {_PATH} )""",
    regex.VERBOSE | regex.V1,
)
# An address, a hashtag, a user's name or an emoji is one token in any language.
_WHOLE = regex.compile(
    rf"""( {ADDRESS.pattern}
    | (?<!\w) (?: [#] (?=\d*\p{{L}}) | @ ) \w+
    | (?=[\p{{Emoji_Presentation}}\p{{Regional_Indicator}}\p{{Extended_Pictographic}}]) \X )""",
    ADDRESS.flags,
)

# The tests hold the English rules to NLTK's tokenizer, whose import takes each worker seconds.
_APART = " {0[0]} ".format  # a function is applied faster than a template with groups
# In order. A rule runs only if the piece has one of the characters that stand before it.
_ENGLISH_RULES: list[tuple[str, Any, Any]] = [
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
_MAY_BE_TWO_WORDS = re.compile("nn[ao]|mme|tta|'[nty]", re.IGNORECASE)
_TWO_WORDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(can)(not)\b",
        r"\b(d)('ye)\b",
        r"\b(gim|lem)(me)\b",
        r"\b(gon)(na)\b",
        r"\b(got)(ta)\b",
        r"\b(more)('n)\b",
        r"\b(wan)(na)(?= )",
        r" ('t)(is)\b",
        r" ('t)(was)\b",
    )
]

_AFTER_CYRILLIC = "\u0530"
# ICU splits these, and most treebanks do not: a hyphenated word, and a mark such as `...`.
_TO_JOIN = regex.compile(rf"(?V1)(?<={_LETTER}) ([-‐‑]) (?={_LETTER})|([-.]) (?=\2)")
# ICU leaves these joined, and treebanks do not: a word that lost its vowel to the next.
ELIDED = {
    language: regex.compile(rf"\b(?i:{words})'(?=\w)")
    for language, words in {
        "ca": "[dlmnst]",
        "fr": "[cçdjlmnst]|(?:jus|lors|puis|quoi)?qu",
        "it": r"\p{L}+",
        "oc": "[dlmnst]|qu",
    }.items()
}


def split_pieces(sentences: str, language: str) -> str:
    """Return the text with a space between all its tokens."""
    text = f" {sentences} ".encode()
    parts = [text[start:end] for start, end in pairwise([0, *_doubtful_bounds(text), len(text)])]
    parts[1::2] = map(_tokens_by_piece(language).__getitem__, parts[1::2])
    return b"".join(parts).decode()


def _doubtful_bounds(text: bytes) -> list[int]:
    """Return the start and end of each piece that may be more than one token.

    Letters from a to z make one token, except in words with mm, nn or tt, such as `cannot`.
    """
    codes = np.frombuffer(text, np.uint8)
    lowered = codes | 0x20
    is_space = codes <= ord(" ")
    is_doubtful = ((lowered < ord("a")) | (lowered > ord("z"))) & ~is_space
    is_mnt = (lowered == ord("m")) | (lowered == ord("n")) | (lowered == ord("t"))
    is_doubtful[1:] |= is_mnt[1:] & (lowered[1:] == lowered[:-1])
    spaces = np.flatnonzero(is_space)
    pieces = np.flatnonzero(np.logical_or.reduceat(is_doubtful, spaces))
    return np.column_stack([spaces[pieces] + 1, spaces[pieces + 1]]).ravel().tolist()


class _TokensByPiece(dict[bytes, bytes]):
    """Splits a piece when it is first looked up, and remembers its tokens."""

    def __init__(self, language: str) -> None:
        self.language = language

    def __missing__(self, piece: bytes) -> bytes:
        if piece.endswith(b",") and piece[-2:-1].isalpha():
            tokens = self[piece[:-1]] + b" ,"
        else:
            parts = _WHOLE.split(piece.decode())
            parts[::2] = (part and " ".join(self._split(part)) for part in parts[::2])
            tokens = " ".join(filter(None, parts)).encode()
        if len(self) >= _PIECES_TO_REMEMBER:
            self.clear()
        if len(piece) <= _LONGEST_TO_REMEMBER:
            self[piece] = piece if tokens == piece else tokens  # many need no second copy
        return tokens

    def _split(self, piece: str) -> list[str]:
        if self.language == ENGLISH:
            return _split_english(piece)
        return _split_by_icu(piece, self.language)


_tokens_by_piece = lru_cache(maxsize=1)(_TokensByPiece)


def _split_english(piece: str) -> list[str]:
    """Return the tokens of a piece. A full stop stays on, as after an abbreviation."""
    text = f" {piece} "
    if not piece.isalnum():
        characters = set(piece)
        for triggers, pattern, replacement in _ENGLISH_RULES:
            if not characters.isdisjoint(triggers):
                text = pattern.sub(replacement, text)
    if _MAY_BE_TWO_WORDS.search(piece):
        for pattern in _TWO_WORDS:
            text = pattern.sub(r" \1 \2 ", text)
    return text.replace("``", '"').replace("''", '"').split()


def _split_by_icu(piece: str, language: str) -> list[str]:
    """Return the tokens of a piece, by Unicode's rules and ICU's dictionaries."""
    if piece.isalpha() and max(piece) < _AFTER_CYRILLIC:
        return [piece]  # as most are, and ICU takes microseconds to start
    text = " ".join(WordBreaker(piece.replace("``", '"').replace("''", '"'), language))
    if any(mark in piece for mark in ("-", "‐", "‑", "..")):
        text = _TO_JOIN.sub(lambda join: join[1] or join[2], text)
    if "'" in piece and language in ELIDED:
        text = ELIDED[language].sub(r"\g<0> ", text)
    return text.split()
