"""The rule from text to words, which vectors carry from their corpus to every task."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from icu4py.locale import Locale

from synvec.errors import SynvecError, check_flag

ENGLISH = "en"

_DIGIT = re.compile(r"\d")
_LANGUAGE_CODE = re.compile("[a-z]{2,3}")


def language_of(code: str) -> str | None:
    """Return `tr` for `tr`, `TR`, `tur` or `tr-TR`, and None for what is no language code."""
    language = Locale(code.replace("-", "_")).language
    return language if _LANGUAGE_CODE.fullmatch(language) else None


def checked_language(key: str, code: object) -> str:
    if language := language_of(str(code or "")):
        return language
    raise SynvecError(f"{key} must be a code such as de or zh; got {code!r}.")


def has_own_case_rule(language: str) -> bool:
    return language in ("tr", "az")  # which have a dotless i


@dataclass(frozen=True)
class Normalization:
    """Composes accents (NFC), and may lower the case and replace each digit."""

    lowercase: bool = False
    digits: str | None = None
    language: str = ENGLISH  # whose rules shaped the words, as `language_of` gives it
    tokenizer: str = "prose"  # or "whitespace", for a corpus that came tokenised
    phrases: tuple[str, ...] = field(default=(), repr=False)  # each with spaces between its words

    def __post_init__(self) -> None:
        check_flag("corpus.lowercase", self.lowercase)
        object.__setattr__(self, "phrases", tuple(self.phrases))
        if self.digits is not None:
            # `corpus.digits=7` arrives from the command line as a number.
            object.__setattr__(self, "digits", str(self.digits))
            if len(self.digits) != 1 or self.digits.isspace():
                raise SynvecError(
                    f"corpus.digits must be null or one character, such as 7; got {self.digits!r}."
                )

    def settings(self) -> dict[str, Any]:
        """Return the rule for one word, as a corpus's digest has it. English is left out."""
        settings: dict[str, Any] = {"lowercase": self.lowercase, "digits": self.digits}
        if self.language != ENGLISH:
            settings["language"] = self.language
        return settings

    def to_json(self) -> dict[str, Any]:
        """Return the whole rule, less the defaults that the digests of stored vectors lack."""
        content = self.settings()
        if self.tokenizer != "prose":
            content["tokenizer"] = self.tokenizer
        if self.phrases:
            content["phrases"] = list(self.phrases)
        return content

    def joined(self, tokens: list[str]) -> list[str]:
        """Join each phrase into one word. From the left, the longest that fits is taken."""
        if not self.phrases:
            return tokens
        spelt = tuple(map(self, tokens))
        words = []
        start = 0
        while start < len(tokens):
            end = start + self._longest.get(spelt[start], 1)
            while end > start + 1 and " ".join(spelt[start:end]) not in self._phrase_set:
                end -= 1
            words.append("_".join(tokens[start:end]))
            start = end
        return words

    @cached_property
    def _phrase_set(self) -> frozenset[str]:
        return frozenset(self.phrases)

    @cached_property
    def _longest(self) -> dict[str, int]:
        """Return the length of the longest phrase that begins with each word."""
        return {words[0]: len(words) for words in sorted(map(str.split, self.phrases), key=len)}

    def __call__(self, word: str) -> str:
        if self.lowercase and has_own_case_rule(self.language):
            word = unicodedata.normalize("NFC", word).replace("İ", "i").replace("I", "ı")
        word = unicodedata.normalize("NFC", word.lower() if self.lowercase else word)
        digit = self.digits
        return word if digit is None else _DIGIT.sub(lambda _: digit, word)
