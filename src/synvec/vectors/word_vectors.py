"""A vocabulary, its matrix, and the rule that maps a word of running text to a row."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from synvec.errors import SynvecError, check_flag, check_integer
from synvec.files import replacing, write_json
from synvec.normalize import Normalization
from synvec.store import digest
from synvec.vectors.formats.native import FORMAT_VERSION, read_native
from synvec.vectors.formats.outside import read_outside
from synvec.vectors.inference import infer_normalization
from synvec.vectors.subwords import Subwords
from synvec.vocabulary import UNKNOWN, Vocabulary

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class WordVectors:
    vocabulary: Vocabulary
    matrix: np.ndarray  # float32, [words, dim]; read-only
    normalization: Normalization
    notes: tuple[str, ...] = ()  # what was guessed or changed while reading an outside file
    subwords: Subwords | None = None  # a row of `matrix` already holds its word's n-grams

    def __post_init__(self) -> None:
        matrix = np.ascontiguousarray(self.matrix, np.float32).view()
        if matrix.ndim != 2 or len(matrix) != len(self.vocabulary):
            raise ValueError("word vectors need one row for each word")
        matrix.flags.writeable = False
        object.__setattr__(self, "matrix", matrix)

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @cached_property
    def unit_matrix(self) -> np.ndarray:
        """Rows of length one; a zero row stays zero."""
        norms = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix))[:, None]
        unit = self.matrix / np.where(norms > 0, norms, 1)
        unit.flags.writeable = False
        return unit

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __contains__(self, word: str) -> bool:
        return self.id(word) != UNKNOWN

    def __getitem__(self, word: str) -> np.ndarray:
        if word in self:
            return self.matrix[self.id(word)]
        if self.subwords is None:
            raise KeyError(word)
        return self.subwords.compose([self.normalization(word)])[0]

    def id(self, word: str) -> int:
        """The row of a word as it stands in running text, or `UNKNOWN`."""
        found = self.vocabulary.id(self.normalization(word))
        return self.vocabulary.id(word) if found == UNKNOWN else found

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.id, words), np.int64)

    def extended(self, words: Iterable[str]) -> "WordVectors":
        """These vectors, then a row for each unknown one of `words` that subwords can compose."""
        if self.subwords is None:
            return self
        new = sorted({self.normalization(word) for word in set(words) if word not in self})
        composed = self.subwords.compose(new)
        filled = composed.any(axis=1)
        counts = np.pad(self.vocabulary.counts, (0, filled.sum()))
        vocabulary = Vocabulary([*self.words, *compress(new, filled)], counts)
        matrix = np.vstack([self.matrix, composed[filled]])
        return WordVectors(vocabulary, matrix, self.normalization)

    def neighbors(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The nearest other words with their cosines, nearest first."""
        check_integer("count", count)
        if word not in self:
            raise KeyError(word)
        cosines = self.unit_matrix @ self.unit_matrix[self.id(word)]
        nearest = np.argsort(-cosines, kind="stable")[: count + 1]
        nearest = nearest[nearest != self.id(word)][:count]
        return [(self.words[row], float(cosines[row])) for row in nearest]

    def save(self, folder: str | Path) -> None:
        """Write the native format to a folder that does not exist yet."""
        with replacing(Path(folder)) as draft:
            self.vocabulary.save(draft / "vocabulary.json")
            np.save(draft / "matrix.npy", self.matrix)
            header = {"normalization": asdict(self.normalization), "notes": self.notes}
            write_json(draft / "vectors.json", {"format_version": FORMAT_VERSION, **header})

    @classmethod
    def load(
        cls, path: str | Path, *, lenient: bool = False, encoding: str | None = None
    ) -> "WordVectors":
        """Open a run directory, a native folder, or a word2vec, GloVe or fastText `.vec` file.

        A file is UTF-8 unless it has a byte-order mark or `encoding` is given. With `lenient`,
        invalid bytes in its words become U+FFFD.
        """
        check_flag("lenient", lenient)
        path = Path(path).expanduser()
        if not path.exists():
            raise SynvecError(f"{path} does not exist. Give a finished run or a vector file.")
        if path.is_dir():
            return cls(*read_native(path))
        vectors = cls._with_inferred_rule(*read_outside(path, encoding, lenient))
        for note in vectors.notes:
            log.info("%s: %s", path, note)
        return vectors

    @classmethod
    def from_gensim(cls, keyed_vectors: "KeyedVectors") -> "WordVectors":
        """Copy gensim's `KeyedVectors`, such as `model.wv`."""
        words = [str(key) for key in keyed_vectors.index_to_key]
        matrix = keyed_vectors.vectors[: len(words)].copy()
        counts = keyed_vectors.expandos.get("count")
        return cls._with_inferred_rule(
            words, matrix, [], None if counts is None else counts[: len(words)]
        )

    def to_gensim(self) -> "KeyedVectors":
        """A copy as `KeyedVectors`, which do not apply the rule for case and digits."""
        from gensim.models import KeyedVectors

        keyed_vectors = KeyedVectors(self.dim)
        keyed_vectors.add_vectors(self.words, self.matrix)
        if self.vocabulary.counts.any():
            keyed_vectors.expandos["count"] = self.vocabulary.counts.copy()
        return keyed_vectors

    @classmethod
    def _with_inferred_rule(
        cls,
        words: list[str],
        matrix: np.ndarray,
        notes: list[str],
        counts: np.ndarray | None = None,
    ) -> "WordVectors":
        normalization, rule_notes = infer_normalization(words)
        return cls(Vocabulary(words, counts), matrix, normalization, (*notes, *rule_notes))


def digest_vectors(vectors: WordVectors) -> str:
    matrix = hashlib.sha256(vectors.matrix.data).hexdigest()
    return digest([vectors.words, matrix, asdict(vectors.normalization)])
