"""Fused SGD for the negative-sampling models."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from synvec.data.batches import BagBatch
from synvec.kernels import negative_sampling
from synvec.optim.fused import FusedOptimizer, check_ids, require

# So frequent a word finds its level within a piece, and loses nothing by being averaged.
_MOST_PRIVATE_ROWS, _WORDS_A_PRIVATE_ROW = 64, 200
_SAMPLED_BAGS = 20_000


class _FusedBags(FusedOptimizer):
    """The tables are the inputs (contexts) and the outputs (predicted words)."""

    n_slots = 1

    def _check_batch(self, batch: BagBatch) -> None:
        n_inputs, n_outputs = self._sizes()
        offsets = batch.offsets.numpy()
        require(batch.targets.ndim == 2 and batch.targets.shape[1] > 0, "bags need targets")
        require(offsets.dtype == np.int64, "offsets must be int64")
        require(offsets.shape == (len(batch.targets) + 1,), "each bag needs an offset")
        require(offsets[0] == 0 and offsets[-1] == len(batch.contexts), "offsets miss the ends")
        require(bool((offsets[1:] >= offsets[:-1]).all()), "offsets must not fall")
        check_ids(batch.contexts, n_inputs)
        check_ids(batch.targets, n_outputs // self.n_slots)

    def _commonest_share(self, batch: BagBatch) -> float:
        sample = batch.targets.numpy()[:: len(batch.targets) // _SAMPLED_BAGS + 1, 0]
        return np.bincount(sample).max(initial=0) / max(len(sample), 1)

    def ids(self, batch: BagBatch) -> list[Tensor]:
        return [batch.contexts, batch.targets]

    def _id_bounds(self, batch: BagBatch, cuts: np.ndarray) -> list[np.ndarray]:
        return [batch.offsets.numpy()[cuts], cuts * batch.targets.shape[1]]

    def _arguments(self, batch: BagBatch) -> tuple[Any, ...]:
        return self.dim, batch.offsets

    def _privately(self, kernel: Callable[..., float]) -> Callable[..., float]:
        suited = min(_MOST_PRIVATE_ROWS, min(self._sizes()) // _WORDS_A_PRIVATE_ROW)
        rows = self.private_rows if isinstance(self.private_rows, int) else suited
        private = [rows * (self.threads > 1)] * 2
        if self.composed is not None:
            private[self._side] = 0  # each thread composes its words for itself
        return partial(_with_private_rows, kernel, private, self.threads)


class FusedSkipGram(_FusedBags):
    calm_shared_rate = 3.0  # less holds back the n-grams that rare words depend on

    def _uses(self, batch: BagBatch) -> list[tuple[Tensor, Tensor]]:
        contexts, (targets, ones) = super()._uses(batch)
        return [contexts, (targets, ones * batch.offsets.diff()[:, None])]

    def _numba_kernel(self, batch: BagBatch) -> Callable[..., float]:
        return self._privately(negative_sampling.skip_gram(batch.targets.shape[1]))

    def _triton_kernel(self, batch: BagBatch) -> tuple[str, dict[str, Any]]:
        return "skip_gram", _targets(batch)


class FusedBagOfWords(_FusedBags):
    def __init__(
        self, tables: Sequence[Tensor], *, average: bool, divide_gradient: bool, **settings: Any
    ) -> None:
        super().__init__(tables, **settings)
        self.average, self.divide_gradient = average, divide_gradient

    def _numba_kernel(self, batch: BagBatch) -> Callable[..., float]:
        pooling = self.average, self.divide_gradient
        return self._privately(negative_sampling.bag_of_words(batch.targets.shape[1], *pooling))

    def _triton_kernel(self, batch: BagBatch) -> tuple[str, dict[str, Any]]:
        pooling = {"AVERAGE": self.average, "DIVIDE": self.divide_gradient}
        return "bag_of_words", _targets(batch) | pooling


class FusedWindow(_FusedBags):
    def __init__(self, tables: Sequence[Tensor], *, n_slots: int, **settings: Any) -> None:
        super().__init__(tables, **settings)
        self.n_slots = n_slots

    def _check_batch(self, batch: BagBatch) -> None:
        super()._check_batch(batch)
        require(batch.labels.shape == batch.contexts.shape, "each context needs a slot")
        check_ids(batch.labels, self.n_slots)

    def _arguments(self, batch: BagBatch) -> tuple[Any, ...]:
        return self.dim, batch.offsets, batch.labels

    def _uses(self, batch: BagBatch) -> list[tuple[Tensor, Tensor]]:
        rows = batch.targets[batch.owners] * self.n_slots + batch.labels[:, None]
        return [(ids, torch.ones_like(ids, dtype=torch.float32)) for ids in (batch.contexts, rows)]

    def _numba_kernel(self, batch: BagBatch) -> Callable[..., float]:
        return negative_sampling.continuous_window(batch.targets.shape[1], self.n_slots)

    def _triton_kernel(self, batch: BagBatch) -> tuple[str, dict[str, Any]]:
        return "continuous_window", _targets(batch) | {"SLOTS": self.n_slots}


def _with_private_rows(
    kernel: Callable[..., float], private: list[int], threads: int, *arguments: Any
) -> float:
    """Train on copies of the tables' first rows, for which the cores would otherwise compete.

    The threads do not see each other's changes to them, so those are averaged and not summed.
    """
    tables = arguments[:2]
    copies, befores = zip(*map(negative_sampling.copy_rows, tables, private), strict=True)
    loss = kernel(*zip(copies, tables, strict=True), *arguments[2:])
    for table, copy, before in zip(tables, copies, befores, strict=True):
        negative_sampling.add_changes(table, copy, before, 1 / threads)
    return loss


def _targets(batch: BagBatch) -> dict[str, Any]:
    return dict.fromkeys(("n_targets", "TARGETS"), batch.targets.shape[1])
