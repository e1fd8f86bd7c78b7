"""A bag of words that learns how much each position counts (Mikolov et al. 2018)."""

from typing import Any

import torch

from synvec.extend import GBOW, BagBatch, negative_sampling_losses


class PositionWeights(GBOW):
    """Each context is multiplied, number by number, by a vector for its place in the window."""

    def build(self, data: Any) -> None:
        super().build(data)
        self.add_table("positions", rows=2 * data.context.window)
        torch.nn.init.ones_(self.positions)

    def loss(self, batch: BagBatch) -> torch.Tensor:
        contexts = self.rows(self.contexts, batch.contexts)  # [pairs, dim]
        weights = self.rows(self.positions, batch.labels)  # a linear context's label is its place
        pooled = self.pooled(contexts * weights, batch)  # [bags, dim]
        scores = batch.bag_products(pooled, self.rows(self.words, batch.targets))
        return negative_sampling_losses(scores).sum()
