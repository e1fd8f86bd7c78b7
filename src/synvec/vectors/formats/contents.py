"""What a reader of vectors returns, and the checks that the readers of other tools' files share."""

import codecs
import re
import unicodedata
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from synvec.errors import SynvecError
from synvec.normalize import Normalization
from synvec.vectors.provenance import Provenance
from synvec.vectors.subwords import Subwords
from synvec.vectors.tokens import Tokens
from synvec.vocabulary import Vocabulary

MAX_DIM = 65_536

_UTF8_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_MARKER = re.compile(r"<.*>|\[.*\]")  # <UNK> and [PAD] say nothing about the corpus
_STRAY_CAPITALS = 0.001  # the share of lowercased words, such as UNKNOWN, that may have capitals
_ENOUGH_NUMBERS = 5


class Contents(NamedTuple):
    """The fields of `WordVectors`."""

    vocabulary: Vocabulary
    matrix: np.ndarray
    normalization: Normalization
    notes: tuple[str, ...] = ()
    subwords: Subwords | None = None
    provenance: Provenance = Provenance()
    tokens: Tokens | None = None


def infer_contents(
    vocabulary: Vocabulary,
    matrix: np.ndarray,
    subwords: Subwords | None = None,
    notes: Sequence[str] = (),
) -> Contents:
    """Return another tool's vectors, with the normalization that their words suggest."""
    normalization, inferred = infer_normalization(vocabulary.words)
    return Contents(vocabulary, matrix, normalization, (*notes, *inferred), subwords)


def infer_normalization(words: list[str]) -> tuple[Normalization, list[str]]:
    """Return how the words' corpus treated case and digits, and notes that say so."""
    capitalised = sum(word != word.lower() and not _MARKER.fullmatch(word) for word in words)
    lowercase = capitalised <= _STRAY_CAPITALS * len(words)
    outcome = "words are lowered before look-up" if lowercase else "look-ups keep their case"
    notes = [f"{capitalised:,} of {len(words):,} words have capitals, so {outcome}."]
    numbers = re.findall(r"\d+", " ".join(words))
    digits = set("".join(numbers))
    digit = None
    # One digit in numbers of several lengths (7, 77, 7777) is no accident.
    if len(digits) == 1 and len(numbers) >= _ENOUGH_NUMBERS and len(set(numbers)) > 1:
        digit = digits.pop()
        notes.append(f"{digit} is the only digit in any word, so it stands for every digit.")
    return Normalization(lowercase, digit), notes


class RowCollector:
    """Collects the words and vectors of a file while it is read, and checks them."""

    def __init__(self, path: Path, dim: int, encoding: str | None, lenient: bool) -> None:
        if not 1 <= dim <= MAX_DIM:
            raise unknown_format(path)
        self.path = path
        self.dim = dim
        self.encoding = encoding or "utf-8"
        self.lenient = lenient
        self.words: list[str] = []
        self.notes: list[str] = []
        self.repaired: list[str] = []
        # A bytearray grows in place, so reading never needs memory for two matrices.
        self.values = bytearray()

    @property
    def matrix(self) -> np.ndarray:
        return np.frombuffer(self.values, "<f4").reshape(-1, self.dim)

    def add_word(self, word: bytes, place: str, may_be_cut: bool = False) -> None:
        """Decode a word. Published binary models often have one that ends in half a character."""
        try:
            self.words.append(word.decode(self.encoding))
        except UnicodeDecodeError as error:
            if not (self.lenient or (may_be_cut and _is_only_cut(word, self.encoding))):
                raise SynvecError(
                    f"{self.path}, {place}: the word {word[:40]!r} is not valid {self.encoding}. "
                    "Set lenient=true to replace such bytes, or name the file's encoding, such "
                    "as encoding=cp1252 for Windows-1252."
                ) from error
            self.words.append(word.decode(self.encoding, "replace"))
            self.repaired.append(self.words[-1])

    def bad_row(self, place: str, fault: str) -> SynvecError:
        return SynvecError(f"{self.path}, {place}: {fault}. Mend or remove that row.")

    def finish(
        self, counts: Any = None, subwords: Subwords | None = None, keep_zeros: bool = True
    ) -> Contents:
        """Return the collected vectors, with each word once and its accents composed."""
        if not self.words:
            raise unknown_format(self.path)
        matrix = self.matrix
        with np.errstate(invalid="ignore"):
            is_finite = np.isfinite(matrix.sum(axis=1, dtype=np.float64))
        if not is_finite.all():
            row = is_finite.argmin()
            raise self.bad_row(f"row {row + 1}", f"the vector of {self.words[row]!r} is not finite")
        self._note(
            f"Words with bytes that are not valid {self.encoding}, now U+FFFD", self.repaired
        )
        vocabulary = Vocabulary(self._with_composed_accents(), counts)

        has_vector = np.asarray(matrix.any(axis=1) | keep_zeros)
        if not has_vector.any():
            raise SynvecError(f"{self.path} has nothing but rows of zeros. Make it again.")
        self._note("Words left out as their rows are zeros", [*compress(self.words, ~has_vector)])
        first_rows: dict[str, int] = {}
        repeated = []
        for row, word in compress(enumerate(vocabulary.words), has_vector):
            if word in first_rows:
                repeated.append(word)
                continue
            if row > len(first_rows):
                matrix[len(first_rows)] = matrix[row]  # close the gap in place
            first_rows[word] = row
        self._note("Repeated words, of which the first row was kept", repeated)
        vocabulary = vocabulary.select(np.array(list(first_rows.values())))
        return infer_contents(vocabulary, matrix[: len(vocabulary)], subwords, self.notes)

    def _with_composed_accents(self) -> list[str]:
        """Return the words in NFC, as look-ups spell them, unless the file has both spellings."""
        words = [unicodedata.normalize("NFC", word) for word in self.words]
        known = set(self.words)
        self._note("Words whose accents were composed (NFC)", [w for w in words if w not in known])
        return [old if new in known else new for old, new in zip(self.words, words, strict=True)]

    def _note(self, change: str, words: list[str]) -> None:
        if words:
            self.notes.append(f"{change}: {count_with_examples(words)}.")


def unknown_format(path: Path) -> SynvecError:
    return SynvecError(
        f"{path} is not a file of word vectors in a known format. Give text with a word and its "
        "numbers on each line (word2vec, GloVe, .vec), word2vec's binary format, or a skipgram or "
        "cbow .bin of fastText. Unpack a zip or tar archive first, and save any other file as "
        "word2vec text with the tool that made it. For UTF-16 text without a byte-order mark, set "
        "encoding=utf-16-le or utf-16-be."
    )


def read_until(stream: Any, end: bytes) -> bytes:
    """Read a buffered stream up to the next byte `end`, or to its end, and skip that byte."""
    text = bytearray()
    found = b""
    while not found and (ahead := stream.peek(1)):
        piece, found, _ = ahead.partition(end)
        text += piece
        stream.read(len(piece + found))
    return bytes(text)


def count_with_examples(words: list[str], shown: int = 3) -> str:
    """Return the number of words and the first few, as in `5 ('a', 'b', 'c', ...)`."""
    examples = ", ".join(repr(word[:40]) for word in words[:shown])
    return f"{len(words):,} ({examples}{', ...' if len(words) > shown else ''})"


def _is_only_cut(word: bytes, encoding: str) -> bool:
    """Tell whether the word is valid except for a part of a character at either end."""
    try:
        codecs.getincrementaldecoder(encoding)().decode(word.lstrip(_UTF8_CONTINUATION_BYTES))
    except UnicodeDecodeError:
        return False
    return True
