"""The contract of a context type."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from synvec.corpus.base import Needs
from synvec.corpus.encoded import Block, EncodedCorpus, offsets_of


class ContextBags(NamedTuple):
    """Word-context pairs in bags. A bag is one token with all its contexts."""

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
        """Drop the pairs that have an `UNKNOWN` word or no weight, and the bags left empty."""
        keep = (self.pair_words >= 0) & (self.contexts >= 0)
        if self.weights is not None:
            keep &= self.weights > 0
        offsets = offsets_of(keep)[self.offsets]
        filled = np.diff(offsets) > 0
        offsets = offsets[np.append(True, filled)]
        weights = None if self.weights is None else self.weights[keep]
        return ContextBags(
            self.words[filled], offsets, self.contexts[keep], self.labels[keep], weights
        )

    def checked(self, n_words: int) -> "ContextBags":
        """Return the bags as kernels need them, which check no bounds, or raise `ValueError`."""
        dtypes = "i4", "i8", "i4", "i4", "f4"
        bags = ContextBags._make(
            None if array is None else np.ascontiguousarray(array, dtype)
            for array, dtype in zip(self, dtypes, strict=True)
        )
        words, offsets, contexts, labels, weights = bags
        amounts = [labels] if weights is None else [labels, weights]
        if offsets.shape != (len(words) + 1,) or offsets[0] != 0 or (np.diff(offsets) < 0).any():
            raise ValueError("offsets must rise from 0, and be one longer than words")
        if any(array.shape != (offsets[-1],) for array in [contexts, *amounts]):
            raise ValueError("contexts, labels and weights must be as long as the last offset")
        if not all(((array >= 0) & (array < np.inf)).all() for array in amounts):
            raise ValueError("labels and weights must be finite, and not negative")
        if max(words.max(initial=0), contexts.max(initial=0)) >= n_words:
            raise ValueError("words and contexts must be ids of the vocabulary")
        return bags.known()


class ContextType(ABC):
    """Finds each token's neighbours. A subclass is a dataclass, whose fields are its settings."""

    needs: ClassVar[Needs] = "words"

    @abstractmethod
    def neighbors(
        self,
        corpus: EncodedCorpus,
        block: Block,
        visible: np.ndarray,
        shrink: np.random.Generator | None = None,
    ) -> ContextBags:
        """Return bags whose contexts are the neighbours' word ids.

        `visible` is `block.tokens` with subsampled words made `UNKNOWN`; such a token is
        neither a word nor a context. A type with a window narrows it at random by `shrink`.
        """

    @abstractmethod
    def label_name(self, corpus: EncodedCorpus, label: int) -> str: ...

    def distances(self, labels: np.ndarray) -> np.ndarray:
        """Return how far each neighbour is from its word, for GloVe's 1/distance weights."""
        return np.ones_like(labels)
