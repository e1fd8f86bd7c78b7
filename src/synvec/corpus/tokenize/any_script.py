"""Words by ICU, which follows Unicode's rules and has dictionaries for scripts without spaces."""

import regex
from icu4py.breakers import WordBreaker

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}"  # as in Thai or Khmer

_AFTER_CYRILLIC = "\u0530"
_SPACED = rf"[\w--[{UNSPACED}]]"
# ICU parts these, and most treebanks do not: a hyphenated word, and a mark such as `...`.
_TO_JOIN = regex.compile(rf"(?V1)(?<={_SPACED}) ([-‐‑]) (?={_SPACED})|([-.]) (?=\2)")
# ICU leaves these joined, and treebanks do not: a word that lost its vowel to the next.
_ELIDED = {
    language: regex.compile(rf"(?i)\b(?:{words})'(?=\w)")
    for language, words in {
        "ca": "[dlmnst]",
        "fr": "[cçdjlmnst]|(?:jus|lors|puis|quoi)?qu",
        "it": r"\p{L}+",
        "oc": "[dlmnst]|qu",
    }.items()
}


def split_words(piece: str, language: str) -> list[str]:
    """The tokens of a text without spaces."""
    if piece.isalpha() and max(piece) < _AFTER_CYRILLIC:
        return [piece]  # as most are, and ICU takes microseconds to start
    text = " ".join(WordBreaker(piece.replace("``", '"').replace("''", '"'), language))
    if any(mark in piece for mark in ("-", "‐", "‑", "..")):
        text = _TO_JOIN.sub(lambda join: join[1] or join[2], text)
    if "'" in piece and language in _ELIDED:
        text = _ELIDED[language].sub(r"\g<0> ", text)
    return text.split()
