"""Models that are only lookup tables, which a fused kernel can train."""

from abc import abstractmethod
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer

from synvec.data.contexts import ContextData
from synvec.errors import SynvecError, check_choice
from synvec.kernels.lanes import CACHE_LINE
from synvec.models.base import EmbeddingModel
from synvec.optim.fused import FusedOptimizer, aligned_zeros
from synvec.optim.recipes import Fused, Recipe
from synvec.vectors.word_vectors import WordVectors


class SparseModel(EmbeddingModel):
    """Rows are padded with zeros to whole cache lines. No gradient ever moves those zeros."""

    data: ContextData
    words: nn.Parameter
    contexts: nn.Parameter

    def __init__(self, *, dim: int, export: str, recipe: Recipe) -> None:
        super().__init__(dim=dim, recipe=recipe)
        check_choice("model.export", export, ("auto", "word", "context", "sum"))
        self.export = export
        if isinstance(recipe, Fused) and not self._kernel_knows_the_loss():
            raise SynvecError(
                f"{type(self).__name__} has a loss of its own, which its parent's kernel would "
                "ignore. Use optimizer=adagrad or optimizer=sgd."
            )

    @abstractmethod
    def fused_optimizer(self, **settings: Any) -> FusedOptimizer: ...

    @property
    def training_path(self) -> str:
        return "fused" if isinstance(self.recipe, Fused) else "autograd"

    def check_data(self, data: ContextData) -> None:
        if self.export == "sum" and not data.contexts_are_words:
            raise SynvecError(
                "model.export=sum adds a word's two vectors, but these contexts are not words. "
                "Use model.export=word, or unbound linear or dependency contexts."
            )

    def make_optimizer(self) -> Optimizer:
        if not isinstance(self.recipe, Fused):
            return super().make_optimizer()
        self._fused = self.fused_optimizer(
            dim=self.dim,
            lr=self.recipe.lr,
            threads=self.data.threads,
            in_flight=self.recipe.in_flight,
            merge=self.recipe.merge,
        )
        return self._fused

    def transfer_batch_to_device(self, batch: Any, device: torch.device, index: int) -> Any:
        """A fused optimizer checks its batch on the host, and then moves what it needs."""
        if isinstance(self.recipe, Fused):
            return batch
        return super().transfer_batch_to_device(batch, device, index)

    def training_step(self, batch: Any, batch_index: int) -> Tensor:
        if not isinstance(self.recipe, Fused):
            return super().training_step(batch, batch_index)
        self._fused.submit(batch)
        return torch.zeros(())

    def backward(self, loss: Tensor, *args: Any, **kwargs: Any) -> None:
        if not isinstance(self.recipe, Fused):
            super().backward(loss, *args, **kwargs)

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        super().optimizer_step(*args, **kwargs)
        if isinstance(self.recipe, Fused):
            self.step_loss = self._fused.loss

    def word_vectors(self) -> WordVectors:
        choice = self._default_export() if self.export == "auto" else self.export
        if choice == "context":
            shared = self.data.contexts_are_words
            return self._export(self.contexts, None if shared else self.data.extractor.contexts)
        return self._export(self.words + self.contexts if choice == "sum" else self.words)

    def _kernel_knows_the_loss(self) -> bool:
        lineage = (vars(kind) for kind in type(self).__mro__)
        return "fused_optimizer" in next(members for members in lineage if "loss" in members)

    def _default_export(self) -> str:
        return "word"

    def _new_table(self, rows: int, bound: float) -> nn.Parameter:
        """Uniform on (-bound, bound)."""
        table = aligned_zeros(rows, -(-self.dim // CACHE_LINE) * CACHE_LINE)
        table[:, : self.dim].uniform_(-bound, bound)
        return nn.Parameter(table)


def rows(table: Tensor, ids: Tensor) -> Tensor:
    """`table[ids]`, with a sparse gradient."""
    return functional.embedding(ids.long(), table, sparse=True)


def negative_sampling_loss(scores: Tensor) -> Tensor:
    """-log σ(score) in column 0, the word's; -log σ(-score) in the others, the negatives'."""
    return -functional.logsigmoid(scores[:, 0]).sum() - functional.logsigmoid(-scores[:, 1:]).sum()
