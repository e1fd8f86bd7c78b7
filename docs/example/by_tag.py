"""A window in which each neighbour counts by its part of speech."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from synvec.extend import ContextBags, Linear


@dataclass(frozen=True, kw_only=True)
class ByTag(Linear):
    """A tag that `weights` does not name has the weight `others`. A weight of 0 filters it out."""

    needs = "tags"
    weights: dict[str, float]
    others: float

    def neighbors(
        self, corpus: Any, block: Any, visible: np.ndarray, shrink: Any = None
    ) -> ContextBags:
        # Windows over the tokens' places, in place of their words, give each neighbour's place.
        places = np.where(visible >= 0, np.arange(len(visible), dtype=np.int32), -1)
        bags = super().neighbors(corpus, block, places, shrink)
        of_tag = np.array([self.weights.get(tag, self.others) for tag in corpus.tag_names])
        weights = of_tag[block.tags[bags.contexts]]
        words, contexts = visible[bags.words], visible[bags.contexts]
        return ContextBags(words, bags.offsets, contexts, bags.labels, weights)
