"""Going on from earlier vectors: `model.init_from`."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from synvec.errors import SynvecError
from synvec.models.tables import TableOwner
from synvec.normalize import Normalization
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN, Vocabulary

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Start:
    """Earlier vectors, with whatever else is left of the model that made them."""

    origin: str
    vectors: WordVectors
    freeze: bool
    weights: dict[str, np.ndarray] = field(default_factory=dict)  # by parameter name
    row_names: Mapping[str, Vocabulary | None] = field(default_factory=dict)  # of its tables
    exported: tuple[str, ...] = ()

    def check(self, model: TableOwner, normalization: Normalization) -> None:
        vectors, origin = self.vectors, f"The vectors in {self.origin}"
        if vectors.dim != model.dim:
            raise SynvecError(
                f"{origin} are {vectors.dim} wide, but model.dim is {model.dim}. "
                f"Set model.dim={vectors.dim}."
            )
        for key in ("lowercase", "digits"):
            if (theirs := getattr(vectors.normalization, key)) != getattr(normalization, key):
                setting = f"corpus.{key}={json.dumps(theirs)}"
                raise SynvecError(f"{origin} have {setting}. Set it too, or words would miss them.")
        ngrams = vectors.subwords and vectors.subwords.ngrams
        if ngrams and model.ngrams is None:
            log.warning(f"{origin} have subwords, which are lost without model.subwords=true.")
        elif ngrams and ngrams != model.ngrams:
            keys = " ".join(f"model.{key}={value}" for key, value in vars(ngrams).items())
            raise SynvecError(f"{origin} have other n-grams than this model. Set {keys}.")

    def apply(self, model: TableOwner) -> None:
        """Give a built model's old words their old vectors."""
        words = model.row_names()[model.exported[0]]
        assert words is not None
        old = self.vectors.vocabulary.ids(words.words)
        known = np.flatnonzero(old != UNKNOWN)
        log.info(f"{self.origin} has {len(known):,} of the corpus's {len(words):,} words.")
        if len(known) == 0:
            raise SynvecError(
                f"{self.origin} has none of the corpus's words. Check model.init_from."
            )
        if self.exported == model.exported:  # else the tables have other roles than they had
            self._restore_weights(model)
        used = set_vectors(model, known, self.vectors.matrix[old[known]], self.vectors)
        model.earlier = self.vectors if model.ngrams else replace(self.vectors, subwords=None)
        if self.freeze:
            for name, rows in zip(model.exported, (used, known), strict=False):
                index = torch.from_numpy(rows)
                model.frozen[name] = index, model.get_parameter(name).detach()[index]

    def _restore_weights(self, model: TableOwner) -> None:
        names = model.row_names()
        for name, parameter in model.named_parameters():
            values, ours = self.weights.get(name), parameter.detach().numpy()
            if values is None or name == model.exported[0]:
                continue
            if name in names:
                _copy_rows(values, self.row_names.get(name), ours, names[name])
            elif values.shape == ours.shape:
                ours[:] = values


def set_vectors(
    model: TableOwner, words: np.ndarray, vectors: np.ndarray, source: WordVectors | None = None
) -> np.ndarray:
    """Make the model export `vectors` for these words. Returns the rows that those depend on."""
    table, *others = (model.table_values(name) for name in model.exported)
    vectors = vectors - sum(other[words] for other in others)
    if model.composition is None:
        table[words] = vectors
        return words
    members, own_rows = model.composition.membership()[words], model.composition.own_rows
    if source is not None and source.subwords is not None:
        buckets = model.composition.buckets, source.subwords.buckets
        _, ours, theirs = np.intersect1d(*buckets, assume_unique=True, return_indices=True)
        table[own_rows + ours] = source.subwords.matrix[theirs]
    else:  # an n-gram starts as the mean of its words, so that a new word starts near its kin
        uses = members.sum(axis=0)
        table[uses > 0] = (members.T @ vectors)[uses > 0] / uses[uses > 0, None]
    table[words] += vectors * members.sum(axis=1)[:, None] - members @ table
    return np.unique(members.indices).astype(np.int64)


def _copy_rows(
    source: np.ndarray, old: Vocabulary | None, table: np.ndarray, new: Vocabulary | None
) -> None:
    """A word may have several rows in turn, as it has one for each slot of a window."""
    if not old or not new or (size := len(table) // len(new)) != len(source) // len(old):
        return
    width, rows = min(source.shape[1], table.shape[1]), old.ids(new.words).astype(np.int64)
    found = np.flatnonzero(rows != UNKNOWN)
    for slot in range(size):
        table[found * size + slot, :width] = source[rows[found] * size + slot, :width]
