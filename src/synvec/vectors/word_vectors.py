"""A vocabulary, its matrix, and the rule that maps a word of running text to a row."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from synvec.disk.store import digest
from synvec.errors import SynvecError, check_flag, check_integer
from synvec.normalize import Normalization
from synvec.vectors import interop
from synvec.vectors.fitted_subwords import fit_subwords
from synvec.vectors.formats.native import Parts, read_native, write_native
from synvec.vectors.formats.outside import read_outside
from synvec.vectors.formats.row_buffer import Contents
from synvec.vectors.inference import infer_normalization
from synvec.vectors.pooling import Splitter, Text, embed_texts
from synvec.vectors.postprocessing import check_postprocessing, fit_postprocessing
from synvec.vectors.subwords import Subwords
from synvec.vocabulary import UNKNOWN, Vocabulary

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from spacy.language import Language

    from synvec.vectors.transformer import TextEmbedder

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

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.id(word) != UNKNOWN

    def __getitem__(self, word: str) -> np.ndarray:
        if not isinstance(word, str):
            raise TypeError(f"Expected a word; got {word!r:.60}. For rows, index `matrix`.")
        if word in self:
            return self.matrix[self.id(word)]
        if self.subwords is None:
            raise KeyError(word)
        return self.look_up([word])[0]

    def __sklearn_clone__(self) -> "WordVectors":
        return self  # nothing changes them, so a grid search need not copy them

    def id(self, word: str) -> int:
        """The row of a word as it stands in running text, or `UNKNOWN`."""
        if self.subwords and self.subwords.as_spelt and word in self.vocabulary:
            return self.vocabulary.id(word)
        found = self.vocabulary.id(self.normalization(word))
        if found == UNKNOWN:
            found = self.vocabulary.id(word)
        # Most formats have to write a space as an underscore.
        return self.id(word.replace(" ", "_")) if found == UNKNOWN and " " in word else found

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.id, words), np.int64)

    def count(self, word: str) -> int:
        """In the corpus. It is 0 outside the vocabulary, and where a file has no counts."""
        return int(self.vocabulary.counts[self.id(word)]) if word in self else 0

    def extended(self, words: Iterable[str]) -> "WordVectors":
        """These vectors, then a row for each unknown one of `words` that subwords can compose."""
        if self.subwords is None:
            return self
        new = sorted({self.normalization(word) for word in set(words) if word not in self})
        composed = self.subwords.compose(new)
        filled = np.count_nonzero(composed, axis=1) > 0
        counts = np.pad(self.vocabulary.counts, (0, filled.sum()))
        vocabulary = Vocabulary([*self.words, *compress(new, filled.tolist())], counts)
        matrix = np.vstack([self.matrix, composed[filled]])
        return WordVectors(vocabulary, matrix, self.normalization)

    def similarity(self, a: str | np.ndarray, b: str | np.ndarray) -> float:
        """The cosine of two words or vectors; 0 if either is zeros."""
        return float(self._direction(a) @ self._direction(b))

    def neighbors(
        self, word: str | np.ndarray, count: int = 10, min_count: int = 0
    ) -> list[tuple[str, float]]:
        """The words nearest to a word or a vector, with their cosines, nearest first."""
        return self._nearest(self._direction(word), count, [word], min_count)

    def analogy(self, a: str, b: str, c: str, count: int = 10) -> list[tuple[str, float]]:
        """The best answers to "a is to b as c is to what?" by 3CosAdd, with their cosines."""
        target = self._direction(b) - self._direction(a) + self._direction(c)
        return self._nearest(self._direction(target), count, asked=[a, b, c])

    def embed(self, texts: Iterable[Text], language: str | None = None) -> np.ndarray:
        """A row for each text, prose or a list of tokens: the mean of its words' vectors."""
        return embed_texts(texts, self.splitter(language), self.look_up)

    def tokenize(self, text: Text, language: str | None = None) -> list[str]:
        """The words that `embed` looks up: as in the corpus, with its phrases joined."""
        spell = str if self.subwords and self.subwords.as_spelt else self.normalization
        words = self.splitter(language)(text)
        return [self.words[self.id(word)] if word in self else spell(word) for word in words]

    def splitter(self, language: str | None = None) -> Splitter:
        return Splitter(self.normalization, language or self.normalization.language, self)

    def postprocessed(
        self, center: bool = False, remove_components: int = 0, subwords: bool = False
    ) -> "WordVectors":
        """With the words' mean subtracted, and their top principal components projected out.

        With `subwords`, vectors that have no n-grams then get fitted ones.
        """
        check_postprocessing(center, remove_components, subwords, self.dim)
        vectors = self
        if center or remove_components:
            mapped = fit_postprocessing(self.matrix, center, remove_components)
            moved = self.subwords and replace(self.subwords, matrix=mapped(self.subwords.matrix))
            vectors = replace(self, matrix=mapped(self.matrix), subwords=moved)
        if subwords and vectors.subwords is None:
            log.info("Fitting n-grams to %s words", f"{len(vectors):,}")
            vectors = replace(vectors, subwords=fit_subwords(vectors.words, vectors.matrix))
        return vectors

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
        return cls._with_inferred_rule(interop.read_gensim(keyed_vectors))

    @classmethod
    def from_spacy(cls, pipeline: "Language") -> "WordVectors":
        """Copy the vectors of a spaCy pipeline."""
        return cls._with_inferred_rule(interop.read_spacy(pipeline))

    def to_gensim(self) -> "KeyedVectors":
        """A copy as `KeyedVectors`, which do not apply the rule for case and digits."""
        return interop.as_gensim(self.vocabulary, self.matrix)

    def to_spacy(self) -> "Language":
        """A blank spaCy pipeline with a copy of these vectors."""
        return interop.as_spacy(self.words, self.matrix, self.normalization)

    def to_sklearn(self, language: str | None = None) -> "TextEmbedder":
        """`embed` as a scikit-learn transformer."""
        from synvec.vectors.transformer import TextEmbedder

        return TextEmbedder(self, language).fit([])

    def to_torch(self, freeze: bool = True) -> Any:
        """A copy as an `nn.Embedding` that takes `ids`, and gives zeros for an unknown word."""
        from synvec.vectors.embedding import WordEmbedding

        return WordEmbedding.of(self.matrix, freeze)

    @classmethod
    def _with_inferred_rule(cls, contents: Contents) -> "WordVectors":
        rule, rule_notes = infer_normalization(contents.words)
        vocabulary, notes = Vocabulary(contents.words, contents.counts), contents.notes + rule_notes
        return cls(vocabulary, contents.matrix, rule, tuple(notes), contents.subwords)

    def look_up(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word: its own, else one composed of subwords, else zeros."""
        ids = self.ids(words)
        known, rows = ids != UNKNOWN, np.zeros((len(ids), self.dim), np.float32)
        rows[known] = self.matrix[ids[known]]
        if self.subwords is not None:
            spell = str if self.subwords.as_spelt else self.normalization
            rows[~known] = self.subwords.compose([spell(word) for word in compress(words, ~known)])
        return rows

    def _direction(self, query: str | np.ndarray) -> np.ndarray:
        vector = self[query] if isinstance(query, str) else np.asarray(query)
        if (
            vector.shape != (self.dim,)
            or vector.dtype.kind not in "fiu"
            or not np.isfinite(vector).all()
        ):
            raise SynvecError(f"Expected a word, or {self.dim} finite numbers; got {query!r:.60}.")
        return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)

    def _nearest(
        self, direction: np.ndarray, count: int, asked: list[str | np.ndarray], min_count: int = 0
    ) -> list[tuple[str, float]]:
        check_integer("count", count)
        left_out = [self.id(word) for word in asked if isinstance(word, str) and word in self]
        if not (left_out or direction.any()):
            return []
        cosines = self.unit_matrix @ direction
        rows = np.setdiff1d(np.flatnonzero(self.vocabulary.counts >= min_count), left_out, True)
        nearest = rows[np.argsort(-cosines[rows], kind="stable")[:count]]
        return [(self.words[row], float(cosines[row])) for row in nearest]


def digest_vectors(vectors: WordVectors) -> str:
    parts = [vectors.words, _sha256(vectors.matrix), vectors.normalization.to_json()]
    if (subwords := vectors.subwords) is not None:
        parts += [asdict(subwords.ngrams), _sha256(subwords.buckets), _sha256(subwords.matrix)]
    return digest(parts)


def _sha256(array: np.ndarray) -> str:
    return hashlib.sha256(array.data).hexdigest()
