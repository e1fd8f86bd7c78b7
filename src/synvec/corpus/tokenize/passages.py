"""Cut running text into passages of bounded size, and tokenised passages into sentences."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from synvec.corpus.encode.spans import SentenceSpans, runs_of
from synvec.corpus.flaws import MAX_SENTENCE_TOKENS, MAX_TOKEN_CHARACTERS, Flaws

PASSAGE_CHARACTERS = 1 << 18
DIVIDED = (
    f"Extra sentence breaks put into lines of more than {MAX_SENTENCE_TOKENS:,} tokens "
    "(no token is lost)"
)

_WIDE_SPACES = [character for character in map(chr, range(0x80, 0x3001)) if character.isspace()]
_OVERLONG = re.compile(rf"(?<!\S)\S{{{MAX_TOKEN_CHARACTERS + 1},}}")
_HALF_OVERLONG = re.compile(rf"\S{{{MAX_TOKEN_CHARACTERS // 2}}}")
_REST_OF_TOKEN = re.compile(r"\S*")
_ANY_SPACE = re.compile(r"\s")
_TO_MID_SENTENCE = re.compile(r".*[^\W\d] (?=[a-z])", re.DOTALL)
_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
# Chinese or Japanese may run for a whole book without a space, and still has its full stops.
_UNSPACED_STOP = r"[\p{Sentence_Terminal}--\p{ASCII}](?=\w)"
_AFTER_UNSPACED_STOP = regex.compile(rf"(?<={_UNSPACED_STOP})", regex.V1)
_LAST_UNSPACED_STOP = regex.compile(_UNSPACED_STOP, regex.V1 | regex.REVERSE)


def passages(texts: Iterable[str]) -> Iterator[str]:
    """Join the texts and cut them after a line or, inside a very long line, after a space."""
    rest = ""
    is_inside_token = False
    for chunk in _even_chunks(texts):
        if is_inside_token:  # so long that its start was passed on, to be refused or dropped
            chunk = _REST_OF_TOKEN.sub("", chunk, count=1)
            is_inside_token = not chunk
        text = rest + chunk
        if len(text) >= PASSAGE_CHARACTERS and not _ANY_SPACE.search(text, _near_end(text)):
            text = _with_last_stop_spaced(text)
        if cut := _last_break(text):
            is_inside_token = not text[cut - 1].isspace()
            yield text[:cut]
        rest = text[cut:]
    if rest:
        yield rest + "\n"


def without_overlong_tokens(text: str, report: Callable[[int], None]) -> str:
    """Drop each overlong token, and call `report` with the number of line ends before it."""
    counted_to = line_ends = 0

    def drop(token: re.Match[str]) -> str:
        nonlocal counted_to, line_ends
        sentences = _AFTER_UNSPACED_STOP.split(token[0])
        if max(map(len, sentences)) <= MAX_TOKEN_CHARACTERS:
            return " ".join(sentences)
        line_ends += text.count("\n", counted_to, token.start())
        counted_to = token.start()
        report(line_ends)
        return ""

    # Any such token covers one of the probes, which cost next to nothing.
    probes = range(0, len(text), MAX_TOKEN_CHARACTERS // 2)
    is_suspect = any(_HALF_OVERLONG.match(text, at) for at in probes)
    return _OVERLONG.sub(drop, text) if is_suspect else text


def in_groups(
    items: Iterable[Any], limit: int, size_of: Callable[[Any], int] = len
) -> Iterator[list[Any]]:
    """Yield the items in groups. Each ends as soon as its sizes add up to the limit."""
    group = []
    size = 0
    for item in items:
        group.append(item)
        size += size_of(item)
        if size >= limit:
            yield group
            group = []
            size = 0
    if group:
        yield group


def _even_chunks(texts: Iterable[str]) -> Iterator[str]:
    for text in map("".join, in_groups(texts, PASSAGE_CHARACTERS)):
        for start in range(0, len(text), 2 * PASSAGE_CHARACTERS):
            yield text[start : start + 2 * PASSAGE_CHARACTERS]


def _near_end(text: str) -> int:
    return max(len(text) - MAX_TOKEN_CHARACTERS - 1, 0)


def _with_last_stop_spaced(text: str) -> str:
    stop = _LAST_UNSPACED_STOP.search(text, _near_end(text))
    return f"{text[: stop.end()]} {text[stop.end() :]}" if stop else text


def _last_break(text: str) -> int:
    """Return where to end a passage, or 0 to wait for more text.

    Inside a line, a sentence splitter loses nothing by a cut before a lower-case word.
    """
    line_end = text.rfind("\n") + 1
    if line_end or len(text) < PASSAGE_CHARACTERS:
        return line_end
    near_end = _near_end(text)
    match = _TO_MID_SENTENCE.match(text, near_end) or _TO_LAST_SPACE.match(text, near_end)
    return match.end() if match else len(text)


def split_passages(passages: Iterable[str], place: str, flaws: Flaws) -> Iterator[SentenceSpans]:
    """Split tokenised text at white space, with a sentence on each line.

    Each passage must end in white space, and the last with a line end.
    """
    unfinished = b""
    for passage in passages:
        text = unfinished + _with_plain_spaces(passage).encode()
        codes = np.frombuffer(text, np.uint8)
        words, starts = runs_of(codes, codes > ord(" "))
        line_ends = np.searchsorted(starts, np.flatnonzero(codes == ord("\n")))
        breaks = _extra_breaks(line_ends, len(words))
        flaws.note(DIVIDED, place, len(breaks))
        bounds = np.unique(np.concatenate([[0], line_ends, breaks]))
        unfinished = text[starts[bounds[-1]] :] if bounds[-1] < len(words) else b""
        yield SentenceSpans(words[: bounds[-1]], np.diff(bounds))


def _extra_breaks(line_ends: np.ndarray, n_words: int) -> np.ndarray:
    """Return where to divide long lines, so that no sentence is of unbounded size."""
    lines = pairwise([0, *line_ends.tolist(), n_words])
    breaks = [at for start, end in lines for at in range(start, end, MAX_SENTENCE_TOKENS)[1:]]
    return np.array(breaks, np.int64)


def _with_plain_spaces(text: str) -> str:
    for space in _WIDE_SPACES:
        text = text.replace(space, " ")
    return text.replace("\ufeff", "")  # byte-order marks of files that were joined
