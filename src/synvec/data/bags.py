"""Bags of contexts with their negatives, made on the fly: P would not fit on a disk."""

from functools import partial
from typing import Any

import numpy as np
import torch

from synvec.contexts.extractor import split_evenly
from synvec.corpus.encoded import EncodedCorpus
from synvec.data.batches import BagBatch
from synvec.data.contexts import ContextData
from synvec.disk.store import Store
from synvec.kernels import sampling


class BagData(ContextData):
    """`batch_size` counts tokens. With `single_pairs`, every pair is a bag of its own."""

    def __init__(
        self,
        *,
        negatives: int,
        noise_exponent: float,
        subsample: float,
        shrink_window: bool,
        single_pairs: bool,
        negative_span: int,
        least_negative_span: int = 1,
        **context_settings: Any,
    ) -> None:
        super().__init__(**context_settings)
        self.negatives, self.noise_exponent, self.subsample = negatives, noise_exponent, subsample
        self.shrink_window, self.single_pairs = shrink_window, single_pairs
        self.negative_span = max(negative_span, least_negative_span)
        self._least_span = least_negative_span

    def settle(self, n_tokens: int, auto_epochs: float) -> dict[str, Any]:
        """A span that the model would keep anyway is no setting of the user's."""
        span = self.negative_span if self.negative_span > self._least_span else 1
        return super().settle(n_tokens, auto_epochs) | {"negative_span": span}

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int, world_size: int) -> None:
        super().prepare(corpus, store, threads, world_size)
        self.n_batches = self.count_batches(corpus.n_tokens)
        self._bounds = split_evenly(corpus, self.n_batches)
        self._noise = sampling.alias_table(self.vocabulary.counts ** float(self.noise_exponent))
        self._keep_chances = keep_chances(corpus.vocabulary.counts, self.subsample)

    def batch(self, epoch: int, index: int) -> BagBatch:
        random = self.random(epoch, index)
        subsample_seed, noise_seed = random.integers(2**62, size=2).tolist()
        subsample = partial(
            sampling.subsample, keep_chances=self._keep_chances, seed=subsample_seed
        )
        start, stop = self._bounds[index : index + 2]
        bags = self.extractor.bags(start, stop, subsample, random if self.shrink_window else None)
        if self.single_pairs:
            bags = bags.one_pair_each()
        targets = sampling.with_negatives(
            bags.words, self.negatives, self._noise, noise_seed, self.negative_span
        )
        arrays = targets, bags.offsets, bags.contexts, bags.labels
        n_tokens = int(self.corpus.offsets[stop] - self.corpus.offsets[start])
        weights = None if bags.weights is None else torch.from_numpy(bags.weights)
        return BagBatch._make([*map(torch.from_numpy, arrays), n_tokens, weights])


def keep_chances(counts: np.ndarray, threshold: float) -> np.ndarray:
    """word2vec's rule: sqrt(t / f) + t / f for a word of frequency f. At t = 0, all are kept."""
    if threshold == 0:
        return np.ones(len(counts), np.float32)
    ratio = threshold * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)
