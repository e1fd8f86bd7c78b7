"""Tokenised text to sentences: white space ends a token, and a line end a sentence."""

from collections.abc import Iterable, Iterator

import numpy as np

from synvec.corpus.encode.spans import SentenceSpans, Spans
from synvec.corpus.flaws import MAX_SENTENCE_TOKENS, Flaws

_WIDE_SPACES = [character for character in map(chr, range(0x80, 0x3001)) if character.isspace()]
DIVIDED = (
    f"Extra sentence breaks put into lines of more than {MAX_SENTENCE_TOKENS:,} tokens "
    "(no token is lost)"
)


def split_passages(passages: Iterable[str], place: str, flaws: Flaws) -> Iterator[SentenceSpans]:
    """Each passage must end in white space, and the last with a line end."""
    unfinished = b""
    for passage in passages:
        text = unfinished + _with_plain_spaces(passage).encode()
        codes = np.frombuffer(text, np.uint8)
        words = Spans.where(text, codes > ord(" "))
        line_ends = np.searchsorted(words.starts, np.flatnonzero(codes == ord("\n")))
        breaks = _extra_breaks(line_ends, len(words))
        flaws.note(DIVIDED, place, len(breaks))
        bounds = np.unique(np.concatenate([[0], line_ends, breaks]))
        unfinished = text[words.starts[bounds[-1]] :] if bounds[-1] < len(words) else b""
        yield SentenceSpans(words[: bounds[-1]], np.diff(bounds))


def _extra_breaks(line_ends: np.ndarray, n_words: int) -> np.ndarray:
    """Where lines must be divided, so that no later stage meets a sentence of unbounded size."""
    starts, ends = np.append(0, line_ends), np.append(line_ends, n_words)
    is_long = ends - starts > MAX_SENTENCE_TOKENS
    long_lines = zip(starts[is_long], ends[is_long], strict=True)
    breaks = [at for start, end in long_lines for at in range(start, end, MAX_SENTENCE_TOKENS)[1:]]
    return np.array(breaks, np.int64)


def _with_plain_spaces(text: str) -> str:
    for space in _WIDE_SPACES:
        text = text.replace(space, " ")
    return text.replace("\ufeff", "")  # byte-order marks of files that were joined
