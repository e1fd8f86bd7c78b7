"""The rule for case and digits, which vectors carry from their corpus to every task."""

import re
import unicodedata
from dataclasses import dataclass

from synvec.errors import SynvecError, check_flag

_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Normalization:
    """Composes accents (NFC), and may lower the case and replace each digit."""

    lowercase: bool = False
    digits: str | None = None

    def __post_init__(self) -> None:
        check_flag("corpus.lowercase", self.lowercase)
        if self.digits is not None:
            # `corpus.digits=7` arrives from the command line as a number.
            object.__setattr__(self, "digits", str(self.digits))
            if len(self.digits) != 1 or self.digits.isspace():
                raise SynvecError(
                    f"corpus.digits must be null or one character, such as 7; got {self.digits!r}."
                )

    def __call__(self, word: str) -> str:
        word = unicodedata.normalize("NFC", word.lower() if self.lowercase else word)
        digit = self.digits
        return word if digit is None else _DIGIT.sub(lambda _: digit, word)
