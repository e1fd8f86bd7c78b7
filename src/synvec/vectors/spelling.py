"""Where other tools will meet a word in another spelling than ours."""

import re
import unicodedata
from functools import cache

from synvec.vectors.formats.row_buffer import listing

_CODE_POINTS_SEARCHED = 0x20000  # NFC splits no character above these


def respell(words: list[str], forbidden: re.Pattern[str]) -> tuple[list[str], list[str]]:
    """Put `_` for what the format cannot hold, and keep the words distinct."""
    taken = set(words)
    spellings = {}
    for word in words:
        if not word or forbidden.search(word):
            spelling = forbidden.sub("_", word) or "_"
            while spelling in taken:
                spelling += "_"
            taken.add(spelling)
            spellings[word] = spelling
    changes = listing([f"{old} -> {new}" for old, new in spellings.items()], shown=10)
    notes = [f"Words with white space that this format cannot hold, now with _: {changes}."]
    return [spellings.get(word, word) for word in words], notes if spellings else []


def note_split_letters(words: list[str]) -> list[str]:
    """Our words are in NFC, which splits some letters that texts often have in one piece."""
    split = [word for word in words if not word.isascii() and _split_letters().search(word)]
    if not split:
        return []
    return [
        "Words with a letter that Unicode's NFC writes as several characters, as it does U+09DF: "
        f"{listing(split)}. Other tools miss them in text that has the single character, so "
        "give those tools unicodedata.normalize('NFC', text)."
    ]


@cache
def _split_letters() -> re.Pattern[str]:
    letters = filter(unicodedata.decomposition, map(chr, range(_CODE_POINTS_SEARCHED)))
    forms = (unicodedata.normalize("NFC", letter) for letter in letters)
    return re.compile("|".join(re.escape(form) for form in forms if len(form) > 1))
