"""A model's tables: what their rows stand for, how they are exported, and how a checkpoint
keeps that without the corpus."""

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


class TableOwner(nn.Module):
    """The vectors are the sum of the tables named in `exported`, of which there is mostly one.

    With subwords, the first of them has a row for each n-gram's bucket after its words' rows.
    """

    vocabulary: Vocabulary
    normalization: Normalization
    recalled_contexts: Vocabulary | None  # in a model that has no data to name them
    exported: tuple[str, ...] = ("table",)

    def __init__(self, dim: int, ngrams: Sequence[int] | None) -> None:
        self.dim, self.ngrams = dim, None if ngrams is None else NGrams(*ngrams)
        self.composition: Composition | None = None
        self.earlier: WordVectors | None = None  # the vectors that training went on from
        self.frozen: dict[str, tuple[Tensor, Tensor]] = {}  # a table's rows, and their values

    def row_names(self) -> dict[str, Vocabulary | None]:
        """For each table, the words or contexts of its first rows; None where they are unknown."""
        return {"table": self.vocabulary}

    def choose_export(self, contexts_are_words: bool) -> None:
        """Set `exported`, where it depends on the contexts."""

    def make_layers(self) -> None:
        """Make the submodules. Their sizes must not depend on the data."""

    def count_rows(self, table: str, own_rows: int) -> int:
        """The number of rows that a table needs: its own, and any for subwords."""
        if self.ngrams is None or table != self.exported[0]:
            return own_rows
        self.composition = Composition(self.ngrams, self.vocabulary.words, own_rows)
        return own_rows + len(self.composition.buckets)

    def restore_frozen_rows(self) -> None:
        for name, (rows, values) in self.frozen.items():
            table = self.get_parameter(name).detach()
            self.frozen[name] = rows, values = rows.to(table.device), values.to(table.device)
            table.index_copy_(0, rows, values)

    def export_table(self) -> WordVectors:
        vocabulary = self.row_names()[self.exported[0]]
        assert vocabulary is not None
        first, *others = (self.table_values(name) for name in self.exported)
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
        return vectors if self.earlier is None else _updated(self.earlier, vectors)

    def table_values(self, name: str) -> np.ndarray:
        """On a CPU, this is the table's own memory."""
        return getattr(self, name).detach().to("cpu", torch.float32).numpy()

    def describe_tables(self) -> dict[str, Any]:
        """As the plain values and tensors that torch's safe loader takes."""
        contexts = self.row_names().get("contexts", self.vocabulary)
        return {
            "format_version": FORMAT_VERSION,
            "vocabulary": _pack_words(self.vocabulary),
            "contexts": "words"
            if contexts is self.vocabulary
            else contexts and _pack_words(contexts),
            "normalization": self.normalization.to_json(),
            "exported": list(self.exported),
            # Frozen vectors are in the run's own, unchanged, and may take gigabytes.
            "earlier": None if self.frozen else self.earlier and _pack_vectors(self.earlier),
            "is_frozen": bool(self.frozen),
        }

    def recall_tables(self, description: dict[str, Any], weights: dict[str, Tensor]) -> None:
        """Get ready for a checkpoint's weights, with no corpus at hand."""
        if description["format_version"] > FORMAT_VERSION:
            raise SynvecError("This checkpoint was written by a later release. Upgrade synvec.")
        self.vocabulary = _unpack_words(description["vocabulary"])
        self.normalization = Normalization(**description["normalization"])
        self.exported = tuple(description["exported"])
        if description["earlier"]:
            self.earlier = _unpack_vectors(description["earlier"], self.normalization)
        names = description["contexts"]
        self.recalled_contexts = (
            self.vocabulary if names == "words" else names and _unpack_words(names)
        )
        self.make_room(weights)

    def make_room(self, weights: dict[str, Tensor]) -> None:
        self.make_layers()
        for name in (name for name in weights if "." not in name):
            self.register_parameter(name, nn.Parameter(torch.empty_like(weights[name])))
        if self.ngrams is not None:
            self.composition = Composition.of_table(
                self.ngrams, self.vocabulary.words, len(weights[self.exported[0]])
            )


def _updated(old: WordVectors, new: WordVectors) -> WordVectors:
    """The old words in their places, and then the new ones. The counts are the new corpus's."""
    rows = old.vocabulary.ids(new.words).astype(np.int64)
    added = np.flatnonzero(rows == UNKNOWN)
    rows[added] = len(old) + np.arange(len(added))
    matrix = np.pad(old.matrix, [(0, len(added)), (0, 0)])
    counts = np.zeros(len(matrix), np.int64)
    matrix[rows], counts[rows] = new.matrix, new.vocabulary.counts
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
    packed = {"words": _pack_words(vectors.vocabulary), "matrix": _shared(vectors.matrix)}
    if (parts := vectors.subwords) is not None:
        packed["subwords"] = astuple(parts.ngrams), _shared(parts.buckets), _shared(parts.matrix)
    return packed


def _shared(array: np.ndarray) -> Tensor:
    """Without a copy. torch warns of a read-only array, though saving writes nothing to it."""
    with warnings.catch_warnings(action="ignore"):
        return torch.from_numpy(array)


def _unpack_vectors(packed: dict[str, Any], normalization: Normalization) -> WordVectors:
    subwords = None
    if "subwords" in packed:
        ngrams, buckets, matrix = packed["subwords"]
        subwords = Subwords(NGrams(*ngrams), buckets.cpu().numpy(), matrix.cpu().numpy())
    vocabulary, matrix = _unpack_words(packed["words"]), packed["matrix"].cpu().numpy()
    return WordVectors(vocabulary, matrix, normalization, subwords=subwords)
