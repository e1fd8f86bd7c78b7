"""Optimizers whose `step` is one kernel: the loss, its gradient and the update together."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from synvec.batches import BagBatch, Cooccurrences
from synvec.kernels import glove, negative_sampling
from synvec.kernels.lanes import LANES
from synvec.optim.merging import Merger

_PIECES_A_THREAD = 16  # so that a thread that falls behind leaves its work to the others


class FusedOptimizer(torch.optim.Optimizer):
    """`submit` a batch, then `step`; `loss` is then the batch's summed loss.

    Threads write to the tables without locks (Hogwild). Kernels check no bounds, so every
    batch is checked here.
    """

    loss: Tensor

    def __init__(
        self, tables: Sequence[Tensor], *, dim: int, lr: float, threads: int, merge: str
    ) -> None:
        super().__init__(tables, {"lr": lr})
        self.dim, self.threads = dim, threads
        self._merger = Merger(merge)
        self._batch: Any = None

    @property
    def tables(self) -> list[Tensor]:
        return [table.detach() for table in self.param_groups[0]["params"]]

    def submit(self, batch: BagBatch | Cooccurrences) -> None:
        self._batch = batch

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        output = None if closure is None else closure()
        batch, self._batch = self._batch, None
        self._check_tables()
        with self._merger.merging(self.tables, self._accumulators()):
            self.loss = self._train(batch, float(self.param_groups[0]["lr"]))
        return output

    def check(self, batch: Any) -> None:
        """Raise `ValueError` if the batch would take a kernel out of bounds."""
        raise NotImplementedError

    def _cpu_call(self, batch: Any) -> tuple[Callable[..., float], tuple[Any, ...]]:
        """The kernel, and its arguments before `rate, start, stop`."""
        raise NotImplementedError

    def _accumulators(self) -> list[Tensor]:
        return []

    def _train(self, batch: Any, rate: float) -> Tensor:
        self.check(batch)
        kernel, arguments = self._cpu_call(batch)
        arguments = _as_arrays(arguments)
        cuts = np.linspace(0, len(batch[0]), self.threads * _PIECES_A_THREAD + 1).astype(int)
        with ThreadPoolExecutor(self.threads) as pool:
            losses = pool.map(lambda span: kernel(*arguments, rate, *span), pairwise(cuts))
            return torch.tensor(sum(losses), dtype=torch.float64)

    def _check_tables(self) -> None:
        width = -(-self.dim // LANES) * LANES
        _require(all(table.shape[1] >= width for table in self.tables[:2]), "rows are not padded")
        for table in self.tables + self._accumulators():
            _require(table.dtype == torch.float32, "tables must be float32")
            _require(table.is_contiguous(), "tables must be contiguous")


class _FusedBags(FusedOptimizer):
    """The tables are the inputs (contexts) and the outputs (predicted words)."""

    n_slots = 1

    def check(self, batch: BagBatch) -> None:
        inputs, outputs = self.tables
        offsets = batch.offsets.numpy()
        _require(batch.targets.ndim == 2 and batch.targets.shape[1] > 0, "bags need targets")
        _require(offsets.shape == (len(batch.targets) + 1,), "each bag needs an offset")
        _require(offsets[0] == 0 and offsets[-1] == len(batch.contexts), "offsets miss the ends")
        _require(bool((offsets[1:] >= offsets[:-1]).all()), "offsets must not fall")
        _check_ids(batch.contexts, len(inputs))
        _check_ids(batch.targets, len(outputs) // self.n_slots)

    def _arguments(self, batch: BagBatch, *extra: Tensor) -> tuple[Any, ...]:
        return *self.tables, self.dim, batch.offsets, batch.contexts, *extra, batch.targets


class FusedSkipGram(_FusedBags):
    def _cpu_call(self, batch: BagBatch) -> tuple[Callable[..., float], tuple[Any, ...]]:
        return negative_sampling.skip_gram(batch.targets.shape[1]), self._arguments(batch)


class FusedBagOfWords(_FusedBags):
    def __init__(
        self, tables: Sequence[Tensor], *, average: bool, divide_gradient: bool, **settings: Any
    ) -> None:
        super().__init__(tables, **settings)
        self._pooling = average, divide_gradient

    def _cpu_call(self, batch: BagBatch) -> tuple[Callable[..., float], tuple[Any, ...]]:
        kernel = negative_sampling.bag_of_words(batch.targets.shape[1], *self._pooling)
        return kernel, self._arguments(batch)


class FusedWindow(_FusedBags):
    def __init__(self, tables: Sequence[Tensor], *, n_slots: int, **settings: Any) -> None:
        super().__init__(tables, **settings)
        self.n_slots = n_slots

    def check(self, batch: BagBatch) -> None:
        super().check(batch)
        _require(batch.labels.shape == batch.contexts.shape, "each context needs a slot")
        _check_ids(batch.labels, self.n_slots)

    def _cpu_call(self, batch: BagBatch) -> tuple[Callable[..., float], tuple[Any, ...]]:
        kernel = negative_sampling.continuous_window(batch.targets.shape[1], self.n_slots)
        return kernel, self._arguments(batch, batch.labels)


class FusedGloVe(FusedOptimizer):
    """AdaGrad. The tables are the words, the contexts, and a column of biases for each."""

    def __init__(
        self, tables: Sequence[Tensor], *, x_max: float, alpha: float, **settings: Any
    ) -> None:
        super().__init__(tables, **settings)
        self._weighting = float(x_max), float(alpha)
        for table in tables:
            self.state[table]["squares"] = aligned_zeros(*table.shape).add_(1).to(table.device)

    def check(self, batch: Cooccurrences) -> None:
        _require(batch.words.shape == batch.contexts.shape == batch.counts.shape, "ragged cells")
        _require(batch.counts.dtype == torch.float32, "counts must be float32")
        _check_ids(batch.words, len(self.tables[0]))
        _check_ids(batch.contexts, len(self.tables[1]))

    def _accumulators(self) -> list[Tensor]:
        return [self.state[table]["squares"] for table in self.param_groups[0]["params"]]

    def _cpu_call(self, batch: Cooccurrences) -> tuple[Callable[..., float], tuple[Any, ...]]:
        tables = tuple(self.tables), tuple(self._accumulators())
        return glove.train, (*tables, self.dim, *batch[:3], *self._weighting)


def aligned_zeros(rows: int, width: int) -> Tensor:
    """A matrix that starts on a cache line. NumPy allocates it, since it asks for huge pages."""
    buffer = np.zeros(rows * width + 16, np.float32)
    start = -buffer.ctypes.data % 64 // 4
    return torch.from_numpy(buffer[start : start + rows * width].reshape(rows, width))


def _as_arrays(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_as_arrays, value))
    return value.numpy() if isinstance(value, Tensor) else value


def _check_ids(ids: Tensor, rows: int) -> None:
    _require(ids.dtype == torch.int32, "ids must be int32")
    # Seen as unsigned, a negative id is a huge one.
    _require(ids.numpy().view(np.uint32).max(initial=0) < rows, "an id is outside its table")


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(f"cannot run a fused kernel: {problem}")
