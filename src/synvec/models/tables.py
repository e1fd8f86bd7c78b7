"""A model's embedding tables: name their rows, export them, and describe them in a checkpoint."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from synvec.errors import Diverged, SynvecError
from synvec.models.composition import Composition
from synvec.normalize import Normalization
from synvec.vectors.subwords import NGrams, Subwords
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN, Vocabulary

FORMAT_VERSION = 2


class EmbeddingTables(nn.Module):
    """Holds a model's tables. Its word vectors are the sum of those that `exported` names.

    Most models export one table. With subwords, the first exported table has a row for each
    n-gram's bucket after its words' rows.
    """

    vocabulary: Vocabulary
    normalization: Normalization
    saved_contexts: Vocabulary | None  # from a checkpoint, in a model that has no data
    exported: tuple[str, ...] = ("table",)

    def __init__(self, dim: int, ngrams: Sequence[int] | None) -> None:
        self.dim = dim
        self.ngrams = None if ngrams is None else NGrams(*ngrams)
        self.composition: Composition | None = None
        self.initial_vectors: WordVectors | None = None  # what `model.init_from` named
        self.frozen: dict[str, tuple[Tensor, Tensor]] = {}  # by table: row ids and values

    def row_names(self) -> dict[str, Vocabulary | None]:
        """Return the words or contexts that each table's first rows stand for, where known."""
        return {"table": self.vocabulary}

    def exported_words(self) -> Vocabulary:
        words = self.row_names()[self.exported[0]]
        assert words is not None
        return words

    def make_layers(self) -> None:
        """Make the submodules. Their sizes must not depend on the data."""

    def count_rows(self, table: str, own_rows: int) -> int:
        """Return the number of rows that a table needs, and set up its subwords if it has any."""
        if self.ngrams is None or table != self.exported[0]:
            return own_rows
        self.composition = Composition(self.ngrams, self.vocabulary.words, own_rows)
        return own_rows + len(self.composition.buckets)

    def restore_frozen_rows(self) -> None:
        for name, (rows, values) in self.frozen.items():
            table = self.get_parameter(name).detach()
            self.frozen[name] = rows.to(table.device), values.to(table.device)  # moved only once
            table.index_copy_(0, *self.frozen[name])

    def word_vectors(self) -> WordVectors:
        """Return the vectors as they stand now, with any initial words that the corpus lacks."""
        vocabulary = self.exported_words()
        first, *others = map(self.table_values, self.exported)
        subwords = None
        if self.composition is not None:
            first, subwords = self.composition.export(first)
        matrix = first[: len(vocabulary)].copy()
        for other in others:
            matrix += other
        if not np.isfinite(matrix).all():
            raise Diverged(
                "The vectors are no longer finite, so nothing was exported. Lower optimizer.lr."
            )
        vectors = WordVectors(vocabulary, matrix, self.normalization, subwords=subwords)
        return vectors if self.initial_vectors is None else _updated(self.initial_vectors, vectors)

    def table_values(self, name: str) -> np.ndarray:
        """Return a parameter as an array. On a CPU, that is the parameter's own memory."""
        return self.get_parameter(name).detach().to("cpu", torch.float32).numpy()

    def describe_tables(self) -> dict[str, Any]:
        """Return what `restore_tables` needs, in the plain types that torch's safe loader takes."""
        contexts = self.row_names().get("contexts", self.vocabulary)
        packed_contexts: Any = "words"
        if contexts is not self.vocabulary:
            packed_contexts = contexts and _pack_words(contexts)
        # Frozen vectors may take gigabytes, and the run's own vectors hold them unchanged.
        initial = None if self.frozen else self.initial_vectors
        return {
            "format_version": FORMAT_VERSION,
            "vocabulary": _pack_words(self.vocabulary),
            "contexts": packed_contexts,
            "normalization": self.normalization.to_json(),
            "exported": list(self.exported),
            "earlier": initial and _pack_vectors(initial),  # the initial vectors
            "is_frozen": bool(self.frozen),
        }

    def restore_tables(self, description: dict[str, Any], weights: dict[str, Tensor]) -> None:
        """Make empty parameters for a checkpoint's weights, with no corpus at hand."""
        if description["format_version"] > FORMAT_VERSION:
            raise SynvecError("This checkpoint was written by a later release. Upgrade synvec.")
        self.vocabulary = _unpack_words(description["vocabulary"])
        self.normalization = Normalization(**description["normalization"])
        self.exported = tuple(description["exported"])
        if description["earlier"]:
            self.initial_vectors = _unpack_vectors(description["earlier"], self.normalization)
        contexts = description["contexts"]
        if contexts == "words":
            self.saved_contexts = self.vocabulary
        else:
            self.saved_contexts = contexts and _unpack_words(contexts)
        self.make_layers()
        for name, weight in weights.items():
            if "." not in name:  # the others belong to the layers
                self.register_parameter(name, nn.Parameter(torch.empty_like(weight)))
        if self.ngrams is not None:
            _, buckets = self.ngrams.of(self.vocabulary.words)
            own_rows = len(weights[self.exported[0]]) - len(np.unique(buckets))
            self.composition = Composition(self.ngrams, self.vocabulary.words, own_rows)


def _updated(old: WordVectors, new: WordVectors) -> WordVectors:
    """Overwrite old words' vectors, and append the new words. Counts are the new corpus's."""
    rows = old.vocabulary.ids(new.words).astype(np.int64)
    added = np.flatnonzero(rows == UNKNOWN)
    rows[added] = len(old) + np.arange(len(added))
    matrix = np.pad(old.matrix, [(0, len(added)), (0, 0)])
    counts = np.zeros(len(matrix), np.int64)
    matrix[rows] = new.matrix
    counts[rows] = new.vocabulary.counts
    vocabulary = Vocabulary(old.words + [new.words[row] for row in added], counts)
    subwords = new.subwords
    if subwords is not None and old.subwords is not None:
        buckets = np.union1d(old.subwords.buckets, subwords.buckets)
        values = np.empty((len(buckets), new.dim), np.float32)
        for each in (old.subwords, subwords):
            values[np.searchsorted(buckets, each.buckets)] = each.matrix
        subwords = Subwords(subwords.ngrams, buckets, values)
    return WordVectors(vocabulary, matrix, new.normalization, subwords=subwords)


def _pack_words(vocabulary: Vocabulary) -> tuple[str, Tensor]:
    return json.dumps(vocabulary.words), torch.tensor(vocabulary.counts)  # a list loads slowly


def _unpack_words(packed: tuple[str, Tensor]) -> Vocabulary:
    return Vocabulary(json.loads(packed[0]), packed[1].cpu().numpy())


def _pack_vectors(vectors: WordVectors) -> dict[str, Any]:
    packed = {"words": _pack_words(vectors.vocabulary), "matrix": _as_tensor(vectors.matrix)}
    if vectors.subwords is not None:
        arrays = vectors.subwords.buckets, vectors.subwords.matrix
        packed["subwords"] = astuple(vectors.subwords.ngrams), *map(_as_tensor, arrays)
    return packed


def _as_tensor(array: np.ndarray) -> Tensor:
    """Share the array's memory. torch warns of a read-only one, though saving only reads it."""
    with warnings.catch_warnings(action="ignore"):
        return torch.from_numpy(array)


def _unpack_vectors(packed: dict[str, Any], normalization: Normalization) -> WordVectors:
    subwords = None
    if "subwords" in packed:
        ngrams, buckets, matrix = packed["subwords"]
        subwords = Subwords(NGrams(*ngrams), buckets.cpu().numpy(), matrix.cpu().numpy())
    vocabulary = _unpack_words(packed["words"])
    return WordVectors(vocabulary, packed["matrix"].cpu().numpy(), normalization, subwords=subwords)
