"""A skip-gram whose loss is a hinge, with a setting of its own."""

from typing import Any

import torch

from synvec.extend import GSG, BagBatch


class Margin(GSG):
    """A word must outscore each of its negatives by `margin`."""

    def __init__(self, *, margin: float, **settings: Any) -> None:
        super().__init__(**settings)
        self.margin = margin

    def loss(self, batch: BagBatch) -> torch.Tensor:
        contexts = self.rows(self.contexts, batch.contexts)
        scores = batch.pair_products(contexts, self.rows(self.words, batch.targets))
        return batch.weighted((self.margin - scores[:, :1] + scores[:, 1:]).relu()).sum()
