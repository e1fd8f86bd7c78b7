"""The contract of a context type."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from synvec.corpus.base import Needs
from synvec.corpus.encoded import Block, EncodedCorpus


class ContextBags(NamedTuple):
    """The collection M: one bag for each token that has contexts. Flattened, it is P."""

    words: np.ndarray  # int32 [bags]
    offsets: np.ndarray  # int64 [bags + 1]
    contexts: np.ndarray  # int32 [pairs]
    labels: np.ndarray  # int32 [pairs], not negative
    weights: np.ndarray | None = None  # float32 [pairs], not negative; None is 1 for each

    @property
    def pair_words(self) -> np.ndarray:
        return np.repeat(self.words, np.diff(self.offsets))

    def one_pair_each(self) -> "ContextBags":
        return self._replace(words=self.pair_words, offsets=np.arange(len(self.contexts) + 1))

    def known(self) -> "ContextBags":
        """Without the pairs that have an `UNKNOWN` word or no weight, and without empty bags."""
        keep = (self.pair_words >= 0) & (self.contexts >= 0)
        if self.weights is not None:
            keep &= self.weights > 0
        offsets = np.concatenate([[0], np.cumsum(keep)])[self.offsets]
        filled = np.diff(offsets) > 0
        offsets = offsets[np.concatenate([[True], filled])]
        weights = None if self.weights is None else self.weights[keep]
        return ContextBags(
            self.words[filled], offsets, self.contexts[keep], self.labels[keep], weights
        )

    def checked(self, n_words: int) -> "ContextBags":
        """In the types that kernels take, which check no bounds. Raises `ValueError` if unsound."""
        kinds = np.int32, np.int64, np.int32, np.int32, np.float32
        arrays = (
            x if x is None else np.ascontiguousarray(x, k) for x, k in zip(self, kinds, strict=True)
        )
        bags = ContextBags._make(arrays)
        words, offsets, contexts, labels, weights = bags
        per_pair = [own for own in (contexts, labels, weights) if own is not None]
        if offsets.shape != (len(words) + 1,) or offsets[0] != 0 or (np.diff(offsets) < 0).any():
            raise ValueError("offsets must rise from 0, and be one longer than words")
        if any(own.shape != (offsets[-1],) for own in per_pair):
            raise ValueError("contexts, labels and weights must be as long as the last offset")
        if not all(0 <= own.min(initial=0) <= own.max(initial=0) < np.inf for own in per_pair[1:]):
            raise ValueError("labels and weights must be finite, and not negative")
        if max(words.max(initial=0), contexts.max(initial=0)) >= n_words:
            raise ValueError("words and contexts must be ids of the vocabulary")
        return bags.known()


class ContextType(ABC):
    """Finds each token's neighbours. A dataclass, whose fields key the prepared data."""

    needs: ClassVar[Needs] = "words"

    @abstractmethod
    def neighbors(
        self,
        corpus: EncodedCorpus,
        block: Block,
        visible: np.ndarray,
        shrink: np.random.Generator | None = None,
    ) -> ContextBags:
        """Bags whose contexts are the neighbours' word ids.

        `visible` is `block.tokens` with subsampled words made `UNKNOWN`; such a token is
        neither a word nor a context. A type with a window narrows it at random by `shrink`.
        """

    @abstractmethod
    def label_name(self, corpus: EncodedCorpus, label: int) -> str: ...

    def distances(self, labels: np.ndarray) -> np.ndarray:
        """How far each neighbour is from its word, for GloVe's 1/distance weights."""
        return np.ones_like(labels)
