"""Running text in passages of bounded size, with no token cut in two and none too long."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from synvec.corpus.flaws import MAX_TOKEN_CHARACTERS, OVERLONG_TOKEN, Flaws

PASSAGE_CHARACTERS = 1 << 18

_OVERLONG = re.compile(rf"(?<!\S)\S{{{MAX_TOKEN_CHARACTERS + 1},}}")
_HALF_OVERLONG = re.compile(rf"\S{{{MAX_TOKEN_CHARACTERS // 2}}}")
_REST_OF_TOKEN = re.compile(r"\S*")
_TO_MID_SENTENCE = re.compile(r".*[^\W\d] (?=[a-z])", re.DOTALL)
_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


def file_passages(chunks: Iterable[str], path: Path, flaws: Flaws) -> Iterator[str]:
    """A passage ends with a line, or after a space inside a very long one."""
    line = 1
    for passage in _recut(chunks):
        yield without_overlong_tokens(passage, path, line, flaws)
        line += passage.count("\n")


def document_passages(documents: Iterable[str]) -> Iterator[list[str]]:
    """Documents in groups of about a passage's size."""
    group, size = [], 0
    for document in documents:
        group.append(document)
        if (size := size + len(document)) >= PASSAGE_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def has_overlong_token(text: str) -> bool:
    # Any such token covers one of the probes, and they cost next to nothing.
    probes = range(0, len(text), MAX_TOKEN_CHARACTERS // 2)
    return any(_HALF_OVERLONG.match(text, at) for at in probes) and bool(_OVERLONG.search(text))


def without_overlong_tokens(text: str, path: Path, first_line: int, flaws: Flaws) -> str:
    def drop(token: re.Match[str]) -> str:
        line = first_line + text.count("\n", 0, token.start())
        flaws.malformed("token", f"{path}, line {line}", OVERLONG_TOKEN)
        return ""

    return _OVERLONG.sub(drop, text) if has_overlong_token(text) else text


def _recut(chunks: Iterable[str]) -> Iterator[str]:
    rest, is_inside_token = "", False
    for chunk in chunks:
        if is_inside_token:  # too long to keep, and already reported
            chunk = _REST_OF_TOKEN.sub("", chunk, count=1)
            is_inside_token = not chunk
        text = rest + chunk
        if cut := _last_break(text):
            is_inside_token = not text[cut - 1].isspace()
            yield text[:cut]
        rest = text[cut:]
    yield rest + "\n"


def _last_break(text: str) -> int:
    """Where to end a passage, or 0 to wait for more text.

    Inside a line, a sentence splitter loses nothing by a cut before a lower-case word.
    """
    if (line_end := text.rfind("\n") + 1) or len(text) < PASSAGE_CHARACTERS:
        return line_end
    near_end = max(len(text) - MAX_TOKEN_CHARACTERS - 1, 0)
    match = _TO_MID_SENTENCE.match(text, near_end) or _TO_LAST_SPACE.match(text, near_end)
    return match.end() if match else len(text)
