"""Fused SGD for the negative-sampling models."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from torch import Tensor

from synvec.data.batches import BagBatch
from synvec.kernels import negative_sampling
from synvec.optim.fused import FusedOptimizer, check_ids, count_updates, require

# The commonest words converge within one segment, so they lose nothing by being averaged.
_MAX_PRIVATE_ROWS = 64
_WORDS_PER_PRIVATE_ROW = 200
_SAMPLED_BAGS = 20_000


class _FusedBags(FusedOptimizer):
    """Trains on bags. Its two sides are the inputs (contexts) and the outputs (predicted words)."""

    n_slots = 1  # the output rows that each word has

    def _check_batch(self, batch: BagBatch) -> None:
        n_inputs, n_outputs = self.id_counts()
        offsets = batch.offsets.numpy()
        require(batch.targets.ndim == 2 and batch.targets.shape[1] > 0, "bags need targets")
        require(offsets.dtype == np.int64, "offsets must be int64")
        require(offsets.shape == (len(batch.targets) + 1,), "each bag needs an offset")
        require(offsets[0] == 0 and offsets[-1] == len(batch.contexts), "offsets miss the ends")
        require(bool((offsets[1:] >= offsets[:-1]).all()), "offsets must not fall")
        check_ids(batch.contexts, n_inputs)
        check_ids(batch.targets, n_outputs // self.n_slots)

    def _commonest_word_share(self, batch: BagBatch) -> float:
        sample = batch.targets.numpy()[:: len(batch.targets) // _SAMPLED_BAGS + 1, 0]
        return np.bincount(sample).max(initial=0) / max(len(sample), 1)

    def ids(self, batch: BagBatch) -> list[Tensor]:
        return [batch.contexts, batch.targets]

    def id_bounds(self, batch: BagBatch, examples: np.ndarray) -> list[np.ndarray]:
        return [batch.offsets.numpy()[examples], examples * batch.targets.shape[1]]

    def _arguments(self, batch: BagBatch) -> tuple[Any, ...]:
        return self.dim, batch.offsets

    def _with_private_rows(self, kernel: Callable[..., float]) -> Callable[..., float]:
        """Wrap a kernel so that each thread trains its own copy of the tables' first rows.

        The cores would otherwise compete for those rows. The threads do not see each other's
        changes to them, so the changes are averaged and not summed.
        """
        rows = self.private_rows if self.threads > 1 else 0
        if rows == "auto":
            rows = min(_MAX_PRIVATE_ROWS, min(self.id_counts()) // _WORDS_PER_PRIVATE_ROW)
        n_private = [rows, rows]
        if self.subword_table is not None:
            n_private[self.subword_side] = 0  # each thread has a local table anyway

        def train(*arguments: Any) -> float:
            tables = arguments[:2]
            copies, befores = zip(*map(negative_sampling.copy_rows, tables, n_private), strict=True)
            loss = kernel(*zip(copies, tables, strict=True), *arguments[2:])
            for table, copy, before in zip(tables, copies, befores, strict=True):
                negative_sampling.add_changes(table, copy, before, 1 / self.threads)
            return loss

        return train


class FusedSkipGram(_FusedBags):
    relaxed_ngram_rate_limit = 3.0  # less holds back the n-grams that rare words depend on

    def _updates(self, batch: BagBatch) -> list[Tensor]:
        repeats = None, batch.offsets.diff()[:, None]  # a target is updated by each of its contexts
        return list(map(count_updates, self.ids(batch), self.id_counts(), repeats))

    def _numba_kernel(self, batch: BagBatch) -> Callable[..., float]:
        return self._with_private_rows(negative_sampling.skip_gram(batch.targets.shape[1]))

    def _triton_kernel(self, batch: BagBatch) -> tuple[str, dict[str, Any]]:
        return "skip_gram", _target_keywords(batch)


class FusedBagOfWords(_FusedBags):
    def __init__(
        self, tables: Sequence[Tensor], *, average: bool, divide_gradient: bool, **settings: Any
    ) -> None:
        super().__init__(tables, **settings)
        self.average = average
        self.divide_gradient = divide_gradient

    def _numba_kernel(self, batch: BagBatch) -> Callable[..., float]:
        n_targets = batch.targets.shape[1]
        kernel = negative_sampling.bag_of_words(n_targets, self.average, self.divide_gradient)
        return self._with_private_rows(kernel)

    def _triton_kernel(self, batch: BagBatch) -> tuple[str, dict[str, Any]]:
        pooling = {"AVERAGE": self.average, "DIVIDE": self.divide_gradient}
        return "bag_of_words", _target_keywords(batch) | pooling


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

    def _updates(self, batch: BagBatch) -> list[Tensor]:
        ids = batch.contexts, batch.slot_rows(self.n_slots)
        return list(map(count_updates, ids, self.id_counts()))

    def _numba_kernel(self, batch: BagBatch) -> Callable[..., float]:
        return negative_sampling.continuous_window(batch.targets.shape[1], self.n_slots)

    def _triton_kernel(self, batch: BagBatch) -> tuple[str, dict[str, Any]]:
        return "continuous_window", _target_keywords(batch) | {"SLOTS": self.n_slots}


def _target_keywords(batch: BagBatch) -> dict[str, Any]:
    return dict.fromkeys(("n_targets", "TARGETS"), batch.targets.shape[1])
