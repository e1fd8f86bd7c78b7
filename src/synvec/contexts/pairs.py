"""The user's own contexts, from a file of pairs."""

from dataclasses import dataclass

import numpy as np

from synvec.contexts.base import ContextBags, ContextType
from synvec.corpus.encoded import Block, EncodedCorpus


@dataclass(frozen=True)
class Pairs(ContextType):
    """A pair file is encoded with one bag a sentence: the word, then its contexts."""

    needs = "pairs"

    def neighbors(
        self,
        corpus: EncodedCorpus,
        block: Block,
        visible: np.ndarray,
        shrink: np.random.Generator | None = None,
    ) -> ContextBags:
        starts = block.offsets[:-1]
        offsets = block.offsets - np.arange(len(block.offsets))
        contexts = np.delete(visible, starts)
        return ContextBags(visible[starts], offsets, contexts, np.zeros_like(contexts)).known()

    def label_name(self, corpus: EncodedCorpus, label: int) -> str:
        return ""
