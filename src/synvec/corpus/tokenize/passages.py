"""Running text in passages of bounded size, with no token cut in two."""

import re
from collections.abc import Callable, Iterable, Iterator

import regex

from synvec.corpus.flaws import MAX_TOKEN_CHARACTERS

PASSAGE_CHARACTERS = 1 << 18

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
    """The joined texts, cut after a line or, inside a very long line, after a space."""
    rest, is_inside_token = "", False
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
    """`report` hears of each such token, by the number of line ends before it."""
    counted_to, line_ends = 0, 0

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


def in_groups(texts: Iterable[str]) -> Iterator[list[str]]:
    """The texts, in groups of about a passage's size."""
    group, size = [], 0
    for text in texts:
        group.append(text)
        if (size := size + len(text)) >= PASSAGE_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _even_chunks(texts: Iterable[str]) -> Iterator[str]:
    for text in map("".join, in_groups(texts)):
        for start in range(0, len(text), 2 * PASSAGE_CHARACTERS):
            yield text[start : start + 2 * PASSAGE_CHARACTERS]


def _near_end(text: str) -> int:
    return max(len(text) - MAX_TOKEN_CHARACTERS - 1, 0)


def _with_last_stop_spaced(text: str) -> str:
    stop = _LAST_UNSPACED_STOP.search(text, _near_end(text))
    return f"{text[: stop.end()]} {text[stop.end() :]}" if stop else text


def _last_break(text: str) -> int:
    """Where to end a passage, or 0 to wait for more text.

    Inside a line, a sentence splitter loses nothing by a cut before a lower-case word.
    """
    if (line_end := text.rfind("\n") + 1) or len(text) < PASSAGE_CHARACTERS:
        return line_end
    near_end = _near_end(text)
    match = _TO_MID_SENTENCE.match(text, near_end) or _TO_LAST_SPACE.match(text, near_end)
    return match.end() if match else len(text)
