"""Fused AdaGrad for GloVe."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from synvec.contexts.representations import pack
from synvec.data.batches import Cooccurrences
from synvec.kernels import glove
from synvec.kernels.lanes import aligned_rows
from synvec.optim.fused import FusedOptimizer, check_ids, require


class FusedGloVe(FusedOptimizer):
    """Trains on cells. Its tables are the words, the contexts, and a column of biases for each."""

    def __init__(
        self, tables: Sequence[Tensor], *, x_max: float, alpha: float, **settings: Any
    ) -> None:
        super().__init__(tables, **settings)
        self._weighting = float(x_max), float(alpha)
        sizes = 2 * self.id_counts()  # n-grams have no AdaGrad sums of their own
        for parameter, table, rows in zip(tables, self.tables, sizes, strict=True):
            squares = torch.from_numpy(aligned_rows(rows, table.shape[1])).add_(1)
            self.state[parameter]["squares"] = squares.to(table.device)

    def _check_batch(self, batch: Cooccurrences) -> None:
        require(batch.words.shape == batch.contexts.shape == batch.counts.shape, "ragged cells")
        require(batch.counts.dtype == torch.float32, "counts must be float32")
        sides = zip(self.ids(batch), self.id_counts(), self.tables[2:], strict=True)
        for ids, size, biases in sides:
            check_ids(ids, min(size, len(biases)))

    def ids(self, batch: Cooccurrences) -> list[Tensor]:
        return [batch.words, batch.contexts]

    def id_bounds(self, batch: Cooccurrences, examples: np.ndarray) -> list[np.ndarray]:
        return [examples, examples]

    def _accumulators(self) -> list[Tensor]:
        return [self.state[table]["squares"] for table in self.parameters]

    def _arguments(self, batch: Cooccurrences) -> tuple[Any, ...]:
        return *self.tables[2:], *self._accumulators(), self.dim, *batch[:3], *self._weighting

    def _train_with_numba(self, batch: Cooccurrences) -> Tensor:
        if self.subword_table is not None:
            # Sort the cells by word, so that a segment has few words to compose.
            ids = self.ids(batch)[self.subword_side].numpy()
            order = np.sort(pack(ids, np.arange(len(ids)))).astype(np.int32)
            columns = (torch.from_numpy(column.numpy()[order]) for column in batch[:3])
            batch = Cooccurrences._make([*columns, batch.n_tokens])
        return super()._train_with_numba(batch)

    def _numba_kernel(self, batch: Cooccurrences) -> Callable[..., float]:
        return glove.train

    def _triton_kernel(self, batch: Cooccurrences) -> tuple[str, dict[str, Any]]:
        return "glove", {}
