"""Outside vectors do not record their rule for case and digits; their words give it away."""

import re

from synvec.normalize import Normalization

_MARKER = re.compile(r"<.*>|\[.*\]")  # <UNK> and [PAD] say nothing about the corpus
_STRAY_CAPITALS = 0.001  # the share of words, such as UNKNOWN, that may still have capitals
_ENOUGH_NUMBERS = 5


def infer_normalization(words: list[str]) -> tuple[Normalization, list[str]]:
    """The rule, and notes that state it."""
    capitalised = sum(word != word.lower() and not _MARKER.fullmatch(word) for word in words)
    rule = Normalization(capitalised <= _STRAY_CAPITALS * len(words), _only_digit(words))
    outcome = "words are lowered before look-up" if rule.lowercase else "look-ups keep their case"
    notes = [f"{capitalised:,} of {len(words):,} words have capitals, so {outcome}."]
    if rule.digits is not None:
        notes.append(f"{rule.digits} is the only digit in any word, so it stands for every digit.")
    return rule, notes


def _only_digit(words: list[str]) -> str | None:
    numbers = re.findall(r"\d+", " ".join(words))
    digits = set("".join(numbers))
    # One digit in runs of several lengths (7, 77, 7777) is no accident.
    is_rule = len(digits) == 1 and len(numbers) >= _ENOUGH_NUMBERS and len(set(numbers)) > 1
    return digits.pop() if is_rule else None
