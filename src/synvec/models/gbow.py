"""Generalised bag-of-words (Li et al. 2017, section 3.3.1).

The loss is GSG's, with the bag's pooled contexts in place of one context. gsg.py lists the
departures that the two share. The paper sums the contexts. By default they are averaged and each
gets the whole gradient, as in the authors' code and in word2vec.
"""

from typing import Any

from torch import Tensor

from synvec.data.batches import BagBatch
from synvec.errors import check_choice
from synvec.models.sparse import BagModel, negative_sampling_losses
from synvec.optim.fused import FusedOptimizer
from synvec.optim.fused_bags import FusedBagOfWords


class GBOW(BagModel):
    """A bag's pooled contexts predict its word.

    `pooling` is `sum` (the paper), `mean`, or `word2vec`: the mean, with the sum's gradient.
    """

    def __init__(self, *, pooling: str, **settings: Any) -> None:
        super().__init__(**settings)
        check_choice("model.pooling", pooling, ("sum", "mean", "word2vec"))
        self.average = pooling != "sum"
        self.divide_gradient = pooling == "mean"

    def loss(self, batch: BagBatch) -> Tensor:
        """Eq. 2, with log σ(-w·c) for a negative."""
        pooled = self.pooled(self.rows(self.contexts, batch.contexts), batch)  # [bags, dim]
        scores = batch.bag_products(pooled, self.rows(self.words, batch.targets))
        return (negative_sampling_losses(scores) * (batch.offsets.diff() > 0)[:, None]).sum()

    def pooled(self, contexts: Tensor, batch: BagBatch) -> Tensor:
        """Pool `[pairs, dim]` into `[bags, dim]`, as `model.pooling` says.

        The fused kernels do not call this. They get only `average` and `divide_gradient`.
        """
        summed = batch.sums(contexts)
        if not self.average:
            return summed
        mean = summed / batch.sums(contexts.new_ones(len(contexts), 1)).clamp(min=1e-9)
        return mean if self.divide_gradient else summed + (mean - summed).detach()

    def fused_optimizer(self, **settings: Any) -> FusedOptimizer:
        return FusedBagOfWords(
            [self.contexts, self.words],
            average=self.average,
            divide_gradient=self.divide_gradient,
            **settings,
        )
