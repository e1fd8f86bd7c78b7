"""Word vectors: a vocabulary, its matrix, and the normalization that leads a word to its row."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from synvec.disk.files import as_path
from synvec.disk.store import digest
from synvec.disk.text import check_encoding
from synvec.errors import SynvecError, check_flag, check_integer
from synvec.normalize import Normalization, language_of
from synvec.vectors import interop
from synvec.vectors.formats import fasttext
from synvec.vectors.formats.contents import Contents
from synvec.vectors.formats.native import read_native, write_native
from synvec.vectors.formats.word2vec import read_word2vec
from synvec.vectors.pooling import Text, count_items, in_batches, means, unit_rows
from synvec.vectors.postprocessing import (
    check_postprocessing,
    fit_subwords,
    project_out,
    top_components,
)
from synvec.vectors.provenance import Provenance
from synvec.vectors.subwords import Subwords
from synvec.vectors.tokens import Tokens
from synvec.vocabulary import UNKNOWN, Vocabulary

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from spacy.language import Language

    from synvec.vectors.splitting import Splitter
    from synvec.vectors.transformer import TextEmbedder

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A vector for each word of a vocabulary and, with subwords, for any other word."""

    vocabulary: Vocabulary
    matrix: np.ndarray  # float32, [words, dim]; read-only
    normalization: Normalization
    notes: tuple[str, ...] = ()  # what was guessed or changed while reading another tool's file
    subwords: Subwords | None = None  # a row of `matrix` already holds its word's n-grams
    provenance: Provenance = field(default_factory=Provenance)
    tokens: Tokens | None = None  # of another tool's static model, whose whole words these are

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

    @property
    def composer(self) -> Subwords | Tokens | None:
        """Return what gives vectors to unknown words, if anything does."""
        return self.subwords or self.tokens

    @cached_property
    def unit_matrix(self) -> np.ndarray:
        """Return the rows scaled to length one. A row of zeros stays zeros."""
        unit = unit_rows(self.matrix)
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
        if self.composer is None:
            raise KeyError(word)
        return self.look_up([word])[0]

    def __sklearn_clone__(self) -> "WordVectors":
        return self  # nothing changes them, so a grid search need not copy them

    def id(self, word: str) -> int:
        """Return the row of a word, spelt as in running text, or `UNKNOWN`."""
        if self.subwords and self.subwords.as_spelt and word in self.vocabulary:
            return self.vocabulary.id(word)
        found = self.vocabulary.id(self.normalization(word))
        if found == UNKNOWN:
            found = self.vocabulary.id(word)
        if found == UNKNOWN and " " in word:  # most formats write a space as an underscore
            found = self.id(word.replace(" ", "_"))
        if found == UNKNOWN and self.normalization.phrases:  # `women's rights` has three tokens
            found = self.vocabulary.id(self._splitter().word_for(word))
        return found

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.id, words), np.int64)

    def count(self, word: str) -> int:
        """Return how often the corpus has the word, or 0 if that is not known."""
        return int(self.vocabulary.counts[self.id(word)]) if word in self else 0

    def extended(self, words: Iterable[str]) -> "WordVectors":
        """Return these vectors, with a further row for each word that only subwords can give."""
        if self.composer is None:
            return self
        new = sorted({self.normalization(word) for word in set(words) if word not in self})
        composed = self.composer.compose(new)
        has_vector = np.count_nonzero(composed, axis=1) > 0
        counts = np.pad(self.vocabulary.counts, (0, has_vector.sum()))
        vocabulary = Vocabulary([*self.words, *compress(new, has_vector)], counts)
        matrix = np.vstack([self.matrix, composed[has_vector]])
        return replace(self, vocabulary=vocabulary, matrix=matrix)

    def similarity(self, a: str | np.ndarray, b: str | np.ndarray) -> float:
        """Return the cosine of two words or vectors, or 0 if either is zeros."""
        return float(self._direction(a) @ self._direction(b))

    def neighbors(
        self, word: str | np.ndarray, count: int = 10, min_count: int = 0
    ) -> list[tuple[str, float]]:
        """Return the words nearest to a word or a vector, with their cosines, nearest first."""
        return self._nearest(self._direction(word), count, [word], min_count)

    def analogy(self, a: str, b: str, c: str, count: int = 10) -> list[tuple[str, float]]:
        """Return the best answers to "a is to b as c is to what?" (3CosAdd), with their cosines."""
        target = self._direction(b) - self._direction(a) + self._direction(c)
        return self._nearest(self._direction(target), count, asked=[a, b, c])

    def embed(self, texts: Iterable[Text], language: str | None = None) -> np.ndarray:
        """Return the mean of each text's word vectors. A text is a string or a list of tokens."""
        parts = [self._embed_batch(batch, language) for batch in in_batches(texts)]
        return parts[0] if len(parts) == 1 else np.vstack([self.matrix[:0], *parts])

    def tokenize(self, text: Text, language: str | None = None) -> list[str]:
        """Return the words that `embed` looks up: as in the corpus, with its phrases joined."""
        if self.tokens:
            [ids] = self.tokens.ids([_as_string(text)])
            return list(map(self.tokens.tokenizer.id_to_token, ids))
        if isinstance(text, str):
            return self._splitter(language).split(text)
        words = self.normalization.joined(list(text))
        return [self.words[self.id(word)] if word in self else self._spell(word) for word in words]

    def _splitter(self, language: str | None = None) -> "Splitter":
        """Return the rule from a text to words, which is made once for each language."""
        if language not in self._splitters:
            from synvec.vectors.splitting import Splitter

            code = language_of(language or "") or self.normalization.language
            rule = replace(self.normalization, language=code)
            self._splitters[language] = Splitter(self.words, rule)
        return self._splitters[language]

    @cached_property
    def _splitters(self) -> dict[str | None, "Splitter"]:
        return {}

    def postprocessed(
        self, center: bool = False, remove_components: int = 0, subwords: bool = False
    ) -> "WordVectors":
        """Return the vectors with their mean subtracted and their top components projected out.

        With `subwords`, vectors that have no n-grams then get fitted ones.
        """
        check_postprocessing(center, remove_components, subwords, self.dim)
        vectors = self
        if center or remove_components:
            mean = self.matrix.mean(axis=0, dtype=np.float64)
            shift = mean if center else 0
            components = top_components(self.matrix, mean, remove_components)
            vectors = replace(self, matrix=project_out(self.matrix, shift, components))
            for name in ("subwords", "tokens"):
                if table := getattr(self, name):
                    rows = project_out(table.matrix, shift, components)
                    vectors = replace(vectors, **{name: replace(table, matrix=rows)})
        if subwords and vectors.composer is None:
            log.info("Fitting n-grams to %s words", f"{len(vectors):,}")
            vectors = replace(vectors, subwords=fit_subwords(vectors.words, vectors.matrix))
        return vectors

    def save(self, folder: str | Path) -> None:
        """Write the native format to a folder that does not exist yet."""
        write_native(Path(folder), self.contents)

    @property
    def contents(self) -> Contents:
        return Contents._make(getattr(self, name) for name in Contents._fields)

    @classmethod
    def load(
        cls, path: str | Path, *, lenient: bool = False, encoding: str | None = None
    ) -> "WordVectors":
        """Open a run directory, a native or Hub folder, or a file of word2vec, GloVe or fastText.

        A file is UTF-8 unless it has a byte-order mark or `encoding` is given. With `lenient`,
        invalid bytes in its words become U+FFFD.
        """
        check_flag("lenient", lenient)
        check_encoding("encoding", encoding)
        path = as_path(path)
        if not path.exists():
            raise SynvecError(f"{path} does not exist. Give a finished run or a vector file.")
        if (path / "modules.json").exists() or (path / "model.safetensors").exists():
            from synvec.vectors.formats.hub import read_hub

            vectors = cls(*read_hub(path))
        elif path.is_dir():
            return cls(*read_native(path))
        elif header := fasttext.read_header(path):
            vectors = cls(*fasttext.read_fasttext(path, header, encoding, lenient))
        else:
            vectors = cls(*read_word2vec(path, encoding, lenient))
        for note in vectors.notes:
            log.info("%s: %s", path, note)
        return vectors

    @classmethod
    def from_gensim(cls, keyed_vectors: "KeyedVectors") -> "WordVectors":
        """Copy gensim's `KeyedVectors`, such as `model.wv`."""
        return cls(*interop.read_gensim(keyed_vectors))

    @classmethod
    def from_spacy(cls, pipeline: "Language") -> "WordVectors":
        """Copy the vectors of a spaCy pipeline."""
        return cls(*interop.read_spacy(pipeline))

    def to_gensim(self) -> "KeyedVectors":
        """Return a copy as `KeyedVectors`, which do not normalize case and digits."""
        return interop.as_gensim(self.vocabulary, self.matrix)

    def to_spacy(self) -> "Language":
        """Return a blank spaCy pipeline with a copy of these vectors."""
        return interop.as_spacy(self.words, self.matrix, self.normalization)

    def to_sklearn(self, language: str | None = None) -> "TextEmbedder":
        """Return `embed` as a scikit-learn transformer."""
        from synvec.vectors.transformer import TextEmbedder

        return TextEmbedder(self, language).fit([])

    def to_torch(self, freeze: bool = True) -> Any:
        """Return a copy as an `nn.Embedding` that takes `ids`. An unknown word gives zeros."""
        return interop.as_torch(self.matrix, freeze)

    def look_up(self, words: Sequence[str]) -> np.ndarray:
        """Return each word's own row, or else one composed from its subwords, or else zeros."""
        return self._rows(words, self.ids(words))

    def _rows(self, words: Sequence[str], ids: np.ndarray) -> np.ndarray:
        is_unknown = ids == UNKNOWN
        rows = self.matrix[ids] if len(self) else np.zeros((len(ids), self.dim), np.float32)
        rows[is_unknown] = 0
        if self.composer:
            unknown = [self._spell(word) for word in compress(words, is_unknown)]
            rows[is_unknown] = self.composer.compose(unknown)
        return rows

    def _embed_batch(self, texts: list[Any], language: str | None) -> np.ndarray:
        """Embed texts that are all strings, or all lists of tokens."""
        if self.tokens:
            return self.tokens.embed(list(map(_as_string, texts)))
        if isinstance(texts[0], str):
            words, counts = self._splitter(language).count(texts)
            ids = self.vocabulary.ids(words)
        else:
            words, counts = count_items(list(map(self.normalization.joined, texts)))
            ids = self.ids(words)
        rows = self._rows(words, ids)
        return means(counts, rows, (ids != UNKNOWN) | rows.any(axis=1))

    def _spell(self, word: str) -> str:
        """Return an unknown word in the spelling from which its n-grams are taken."""
        return word if self.subwords and self.subwords.as_spelt else self.normalization(word)

    def _direction(self, query: str | np.ndarray) -> np.ndarray:
        """Return a word's vector, or a given vector, scaled to length one."""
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
        is_candidate = self.vocabulary.counts >= min_count
        is_candidate[left_out] = False
        rows = np.flatnonzero(is_candidate)
        nearest = rows[np.argsort(-cosines[rows], kind="stable")[:count]]
        return [(self.words[row], float(cosines[row])) for row in nearest]


def digest_vectors(vectors: WordVectors) -> str:
    """Return a short name that depends on the words, their vectors and their normalization."""
    parts = [vectors.words, _sha256(vectors.matrix), vectors.normalization.to_json()]
    subwords = vectors.subwords
    if subwords is not None:
        parts += [asdict(subwords.ngrams), _sha256(subwords.buckets), _sha256(subwords.matrix)]
    if vectors.tokens is not None:
        parts += [vectors.tokens.settings, _sha256(vectors.tokens.matrix)]
    return digest(parts)


def _as_string(text: Text) -> str:
    return text if isinstance(text, str) else " ".join(text)


def _sha256(array: np.ndarray) -> str:
    return hashlib.sha256(array.data).hexdigest()
