"""The language of `where`: conditions such as `year>=1946`, on runs or on documents."""

import json
import math
import operator
import re
from dataclasses import dataclass
from typing import Any

from synvec.errors import SynvecError

_RELATIONS = {
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


@dataclass(frozen=True)
class Condition:
    key: str
    relation: str
    wanted: str

    @classmethod
    def of(cls, text: str, example: str) -> "Condition":
        parts = re.fullmatch(rf"(.+?) *({'|'.join(_RELATIONS)}) *(.*)", text)
        if not parts:
            raise SynvecError(f"{text} is no condition. Write one such as {example}.")
        return cls(*parts.groups())

    def __str__(self) -> str:
        return self.key + self.relation + self.wanted

    def holds(self, value: Any, tolerance: float = 0) -> bool:
        """Return whether a value meets the condition. A number and a text are in no order."""
        is_text, actual = sortable(value)
        wants_text, wanted = sortable(self.wanted)
        if is_text != wants_text:
            return self.relation == "!="
        is_close = not is_text and math.isclose(actual, wanted, rel_tol=tolerance)
        return _RELATIONS[self.relation](wanted if is_close else actual, wanted)


def sortable(value: Any) -> tuple[bool, Any]:
    """Return whether a value is text, and its text or number. So numbers sort before text."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    try:
        number = float(text)
    except ValueError:
        return True, text
    return (False, number) if math.isfinite(number) else (True, text)
