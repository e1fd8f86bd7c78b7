"""Whole sentences, shuffled within and batched by length, for the recurrent models."""

import logging
from threading import Lock
from typing import Any

import numpy as np
import torch

from synvec.corpus.encoded import EncodedCorpus
from synvec.data.base import TrainingData
from synvec.data.batches import ShuffledSentences
from synvec.disk.store import Store
from synvec.errors import SynvecError, check_integer
from synvec.vocabulary import UNK, UNKNOWN

log = logging.getLogger(__name__)
_HELD_OUT_SEED = 0  # not the run's, so that all runs on a corpus hold out the same sentences
_SORTING = Lock()


class SentenceData(TrainingData):
    """Makes batches of `batch_size` sentences. Rare words share the row after the vocabulary's.

    `held_out` sentences are kept for validation and as many for testing, but neither part takes
    more than a twentieth of the corpus.
    """

    def __init__(self, *, max_length: int, held_out: int, **step_settings: Any) -> None:
        super().__init__(**step_settings)
        check_integer("data.max_length", max_length, 2)
        check_integer("data.held_out", held_out)
        self.max_length = max_length
        self.held_out = held_out

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int, world_size: int) -> None:
        super().prepare(corpus, store, threads, world_size)
        self._lengths = np.diff(corpus.offsets).astype(np.int32)
        usable = np.flatnonzero((self._lengths >= 2) & (self._lengths <= self.max_length))
        self._check_and_report(len(usable))
        np.random.default_rng(_HELD_OUT_SEED).shuffle(usable)
        size = min(self.held_out, max(1, len(usable) // 20))
        self._validation, self._test, self._train = np.split(usable, [size, 2 * size])
        self._sorted: dict[int, np.ndarray] = {}
        self.n_batches = self.count_batches(len(self._train), min_steps=1)
        self.tokens_per_batch = float(self._lengths[self._train].sum() / self.n_batches)
        self.facts |= {"training_sentences": len(self._train), "held_out_sentences": 2 * size}

    def batch(self, epoch: int, index: int) -> ShuffledSentences:
        with _SORTING:
            if epoch not in self._sorted:  # keep the previous epoch, which threads may still need
                self._sorted = {e: s for e, s in self._sorted.items() if e == epoch - 1}
                self._sorted[epoch] = self._sort_by_length(epoch)
            sentences = self._sorted[epoch]
        start, stop = self.batch_range(len(sentences), index)
        return self._collate(sentences[start:stop], self.random(epoch, index))

    def validation_batches(self) -> list[ShuffledSentences]:
        sentences = self._validation[np.argsort(self._lengths[self._validation], kind="stable")]
        groups = np.array_split(sentences, -(-len(sentences) // self.batch_size))
        random = np.random.default_rng(_HELD_OUT_SEED)
        return [self._collate(group, random) for group in groups]

    def test_sentences(self) -> list[list[str]]:
        """Return the sentences that neither training nor validation sees."""
        words = [*self.vocabulary.words, UNK]
        blocks = (self.corpus.block(index, index + 1) for index in self._test)
        return [[words[token] for token in block.tokens] for block in blocks]

    def _check_and_report(self, n_usable: int) -> None:
        too_long = int((self._lengths > self.max_length).sum())
        self.facts |= {"too_long": too_long, "too_short": int((self._lengths < 2).sum())}
        if n_usable < max(10, 3 * self.world_size):
            raise SynvecError(
                f"Only {n_usable} sentences have 2 to {self.max_length} tokens ({too_long} are "
                "longer), which is too few to train on and to hold some out. Use more text, "
                "split it into sentences, or raise data.max_length."
            )
        if too_long:
            log.info(
                f"Left out {too_long:,} of {len(self._lengths):,} sentences, which are longer "
                f"than data.max_length={self.max_length}."
            )

    def _sort_by_length(self, epoch: int) -> np.ndarray:
        sentences = self.random(epoch, 0, 0).permutation(self._train)
        return sentences[np.argsort(self._lengths[sentences], kind="stable")]

    def _collate(self, sentences: np.ndarray, random: np.random.Generator) -> ShuffledSentences:
        lengths = self._lengths[sentences, None]
        places = np.arange(lengths.max(initial=1))
        mask = places < lengths
        tokens = self.corpus.tokens[self.corpus.offsets[sentences, None] + places * mask]
        tokens = np.where(tokens == UNKNOWN, len(self.vocabulary), tokens).astype(np.int64)
        rows, ordered = np.unique(tokens, return_inverse=True)
        shuffle = np.argsort(np.where(mask, random.random(mask.shape), 1 + places), axis=1)
        shuffled = np.take_along_axis(ordered.reshape(mask.shape), shuffle, axis=1)
        arrays = rows, shuffled, np.argsort(shuffle, axis=1), mask
        return ShuffledSentences._make([*map(torch.from_numpy, arrays), int(lengths.sum())])
