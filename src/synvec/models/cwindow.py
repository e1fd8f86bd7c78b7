"""The continuous window and the structured skip-gram (Ling et al. 2015).

The predicted word has a vector w_j for each position j, and the inputs c_j are plain words. SSG
scores each pair as w_j·c_j, and CWindow scores the window as Σ w_j·c_j. So they are not bound GSG
and GBOW, whose inputs are bound and whose predicted words are exported.

As in the authors' wang2vec, gaps are closed, the window is fixed, the predicted vectors start at
zero, and SSG draws negatives for each pair. Unlike there, a negative may equal the word, and long
lines are not split.
"""

from typing import Any

import torch
from torch import Tensor, nn

from synvec.contexts.linear import Linear
from synvec.data.bags import BagData
from synvec.data.batches import BagBatch
from synvec.errors import SynvecError, check_choice
from synvec.models.sparse import BagModel, negative_sampling_losses
from synvec.optim.fused import FusedOptimizer
from synvec.optim.fused_bags import FusedWindow
from synvec.vocabulary import Vocabulary


class CWindow(BagModel):
    """The window's concatenated words predict the word in its middle.

    A predicted word has one vector for each slot of the window, and the plain input vectors are
    exported. Given one pair at a time, this is the structured skip-gram: `model=ssg`.
    """

    predicted: nn.Parameter

    def __init__(self, *, export: str, **settings: Any) -> None:
        check_choice("model.export", export, ("auto", "word"))
        super().__init__(export="word", **settings)

    def data_needs(self) -> dict[str, Any]:
        return {}  # its subwords are in the inputs, so negatives are never composed

    def check_data(self, data: Any) -> None:
        if not isinstance(data.context, Linear):
            raise SynvecError(
                "model=ssg and model=cwindow read positions in a window, so they need "
                "context=linear. For other contexts, use model=gsg or gbow representation=bound."
            )
        super().check_data(data)
        self.n_slots = 2 * data.context.window

    def row_names(self) -> dict[str, Vocabulary | None]:
        return dict.fromkeys(["words", "predicted"], self.vocabulary)

    def loss(self, batch: BagBatch) -> Tensor:
        inputs = self.rows(self.words, batch.contexts)  # [pairs, dim]
        targets = self.rows(self.predicted, batch.slot_rows(self.n_slots))
        scores = batch.sums(torch.einsum("pd,ptd->pt", inputs, targets))  # [bags, 1 + negatives]
        return negative_sampling_losses(scores[batch.offsets.diff() > 0]).sum()

    def fused_optimizer(self, **settings: Any) -> FusedOptimizer:
        return FusedWindow([self.words, self.predicted], n_slots=self.n_slots, **settings)

    def _add_tables(self, data: BagData) -> None:
        self.add_table("words", len(data.vocabulary))
        self.add_table("predicted", len(data.vocabulary) * self.n_slots, bound=0)
