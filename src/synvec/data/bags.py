"""Batches of bags with their negatives. They are made on the fly, as no disk would hold them."""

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
    """Makes a bag of each token's contexts, or with `single_pairs` a bag of each pair.

    `batch_size` counts tokens.
    """

    def __init__(
        self,
        *,
        negatives: int,
        noise_exponent: float,
        subsample: float,
        shrink_window: bool,
        single_pairs: bool,
        negative_span: int,
        min_negative_span: int = 1,
        **context_settings: Any,
    ) -> None:
        super().__init__(**context_settings)
        self.negatives = negatives
        self.noise_exponent = noise_exponent
        self.subsample = subsample
        self.shrink_window = shrink_window
        self.single_pairs = single_pairs
        self.negative_span = max(negative_span, min_negative_span)
        self._min_span = min_negative_span

    def resolve_settings(self, n_tokens: int, auto_epochs: float) -> dict[str, Any]:
        # A span within the model's own minimum has no effect, so it must not make a new run.
        span = self.negative_span if self.negative_span > self._min_span else 1
        return super().resolve_settings(n_tokens, auto_epochs) | {"negative_span": span}

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int, world_size: int) -> None:
        super().prepare(corpus, store, threads, world_size)
        self.n_batches = self.count_batches(corpus.n_tokens)
        self._bounds = split_evenly(corpus, self.n_batches)
        self._noise = sampling.alias_table(self.vocabulary.counts ** float(self.noise_exponent))
        self._keep_probabilities = keep_probabilities(corpus.vocabulary.counts, self.subsample)

    def batch(self, epoch: int, index: int) -> BagBatch:
        random = self.random(epoch, index)
        subsample_seed, noise_seed = random.integers(2**62, size=2).tolist()
        subsample = partial(
            sampling.subsample, keep_probabilities=self._keep_probabilities, seed=subsample_seed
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


def keep_probabilities(counts: np.ndarray, threshold: float) -> np.ndarray:
    """Return the probability that subsampling keeps each word. A threshold of 0 keeps all.

    The rule is word2vec's: sqrt(t / f) + t / f, for the threshold t and the frequency f.
    """
    if threshold == 0:
        return np.ones(len(counts), np.float32)
    ratio = threshold * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)
