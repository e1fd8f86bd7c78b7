"""Fused AdaGrad for GloVe."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from synvec.batches import Cooccurrences
from synvec.kernels import glove
from synvec.optim.fused import FusedOptimizer, aligned_zeros, check_ids, require


class FusedGloVe(FusedOptimizer):
    """The tables are the words, the contexts, and a column of biases for each."""

    def __init__(
        self, tables: Sequence[Tensor], *, x_max: float, alpha: float, **settings: Any
    ) -> None:
        super().__init__(tables, **settings)
        self._weighting = float(x_max), float(alpha)
        for table in tables:
            self.state[table]["squares"] = aligned_zeros(*table.shape).add_(1).to(table.device)

    def _check_batch(self, batch: Cooccurrences) -> None:
        require(batch.words.shape == batch.contexts.shape == batch.counts.shape, "ragged cells")
        require(batch.counts.dtype == torch.float32, "counts must be float32")
        for ids, table in zip(2 * [batch.words, batch.contexts], self.tables, strict=True):
            check_ids(ids, len(table))

    def _accumulators(self) -> list[Tensor]:
        return [self.state[table]["squares"] for table in self.param_groups[0]["params"]]

    def _arguments(self, batch: Cooccurrences) -> tuple[Any, ...]:
        return *self.tables, *self._accumulators(), self.dim, *batch[:3], *self._weighting

    def _numba_kernel(self, batch: Cooccurrences) -> Callable[..., float]:
        return glove.train

    def _triton_kernel(self, batch: Cooccurrences) -> tuple[str, dict[str, Any]]:
        return "glove", {}
