"""The rule for case and digits, which vectors carry from their corpus to every task."""

import re
import unicodedata
from dataclasses import asdict, dataclass
from typing import Any

from icu4py.locale import Locale

from synvec.errors import SynvecError, check_flag

ENGLISH = "en"

_DIGIT = re.compile(r"\d")
_LANGUAGE_CODE = re.compile("[a-z]{2,3}")
_WITH_DOTLESS_I = ("tr", "az")  # as in Unicode's special casing


def language_of(code: str) -> str | None:
    """`tr` for `tr`, `TR`, `tur` or `tr-TR`, and None for what is no language code."""
    language = Locale(code.replace("-", "_")).language
    return language if _LANGUAGE_CODE.fullmatch(language) else None


def has_own_case_rule(language: str) -> bool:
    return language in _WITH_DOTLESS_I


@dataclass(frozen=True)
class Normalization:
    """Composes accents (NFC), and may lower the case and replace each digit."""

    lowercase: bool = False
    digits: str | None = None
    language: str = ENGLISH  # whose rules shaped the words, as `language_of` gives it

    def __post_init__(self) -> None:
        check_flag("corpus.lowercase", self.lowercase)
        if self.digits is not None:
            # `corpus.digits=7` arrives from the command line as a number.
            object.__setattr__(self, "digits", str(self.digits))
            if len(self.digits) != 1 or self.digits.isspace():
                raise SynvecError(
                    f"corpus.digits must be null or one character, such as 7; got {self.digits!r}."
                )

    def settings(self) -> dict[str, Any]:
        """What is stored and digested. English, the default, is left out."""
        settings = asdict(self)
        if self.language == ENGLISH:
            del settings["language"]
        return settings

    def __call__(self, word: str) -> str:
        if self.lowercase and has_own_case_rule(self.language):
            word = unicodedata.normalize("NFC", word).replace("İ", "i").replace("I", "ı")
        word = unicodedata.normalize("NFC", word.lower() if self.lowercase else word)
        digit = self.digits
        return word if digit is None else _DIGIT.sub(lambda _: digit, word)
