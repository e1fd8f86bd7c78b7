"""Generalised bag-of-words (Li et al. 2017, section 3.3.1)."""

from typing import Any

import torch
from torch import Tensor

from synvec.data.batches import BagBatch
from synvec.errors import check_choice
from synvec.models.sparse import BagModel, negative_sampling_loss
from synvec.optim.fused import FusedOptimizer
from synvec.optim.fused_bags import FusedBagOfWords


class GBOW(BagModel):
    """A bag's pooled contexts predict its word.

    `pooling` is `sum` (the paper), `mean`, or `word2vec`: the mean, with the sum's gradient.
    """

    def __init__(self, *, pooling: str, **settings: Any) -> None:
        super().__init__(**settings)
        check_choice("model.pooling", pooling, ("sum", "mean", "word2vec"))
        self.average, self.divide_gradient = pooling != "sum", pooling == "mean"

    def loss(self, batch: BagBatch) -> Tensor:
        """Eq. 2, with log σ(-w·c) for a negative."""
        contexts = self.rows(self.contexts, batch.contexts)
        sizes = batch.offsets.diff()[:, None]
        summed = contexts.new_zeros(len(sizes), contexts.shape[1])
        summed = summed.index_add(0, batch.owners, contexts)
        pooled = summed / sizes.clamp(min=1) if self.average else summed
        if not self.divide_gradient:
            pooled = summed + (pooled - summed).detach()
        scores = torch.einsum("bd,btd->bt", pooled, self.rows(self.words, batch.targets))
        return negative_sampling_loss(scores[sizes[:, 0] > 0])

    def fused_optimizer(self, **settings: Any) -> FusedOptimizer:
        return FusedBagOfWords(
            [self.contexts, self.words],
            average=self.average,
            divide_gradient=self.divide_gradient,
            **settings,
        )
