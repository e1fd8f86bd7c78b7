"""Optimizers whose `step` is one kernel: the loss, its gradient and the update together."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from synvec.kernels.lanes import LANES
from synvec.optim.merging import Merger

_PIECES_A_THREAD = 16  # so that a thread that falls behind leaves its work to the others


class FusedOptimizer(torch.optim.Optimizer):
    """`submit` a batch from the host's memory, then `step`; `loss` is then its summed loss.

    CPU threads write to the tables without locks (Hogwild). Kernels check no bounds, so every
    batch is checked here.
    """

    loss: Tensor

    def __init__(
        self,
        tables: Sequence[Tensor],
        *,
        dim: int,
        lr: float,
        threads: int,
        in_flight: int,
        merge: str,
    ) -> None:
        super().__init__(tables, {"lr": lr})
        self.dim, self.threads, self.in_flight = dim, threads, in_flight
        self.uses_triton = tables[0].is_cuda
        self._merger = Merger(merge)
        self._batch: Any = None

    @property
    def tables(self) -> list[Tensor]:
        return [table.detach() for table in self.param_groups[0]["params"]]

    def submit(self, batch: Any) -> None:
        self._batch = batch

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        output = None if closure is None else closure()
        batch, self._batch = self._batch, None
        self._check_tables()
        self._check_batch(batch)
        train = self._train_with_triton if self.uses_triton else self._train_with_numba
        with self._merger.merging(self.tables, self._accumulators()):
            self.loss = train(batch, float(self.param_groups[0]["lr"]))
        return output

    def _check_batch(self, batch: Any) -> None:
        """Raise `ValueError` if the batch would take a kernel out of bounds."""
        raise NotImplementedError

    def _arguments(self, batch: Any) -> tuple[Any, ...]:
        """What both kernels take before the rate."""
        raise NotImplementedError

    def _numba_kernel(self, batch: Any) -> Callable[..., float]:
        raise NotImplementedError

    def _triton_kernel(self, batch: Any) -> tuple[str, dict[str, Any]]:
        """The kernel's name, and the keywords that it alone takes."""
        raise NotImplementedError

    def _accumulators(self) -> list[Tensor]:
        return []

    def _train_with_numba(self, batch: Any, rate: float) -> Tensor:
        kernel = self._numba_kernel(batch)
        arguments = [a.numpy() if isinstance(a, Tensor) else a for a in self._arguments(batch)]
        cuts = np.linspace(0, len(batch[0]), self.threads * _PIECES_A_THREAD + 1).astype(int)
        with ThreadPoolExecutor(self.threads) as pool:
            losses = pool.map(lambda span: kernel(*arguments, rate, *span), pairwise(cuts))
            return torch.tensor(sum(losses), dtype=torch.float64)

    def _train_with_triton(self, batch: Any, rate: float) -> Tensor:
        from synvec.kernels import gpu

        table, (name, keywords) = self.tables[0], self._triton_kernel(batch)
        arguments = [
            a.to(table.device, non_blocking=True) if isinstance(a, Tensor) else a
            for a in self._arguments(batch)
        ]
        losses = table.new_zeros(self.in_flight)
        arguments += [rate, len(batch[0]), losses, table.shape[1]]
        gpu.launch(name, self.in_flight, *arguments, COLUMNS=self.dim, **keywords)
        return losses.double().sum()

    def _check_tables(self) -> None:
        first, second = (table.shape[1] for table in self.tables[:2])
        require(first == second >= -(-self.dim // LANES) * LANES, "rows are not padded alike")
        for table in self.tables + self._accumulators():
            require(table.dtype == torch.float32, "tables must be float32")
            require(table.is_contiguous(), "tables must be contiguous")


def aligned_zeros(rows: int, width: int) -> Tensor:
    """A matrix that starts on a cache line. NumPy allocates it, since it asks for huge pages."""
    buffer = np.zeros(rows * width + 16, np.float32)
    start = -buffer.ctypes.data % 64 // 4
    return torch.from_numpy(buffer[start : start + rows * width].reshape(rows, width))


def check_ids(ids: Tensor, rows: int) -> None:
    require(ids.dtype == torch.int32 and ids.is_contiguous(), "ids must be contiguous int32")
    # Seen as unsigned, a negative id is a huge one.
    require(ids.numpy().view(np.uint32).max(initial=0) < rows, "an id is outside its table")


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(f"cannot run a fused kernel: {problem}")
