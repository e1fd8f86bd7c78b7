"""The language of `where`, such as `year>=1946` or `1950<=year<1960`, on runs or on documents."""

import json
import math
import operator
import re
from dataclasses import dataclass
from itertools import starmap
from typing import Any

from synvec.errors import SynvecError

RELATIONS = {
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_COMPARISON = re.compile(rf"(.+?) *({'|'.join(RELATIONS)}) *(.*)")
_RANGE = re.compile(r"([^!<=>]+?) *([<>]=?) *([^<=>]+?) *([<>]=?) *([^<=>]+)")
_MIRRORED = str.maketrans("<>", "><")


@dataclass(frozen=True)
class Condition:
    text: str  # as it was typed
    key: str
    comparisons: tuple[tuple[str, str], ...]  # a relation and a wanted value; a range has two

    @classmethod
    def of(cls, text: str, example: str) -> "Condition":
        if parts := _RANGE.fullmatch(text):
            first, before, key, after, last = parts.groups()
            return cls(text, key, ((before.translate(_MIRRORED), first), (after, last)))
        if parts := _COMPARISON.fullmatch(text):
            return cls(text, parts[1], ((parts[2], parts[3]),))
        raise SynvecError(f"{text} is no condition. Write one such as {example}.")

    def __str__(self) -> str:
        return self.text

    def holds(self, value: Any, tolerance: float = 0) -> bool:
        """Return whether a run's value meets the condition. A number and a text are in no order."""
        is_text, actual = sortable(value)

        def compares(relation: str, text: str) -> bool:
            wants_text, wanted = sortable(text)
            if is_text != wants_text:
                return relation == "!="
            is_close = not is_text and math.isclose(actual, wanted, rel_tol=tolerance)
            return RELATIONS[relation](wanted if is_close else actual, wanted)

        return all(starmap(compares, self.comparisons))


def sortable(value: Any) -> tuple[bool, Any]:
    """Return whether a value is text, and its text or number. So numbers sort before text."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    try:
        number = float(text)
    except ValueError:
        return True, text
    return (False, number) if math.isfinite(number) else (True, text)
