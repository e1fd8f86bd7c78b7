"""Generalised skip-gram (Li et al. 2017, section 3.3.2)."""

from typing import Any

from torch import Tensor

from synvec.data.batches import BagBatch
from synvec.models.sparse import BagModel, negative_sampling_losses
from synvec.optim.fused import FusedOptimizer
from synvec.optim.fused_bags import FusedSkipGram


class GSG(BagModel):
    """Each context predicts the word against negatives, which are words too."""

    def loss(self, batch: BagBatch) -> Tensor:
        """Eq. 3, with log σ(-w·c) for a negative."""
        contexts = self.rows(self.contexts, batch.contexts)  # [pairs, dim]
        targets = self.rows(self.words, batch.targets)  # [bags, 1 + negatives, dim]
        losses = negative_sampling_losses(batch.pair_products(contexts, targets))
        return batch.weighted(losses).sum()

    def count_examples(self, batch: BagBatch) -> int:
        return len(batch.contexts)

    def fused_optimizer(self, **settings: Any) -> FusedOptimizer:
        return FusedSkipGram([self.contexts, self.words], **settings)
