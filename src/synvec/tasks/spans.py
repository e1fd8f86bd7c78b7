"""The spans that a sequence of B-, I-, E-, S- and O tags marks."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_SPAN_TAG = re.compile(r"O|[BIESLU](-.+)?", re.IGNORECASE)
_BILOU = {"L": "E", "U": "S"}


class Span(NamedTuple):
    kind: str
    start: int
    end: int  # exclusive


def marks_spans(tags: Iterable[str]) -> bool:
    return all(_SPAN_TAG.fullmatch(tag) for tag in tags)


def spans_of(tags: Sequence[str], strict: bool = False) -> set[Span]:
    """By conlleval's rules, where a stray `I-X` opens a span; if `strict`, only `B-X` does."""
    spans: list[Span] = []
    is_open = False
    for index, tag in enumerate(tags):
        prefix, _, kind = tag.upper().partition("-")
        prefix = _BILOU.get(prefix, prefix)
        if is_open and prefix in ("I", "E") and kind == spans[-1].kind:
            spans[-1] = spans[-1]._replace(end=index + 1)
        elif is_open := prefix in ("B", "S") or (prefix != "O" and not strict):
            spans.append(Span(kind, index, index + 1))
        is_open = is_open and prefix in ("B", "I")
    return set(spans)
