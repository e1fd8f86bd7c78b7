"""Joining the lines of a paragraph that was wrapped at a margin, and the words broken there."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

_LINE_ENDS = re.compile(r"\n\s*")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_BROKEN = re.compile(r"\b([^\W\d_]+)([-\xad]) ?\n[ \t]*([^\W\d_]+)")
_HAS_BROKEN = re.compile(r"[-\xad] ?\n")
_UNFINISHED = re.compile(r"\w{0,99}[-\xad]\Z")
_COMPOUNDING = ("well", "self", "non", "half", "ill")
_CONJUNCTIONS = ("and", "or", "und", "oder")  # as in `pre- and post-war`


def unwrap(chunks: Iterable[str]) -> Iterator[str]:
    """Blank lines stand between paragraphs, and each paragraph becomes one line."""
    waiting = ""  # line ends and a broken word, until it is known what follows
    seen: Counter[str] = Counter()
    for chunk in chunks:
        text = waiting + chunk
        words = text.rstrip()
        waiting = "\n" * min(text.count("\n", len(words)), 2) or text[len(words) :][:1]
        if unfinished := _UNFINISHED.search(words, len(words) - 100):
            words, waiting = words[: unfinished.start()], unfinished[0] + waiting
        if _HAS_BROKEN.search(words):
            seen.update(_WORD.findall(_BROKEN.sub(" ", words).lower()))
            words = _BROKEN.sub(lambda parts: _mended(parts[1], parts[2], parts[3], seen), words)
        yield _LINE_ENDS.sub(lambda ends: " " if ends[0].count("\n") == 1 else "\n", words)
    yield waiting.rstrip() + "\n"


def _mended(first: str, hyphen: str, second: str, seen: Counter[str]) -> str:
    """As the text spells the word elsewhere; or else as a compound, if both halves occur."""
    left, right = first.lower(), second.lower()
    if hyphen != "-" or seen[left + right] > seen[f"{left}-{right}"]:
        return first + second
    if right in _CONJUNCTIONS:
        return f"{first}- {second}"
    is_compound = seen[f"{left}-{right}"] or (seen[left] and seen[right]) or left in _COMPOUNDING
    is_name = second[0].isupper() and not first.isupper()
    return f"{first}-{second}" if is_compound or is_name else first + second
