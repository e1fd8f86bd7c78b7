"""The rows of an outside vector file, gathered and checked whatever its format."""

import codecs
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from synvec.errors import SynvecError
from synvec.vectors.subwords import Subwords

MAX_DIM = 65_536
MAX_WORD_BYTES = 65_536

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))  # of UTF-8


def listing(words: list[str], shown: int = 3) -> str:
    """A count and the first few, for a note."""
    examples = ", ".join(repr(word[:40]) for word in words[:shown])
    return f"{len(words):,} ({examples}{', ...' if len(words) > shown else ''})"


class Contents(NamedTuple):
    """What another tool's vectors hold."""

    words: list[str]  # distinct
    matrix: np.ndarray
    notes: list[str]  # on what was changed while reading
    counts: np.ndarray | None = None
    subwords: Subwords | None = None


@dataclass
class RowBuffer:
    path: Path
    dim: int
    encoding: str
    lenient: bool
    is_binary: bool = False  # published models often have a word that was cut in mid-character
    words: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    repaired: list[str] = field(default_factory=list)
    # A bytearray grows in place, so a file of unknown length never needs room for two matrices.
    values: bytearray = field(default_factory=bytearray)

    def __post_init__(self) -> None:
        if not 1 <= self.dim <= MAX_DIM:
            raise SynvecError(
                f"{self.path} has vectors of {self.dim:,} dimensions; 1 to {MAX_DIM:,} can be "
                "read. Check that it is a file of word vectors."
            )

    @property
    def matrix(self) -> np.ndarray:
        return np.frombuffer(self.values, "<f4").reshape(-1, self.dim)

    def add_word(self, word: bytes, place: str) -> None:
        if len(word) > MAX_WORD_BYTES:
            raise self.error(place, f"the word is longer than {MAX_WORD_BYTES:,} bytes")
        try:
            self.words.append(word.decode(self.encoding))
        except UnicodeDecodeError as error:
            if not (self.lenient or (self.is_binary and _is_only_cut(word, self.encoding))):
                raise self._undecodable(word, place) from error
            self.words.append(word.decode(self.encoding, "replace"))
            self.repaired.append(self.words[-1])

    def error(self, place: str, fault: str) -> SynvecError:
        return SynvecError(f"{self.path}, {place}: {fault}. Mend or remove that row.")

    def check_count(self, claimed: int) -> None:
        if len(self.words) != claimed:
            raise SynvecError(
                f"The header of {self.path} claims {claimed:,} rows, but the file has "
                f"{len(self.words):,}. If it was cut short, copy it again; if it was edited, "
                "correct the first number of the header."
            )

    def finish(self, counts: np.ndarray | None = None) -> Contents:
        if not self.words:
            raise SynvecError(
                f"{self.path} holds no vectors. Give a finished run or a vector file."
            )
        self._check_finite(self.matrix)
        words, composed = _compose_accents(self.words)
        first_rows: dict[str, int] = {}
        repeated = [w for row, w in enumerate(words) if first_rows.setdefault(w, row) != row]
        kept = list(first_rows.values())
        changes = {
            f"Words with bytes that are not valid {self.encoding}, now U+FFFD": self.repaired,
            "Words whose accents were composed (NFC)": composed,
            "Repeated words, of which the first row was kept": repeated,
        }
        notes = [f"{change}: {listing(found)}." for change, found in changes.items() if found]
        counts = None if counts is None else counts[kept]
        return Contents(list(first_rows), _keep_rows(self.matrix, kept), self.notes + notes, counts)

    def _check_finite(self, matrix: np.ndarray) -> None:
        with np.errstate(invalid="ignore"):
            is_finite = np.isfinite(matrix.min(axis=1)) & np.isfinite(matrix.max(axis=1))
        if not is_finite.all():
            row = int(np.argmin(is_finite))
            fault = f"the vector of {self.words[row]!r} is not finite"
            raise self.error(f"row {row + 1}", fault)

    def _undecodable(self, word: bytes, place: str) -> SynvecError:
        return SynvecError(
            f"{self.path}, {place}: the word {word[:40]!r} is not valid {self.encoding}. Set "
            "lenient=true to replace such bytes, or name the file's encoding, such as "
            "encoding=cp1252 for Windows-1252."
        )


def _is_only_cut(word: bytes, encoding: str) -> bool:
    """Whether the word is valid but for a part of a character at either end."""
    try:
        codecs.getincrementaldecoder(encoding)().decode(word.lstrip(_CONTINUATION_BYTES))
    except UnicodeDecodeError:
        return False
    return True


def _compose_accents(words: list[str]) -> tuple[list[str], list[str]]:
    """Look-ups compose accents, so the words must too, unless the file has both spellings."""
    decomposed = [word for word in words if not unicodedata.is_normalized("NFC", word)]
    if not decomposed:
        return words, []
    known = set(words)
    spellings = {word: unicodedata.normalize("NFC", word) for word in decomposed}
    spellings = {old: new for old, new in spellings.items() if new not in known}
    return [spellings.get(word, word) for word in words], list(spellings.values())


def _keep_rows(matrix: np.ndarray, kept: list[int]) -> np.ndarray:
    if len(kept) < len(matrix):
        for new_row, old_row in enumerate(kept):  # in place: no second matrix
            matrix[new_row] = matrix[old_row]
    return matrix[: len(kept)]
