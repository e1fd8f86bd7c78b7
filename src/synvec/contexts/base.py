"""The contract of a context type."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from synvec.corpus.encoded import Block, EncodedCorpus


class ContextBags(NamedTuple):
    """The collection M: one bag for each token that has contexts. Flattened, it is P."""

    words: np.ndarray  # int32 [bags]
    offsets: np.ndarray  # int64 [bags + 1]
    contexts: np.ndarray  # int32 [pairs]
    labels: np.ndarray  # int32 [pairs], not negative

    @property
    def pair_words(self) -> np.ndarray:
        return np.repeat(self.words, np.diff(self.offsets))

    def one_pair_each(self) -> "ContextBags":
        return self._replace(words=self.pair_words, offsets=np.arange(len(self.contexts) + 1))

    def known(self) -> "ContextBags":
        """Without the pairs whose word or context is `UNKNOWN`, and without empty bags."""
        keep = (self.pair_words >= 0) & (self.contexts >= 0)
        offsets = np.concatenate([[0], np.cumsum(keep)])[self.offsets]
        filled = np.diff(offsets) > 0
        offsets = offsets[np.concatenate([[True], filled])]
        return ContextBags(self.words[filled], offsets, self.contexts[keep], self.labels[keep])


class ContextType(ABC):
    """Finds each token's neighbours. A dataclass, whose fields key the prepared data."""

    needs: ClassVar[Literal["words", "trees", "pairs"]] = "words"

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
