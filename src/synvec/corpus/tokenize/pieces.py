"""No rule for words looks past a space, so each distinct piece between spaces is split once."""

from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
import regex

from synvec.corpus.tokenize.any_script import UNSPACED, split_words
from synvec.corpus.tokenize.english import split_english
from synvec.normalize import ENGLISH

_PIECES_TO_REMEMBER, _LONGEST_TO_REMEMBER = 1 << 19, 60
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


def split_pieces(sentences: str, language: str) -> str:
    """The text with a space between all its tokens."""
    text = f" {sentences} ".encode()
    parts = [text[start:end] for start, end in pairwise([0, *_doubtful_bounds(text), len(text)])]
    parts[1::2] = map(_tokens_by_piece(language).__getitem__, parts[1::2])
    return b"".join(parts).decode()


def _doubtful_bounds(text: bytes) -> list[int]:
    """The start and end of each piece that may be more than one token.

    Letters from a to z make one, but for `cannot`, `gimme` and their like, with mm, nn or tt.
    """
    codes = np.frombuffer(text, np.uint8)
    lowered, is_space = codes | 0x20, codes <= ord(" ")
    is_doubtful = ((lowered < ord("a")) | (lowered > ord("z"))) & ~is_space
    is_mnt = (lowered == ord("m")) | (lowered == ord("n")) | (lowered == ord("t"))
    is_doubtful[1:] |= is_mnt[1:] & (lowered[1:] == lowered[:-1])
    spaces = np.flatnonzero(is_space)
    pieces = np.flatnonzero(np.logical_or.reduceat(is_doubtful, spaces))
    return np.column_stack([spaces[pieces] + 1, spaces[pieces + 1]]).ravel().tolist()


class _TokensByPiece(dict[bytes, bytes]):
    def __init__(self, language: str) -> None:
        by_icu = partial(split_words, language=language)
        self.split = split_english if language == ENGLISH else by_icu

    def __missing__(self, piece: bytes) -> bytes:
        if piece.endswith(b",") and piece[-2:-1].isalpha():
            tokens = self[piece[:-1]] + b" ,"
        else:
            parts = _WHOLE.split(piece.decode())
            parts[::2] = (" ".join(self.split(part)) if part else "" for part in parts[::2])
            tokens = " ".join(filter(None, parts)).encode()
        if len(self) >= _PIECES_TO_REMEMBER:
            self.clear()
        if len(piece) <= _LONGEST_TO_REMEMBER:
            self[piece] = piece if tokens == piece else tokens  # many need no second copy
        return tokens


_tokens_by_piece = lru_cache(maxsize=1)(_TokensByPiece)
