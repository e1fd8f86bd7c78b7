"""Generalised skip-gram (Li et al. 2017, section 3.3.2).

With w the word, c a context and n the negatives, a pair's loss is -log σ(w·c) - Σ log σ(-n·c).

Departures from the paper, which GBOW shares:
- Eq. 3 subtracts log σ(n·c), which is a misprint.
- There is a bag for each token, as in the authors' code, and not for each word of the vocabulary.
- A subsampled token is neither a word nor a context. The authors' code draws for each pair.
- The blocks of the corpus are visited in a new order in each epoch.

A bag's pairs share their negatives, and GSG takes one step for up to 32 of them, unless
`model.independent_negatives` is set. As in the authors' code, a negative may equal the word, and
the predicted words are exported. word2vec exports the inputs.
"""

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
