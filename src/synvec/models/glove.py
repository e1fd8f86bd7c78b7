"""GloVe on any contexts (Li et al. 2017, section 3.3.3).

A pair that occurs x times has the loss ½ · min(1, (x / x_max)^alpha) · (w·c + b_w + b_c - log x)².
AdaGrad is that of Stanford's program: its accumulators start at 1, and add the square of
learning rate × gradient after each step.

Departures from the paper and its code:
- Eq. 4 lacks the square, which is a misprint.
- The authors export w + c for bound contexts too, which adds untrained noise to w. Here only
  unbound contexts are added.
- The tables are float32, biases start at zero, and gradients are not clipped.
"""

from typing import Any

import torch
from torch import Tensor, nn

from synvec.data.batches import Cooccurrences
from synvec.data.contexts import ContextData
from synvec.data.cooccurrences import CooccurrenceData
from synvec.errors import check_number
from synvec.models.sparse import SparseModel
from synvec.optim.fused import FusedOptimizer
from synvec.optim.fused_glove import FusedGloVe
from synvec.vocabulary import Vocabulary


class GloVe(SparseModel):
    """The product of a word and a context, plus their biases, predicts their log count."""

    data: CooccurrenceData

    def __init__(self, *, x_max: float, alpha: float, **settings: Any) -> None:
        super().__init__(**settings)
        check_number("model.alpha", alpha)
        self.x_max = x_max
        self.alpha = alpha

    def build(self, data: CooccurrenceData) -> None:
        super().build(data)
        self.add_table("words", len(data.vocabulary))
        self.add_table("contexts", data.extractor.n_contexts)
        self.word_biases = nn.Parameter(torch.zeros(len(data.vocabulary), 1))
        self.context_biases = nn.Parameter(torch.zeros(data.extractor.n_contexts, 1))

    def check_data(self, data: ContextData) -> None:
        super().check_data(data)
        if self.export == "auto" and data.contexts_are_words and self.exported == ("words",):
            self.exported = ("words", "contexts")

    def row_names(self) -> dict[str, Vocabulary | None]:
        names = super().row_names()
        return names | {"word_biases": names["words"], "context_biases": names["contexts"]}

    def chance_loss(self) -> float:
        counts = torch.from_numpy(self.data.cells.read(0, min(self.data.cells.n_cells, 10**5))[2])
        # 1 is added, since zero vectors have no loss on a corpus whose counts are all 1.
        return 0.5 * (self._weights(counts) * (1 + counts.log().square())).mean().item()

    def loss(self, batch: Cooccurrences) -> Tensor:
        """Eq. 4, with the residual squared and halved."""
        words = self.rows(self.words, batch.words)  # [cells, dim]
        contexts = self.rows(self.contexts, batch.contexts)
        biases = self.rows(self.word_biases, batch.words)  # [cells, 1]
        biases = biases + self.rows(self.context_biases, batch.contexts)
        residuals = (words * contexts).sum(1) + biases[:, 0] - batch.counts.log()
        return 0.5 * (self._weights(batch.counts) * residuals.square()).sum()

    def count_examples(self, batch: Cooccurrences) -> int:
        return len(batch.counts)

    def fused_optimizer(self, **settings: Any) -> FusedOptimizer:
        tables = [self.words, self.contexts, self.word_biases, self.context_biases]
        return FusedGloVe(tables, x_max=self.x_max, alpha=self.alpha, **settings)

    def _weights(self, counts: Tensor) -> Tensor:
        return (counts / self.x_max).clamp(max=1) ** self.alpha
