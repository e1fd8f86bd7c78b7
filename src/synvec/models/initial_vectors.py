"""Continue training from initial vectors, which `model.init_from` names."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from synvec.errors import SynvecError
from synvec.models.tables import EmbeddingTables
from synvec.normalize import Normalization
from synvec.vectors.subwords import Subwords
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN, Vocabulary

log = logging.getLogger(__name__)
_TOKENS_PER_WORD = 150  # 5M tokens of English have about 35,000 words that occur five times


@dataclass(frozen=True)
class InitialVectors:
    """Initial vectors, with any other weights that are left of the model that made them."""

    origin: str
    vectors: WordVectors
    freeze: bool
    weights: dict[str, np.ndarray] = field(default_factory=dict)  # by parameter name
    row_names: Mapping[str, Vocabulary | None] = field(default_factory=dict)  # by table name
    exported: tuple[str, ...] = ()

    @property
    def n_tokens(self) -> int:
        """The size of the text that the vectors have learnt from, and that training could erase.

        It is the sum of the words' counts, with an estimate for each word that has none. Most
        vector files have no counts, and a continued run has none for the words that it inherited.
        """
        if self.freeze:
            return 0
        counts = self.vectors.vocabulary.counts
        return int(np.where(counts > 0, counts, _TOKENS_PER_WORD).sum())

    def check(self, model: EmbeddingTables, normalization: Normalization) -> None:
        """Refuse vectors that do not suit the model or the corpus, and name the key to set."""
        vectors = self.vectors
        subject = f"The vectors in {self.origin}"
        if vectors.dim != model.dim:
            raise SynvecError(
                f"{subject} are {vectors.dim} wide, but model.dim is {model.dim}. "
                f"Set model.dim={vectors.dim}."
            )
        for key in ("lowercase", "digits"):
            value = getattr(vectors.normalization, key)
            if value != getattr(normalization, key):
                raise SynvecError(
                    f"{subject} have corpus.{key}={json.dumps(value)}. "
                    "Set it too, or words would miss them."
                )
        ngrams = vectors.subwords and vectors.subwords.ngrams
        if ngrams and model.ngrams is None:
            log.warning(f"{subject} have subwords, which are lost without model.subwords=true.")
        elif ngrams and ngrams != model.ngrams:
            keys = " ".join(f"model.{key}={value}" for key, value in vars(ngrams).items())
            raise SynvecError(f"{subject} have other n-grams than this model. Set {keys}.")

    def apply(self, model: EmbeddingTables) -> None:
        """Copy the vectors and weights into a built model, for the words that both have."""
        words = model.exported_words()
        old_ids = self.vectors.vocabulary.ids(words.words)
        known = np.flatnonzero(old_ids != UNKNOWN)
        log.info(f"{self.origin} has {len(known):,} of the corpus's {len(words):,} words.")
        if len(known) == 0:
            raise SynvecError(
                f"{self.origin} has none of the corpus's words. Check model.init_from."
            )
        if self.exported == model.exported:  # otherwise the tables have other roles than they had
            self._restore_weights(model)
        used = set_vectors(model, known, self.vectors.matrix[old_ids[known]], self.vectors.subwords)
        model.initial_vectors = (
            self.vectors if model.ngrams else replace(self.vectors, subwords=None)
        )
        if self.freeze:
            # Only the first exported table has rows for n-grams.
            for name, rows in zip(model.exported, (used, known), strict=False):
                index = torch.from_numpy(rows)
                model.frozen[name] = index, model.get_parameter(name).detach()[index]

    def _restore_weights(self, model: EmbeddingTables) -> None:
        row_names = model.row_names()
        for name, _ in model.named_parameters():
            if name not in self.weights or name == model.exported[0]:
                continue
            old = self.weights[name]
            new = model.table_values(name)
            if name in row_names:
                _copy_rows(old, self.row_names.get(name), new, row_names[name])
            elif old.shape == new.shape:
                new[:] = old


def set_vectors(
    model: EmbeddingTables, words: np.ndarray, vectors: np.ndarray, subwords: Subwords | None = None
) -> np.ndarray:
    """Make the model export `vectors` for these words, and return the rows that they depend on."""
    table, *others = map(model.table_values, model.exported)
    vectors = vectors - sum(other[words] for other in others)
    composition = model.composition
    if composition is None:
        table[words] = vectors
        return words
    members = composition.membership()[words]
    if subwords is not None:
        _, ours, theirs = np.intersect1d(
            composition.buckets, subwords.buckets, assume_unique=True, return_indices=True
        )
        table[composition.own_rows + ours] = subwords.matrix[theirs]
    else:
        # An n-gram starts as the mean of its words, so a new word starts near similarly spelt ones.
        n_words = members.sum(axis=0)
        is_used = n_words > 0
        table[is_used] = (members.T @ vectors)[is_used] / n_words[is_used, None]
    # Each word's own row makes up the difference between its mean and its vector.
    table[words] += vectors * members.sum(axis=1)[:, None] - members @ table
    return np.unique(members.indices).astype(np.int64)


def _copy_rows(
    old: np.ndarray, old_names: Vocabulary | None, new: np.ndarray, new_names: Vocabulary | None
) -> None:
    """Copy rows by their names. A name may have several in a row, one for each slot of a window."""
    if not old_names or not new_names:
        return
    slots = len(new) // len(new_names)
    if slots != len(old) // len(old_names):
        return
    width = min(old.shape[1], new.shape[1])
    old_ids = old_names.ids(new_names.words).astype(np.int64)
    found = np.flatnonzero(old_ids != UNKNOWN)
    for slot in range(slots):
        new[found * slots + slot, :width] = old[old_ids[found] * slots + slot, :width]
