"""A vocabulary, its matrix, and the rule that maps a word of running text to a row."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from synvec.errors import SynvecError, check_flag, check_integer
from synvec.normalize import Normalization
from synvec.store import digest
from synvec.vectors.formats.native import Parts, read_native, write_native
from synvec.vectors.formats.outside import read_outside
from synvec.vectors.formats.row_buffer import Contents
from synvec.vectors.inference import infer_normalization
from synvec.vectors.postprocessing import check_postprocessing, fit_postprocessing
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
        return self.subwords.compose([word if self._as_spelt else self.normalization(word)])[0]

    @property
    def _as_spelt(self) -> bool:
        return self.subwords is not None and self.subwords.as_spelt

    def id(self, word: str) -> int:
        """The row of a word as it stands in running text, or `UNKNOWN`."""
        if self._as_spelt and word in self.vocabulary:
            return self.vocabulary.id(word)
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
        vector = self[word]
        if word not in self and not vector.any():
            return []
        cosines = self.unit_matrix @ (vector / (np.linalg.norm(vector) or 1))
        nearest = np.argsort(-cosines, kind="stable")[: count + 1]
        nearest = nearest[nearest != self.id(word)][:count]
        return [(self.words[row], float(cosines[row])) for row in nearest]

    def postprocessed(self, center: bool = False, remove_components: int = 0) -> "WordVectors":
        """With the words' mean subtracted, and their top principal components projected out."""
        check_postprocessing(center, remove_components, self.dim)
        if not (center or remove_components):
            return self
        mapped = fit_postprocessing(self.matrix, center, remove_components)
        subwords = self.subwords and replace(self.subwords, matrix=mapped(self.subwords.matrix))
        return replace(self, matrix=mapped(self.matrix), subwords=subwords)

    def save(self, folder: str | Path) -> None:
        """Write the native format to a folder that does not exist yet."""
        parts = Parts(self.vocabulary, self.matrix, self.normalization, self.notes, self.subwords)
        write_native(Path(folder), parts)

    @classmethod
    def load(
        cls, path: str | Path, *, lenient: bool = False, encoding: str | None = None
    ) -> "WordVectors":
        """Open a run directory, a native folder, or a file of word2vec, GloVe or fastText.

        A file is UTF-8 unless it has a byte-order mark or `encoding` is given. With `lenient`,
        invalid bytes in its words become U+FFFD.
        """
        check_flag("lenient", lenient)
        path = Path(path).expanduser()
        if not path.exists():
            raise SynvecError(f"{path} does not exist. Give a finished run or a vector file.")
        if path.is_dir():
            return cls(*read_native(path))
        vectors = cls._with_inferred_rule(read_outside(path, encoding, lenient))
        for note in vectors.notes:
            log.info("%s: %s", path, note)
        return vectors

    @classmethod
    def from_gensim(cls, keyed_vectors: "KeyedVectors") -> "WordVectors":
        """Copy gensim's `KeyedVectors`, such as `model.wv`."""
        words = [str(key) for key in keyed_vectors.index_to_key]
        matrix = keyed_vectors.vectors[: len(words)].copy()
        counts = keyed_vectors.expandos.get("count")
        counts = None if counts is None else counts[: len(words)]
        return cls._with_inferred_rule(Contents(words, matrix, [], counts))

    def to_gensim(self) -> "KeyedVectors":
        """A copy as `KeyedVectors`, which do not apply the rule for case and digits."""
        from gensim.models import KeyedVectors

        keyed_vectors = KeyedVectors(self.dim)
        keyed_vectors.add_vectors(self.words, self.matrix)
        if self.vocabulary.counts.any():
            keyed_vectors.expandos["count"] = self.vocabulary.counts.copy()
        return keyed_vectors

    @classmethod
    def _with_inferred_rule(cls, contents: Contents) -> "WordVectors":
        rule, rule_notes = infer_normalization(contents.words)
        vocabulary, notes = Vocabulary(contents.words, contents.counts), contents.notes + rule_notes
        return cls(vocabulary, contents.matrix, rule, tuple(notes), contents.subwords)


def digest_vectors(vectors: WordVectors) -> str:
    parts = [vectors.words, _sha256(vectors.matrix), vectors.normalization.settings()]
    if (subwords := vectors.subwords) is not None:
        parts += [asdict(subwords.ngrams), _sha256(subwords.buckets), _sha256(subwords.matrix)]
    return digest(parts)


def _sha256(array: np.ndarray) -> str:
    return hashlib.sha256(array.data).hexdigest()
