"""GloVe on any contexts (Li et al. 2017, section 3.3.3)."""

from typing import Any

import torch
from torch import Tensor, nn

from synvec.batches import Cooccurrences
from synvec.data.cooccurrences import CooccurrenceData
from synvec.errors import check_number
from synvec.models.sparse import SparseModel, rows
from synvec.optim.fused import FusedOptimizer
from synvec.optim.fused_glove import FusedGloVe
from synvec.optim.recipes import Recipe


class GloVe(SparseModel):
    def __init__(
        self, *, dim: int, x_max: float, alpha: float, export: str, recipe: Recipe
    ) -> None:
        super().__init__(dim=dim, export=export, recipe=recipe)
        check_number("model.x_max", x_max, positive=True)
        check_number("model.alpha", alpha)
        self.x_max, self.alpha = x_max, alpha

    def build(self, data: CooccurrenceData) -> None:
        super().build(data)
        self.words = self._new_table(len(data.vocabulary), 0.5 / self.dim)
        self.contexts = self._new_table(data.extractor.n_contexts, 0.5 / self.dim)
        self.word_biases = nn.Parameter(torch.zeros(len(self.words), 1))
        self.context_biases = nn.Parameter(torch.zeros(len(self.contexts), 1))

    def loss(self, batch: Cooccurrences) -> Tensor:
        """Eq. 4, with the residual squared and halved."""
        products = (rows(self.words, batch.words) * rows(self.contexts, batch.contexts)).sum(1)
        biases = rows(self.word_biases, batch.words) + rows(self.context_biases, batch.contexts)
        residuals = products + biases[:, 0] - batch.counts.log()
        weights = (batch.counts / self.x_max).clamp(max=1) ** self.alpha
        return 0.5 * (weights * residuals.square()).sum()

    def count_examples(self, batch: Cooccurrences) -> int:
        return len(batch.counts)

    def fused_optimizer(self, **settings: Any) -> FusedOptimizer:
        tables = [self.words, self.contexts, self.word_biases, self.context_biases]
        return FusedGloVe(tables, x_max=self.x_max, alpha=self.alpha, **settings)

    def _default_export(self) -> str:
        return "sum" if self.data.contexts_are_words else "word"
