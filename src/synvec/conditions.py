"""The language of `where`: conditions such as `year>=1946`, on runs or on documents."""

import json
import math
import operator
import re
from dataclasses import dataclass
from typing import Any

from synvec.errors import SynvecError

_RELATIONS = {"!=": operator.ne, "<=": operator.le, ">=": operator.ge, "=": operator.eq}
_RELATIONS |= {"<": operator.lt, ">": operator.gt}


@dataclass(frozen=True)
class Condition:
    key: str
    relation: str
    wanted: str

    @classmethod
    def of(cls, text: str, example: str) -> "Condition":
        if not (parts := re.fullmatch(rf"(.+?) *({'|'.join(_RELATIONS)}) *(.*)", text)):
            raise SynvecError(f"{text} is no condition. Write one such as {example}.")
        return cls(*parts.groups())

    def __str__(self) -> str:
        return self.key + self.relation + self.wanted

    def holds(self, value: Any, tolerance: float = 0) -> bool:
        """A number and a text are unequal, and in no order."""
        (is_text, own), (wants_text, wanted) = sortable(value), sortable(self.wanted)
        if is_text != wants_text:
            return self.relation == "!="
        is_close = not is_text and math.isclose(own, wanted, rel_tol=tolerance)
        return _RELATIONS[self.relation](wanted if is_close else own, wanted)


def sortable(value: Any) -> tuple[bool, Any]:
    """Numbers, also those that are typed, come before text."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    try:
        number = float(text)
    except ValueError:
        return True, text
    return (False, number) if math.isfinite(number) else (True, text)
