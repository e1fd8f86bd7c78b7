"""Optimizers that are one kernel: the loss, its gradient and the update together."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from synvec.kernels.lanes import CACHE_LINE
from synvec.optim.composed import ComposedTable, DeviceTable, LocalTable, aligned_zeros
from synvec.optim.merging import Merger

_PIECES_A_THREAD = 16  # so that a thread that falls behind leaves its work to the others
_MOST_THREADS = 8  # that share a stretch's tokens; with shorter ones they would wait for the GIL
_LEAST_ROUNDS = 256  # a GPU program's examples in a batch; fewer harm a small corpus's vectors
_LEAST_ROUNDS_A_STRETCH = 4
_WORDS_A_STRETCH = 1500  # distinct ones, for which the commonest stand
# Above this product of the rate and the commonest word's share, frequent rows follow the topic of
# the text in hand. That improves the vectors, and is lost if many texts are read at once.
_MOST_CALM_RATE = 8e-4
_CALM_IN_FLIGHT, _CROWDED_IN_FLIGHT = 256, 2
_MOST_STALE_RATE = 1.0  # the sum of the rates of all updates to one row that are in flight


class FusedOptimizer(torch.optim.Optimizer):
    """`descend` trains on a batch in the host's memory, and `step` is left with nothing to do.

    The first two tables hold vectors. CPU threads write to them without locks (Hogwild). Kernels
    check no bounds, so every batch is checked here.

    Kernels need rows of whole cache lines. So `tables` has padded copies of those two, and the
    model's parameters become views of them that leave the padding out.
    """

    stretch_tokens = 4096  # with subwords, the text that all threads train on one composing
    shared_rate = 0.5  # and the most that the rates of its words add up to in one n-gram's row
    calm_shared_rate = 0.5  # where no word is trained fast, and few n-grams are common

    def __init__(
        self,
        tables: Sequence[Tensor],
        *,
        lr: float,
        threads: int,
        in_flight: int | str,
        private_rows: int | str = 0,
        composed: ComposedTable | None = None,
    ) -> None:
        super().__init__(tables, {"lr": lr})
        self.dim, self.threads, self.in_flight = tables[0].shape[1], threads, in_flight
        self.private_rows, self.uses_triton = private_rows, tables[0].is_cuda
        self._side = int(bool(composed and composed.table is tables[1]))
        self.tables = [*map(_padded, tables[:2]), *(table.detach() for table in tables[2:])]
        self.composed = composed and composed._replace(table=self.tables[self._side])
        self.merger = Merger(self.composed)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        return None if closure is None else closure()

    def descend(self, batch: Any) -> Tensor:
        """Train on the batch, and return its summed loss."""
        self._check_tables()
        self._check_batch(batch)
        train = self._train_with_triton if self.uses_triton else self._train_with_numba
        return train(batch, float(self.param_groups[0]["lr"]))

    def watch(self) -> None:
        """Before the tables change, so that other ranks can be told how."""
        if self.merger.has_peers:
            self.merger.watch(self.tables, self._accumulators(), self._sizes())

    def programs(self, batch: Any) -> int:
        """The number of examples that a GPU trains at once. The batch is in the host's memory."""
        if self.in_flight == "auto" and not self._is_calm(batch):
            return min(_CROWDED_IN_FLIGHT, self._most_programs(batch))
        return self._most_programs(batch)

    def device_cuts(self, batch: Any) -> np.ndarray:
        """The examples at which a GPU's stretches begin, and the end of the last."""
        size = examples = len(batch[0])
        if self.composed is not None:  # each costs the host launches, so none is under a CPU's
            on_cpu = examples * self.stretch_tokens // max(batch.n_tokens, 1)
            size = max(on_cpu, self._most_programs(batch) * _LEAST_ROUNDS_A_STRETCH)
        return np.append(np.arange(0, examples, max(size, 1)), examples)

    def most_sharers(self, batch: Any, rate: float) -> float:
        """The number of a stretch's words whose whole changes one n-gram's row takes."""
        is_safe = self._is_calm(batch) and self._has_few_common_ngrams
        return max(1.0, (self.calm_shared_rate if is_safe else self.shared_rate) / max(rate, 1e-9))

    def shares(self, batch: Any, rate: float, programs: int) -> list[Tensor]:
        """For each row of the two tables, the share of the rate at which a GPU trains it.

        Updates in flight cannot see each other, so those of a frequent word would overshoot
        together. Its rate is lowered until their sum is no more than one safe step.
        """
        in_flight = (programs - 1) / max(len(batch[0]), 1)
        shares = []
        for size, (ids, weights) in zip(self._sizes(), self._uses(batch), strict=True):
            uses = weights.new_zeros(size).index_add_(0, ids.flatten(), weights.flatten())
            shares.append(
                uses.mul_(rate * in_flight / _MOST_STALE_RATE).clamp_(min=1).reciprocal_()
            )
        return shares

    def _most_programs(self, batch: Any) -> int:
        limit = self.in_flight if isinstance(self.in_flight, int) else _CALM_IN_FLIGHT
        return max(1, min(limit, len(batch[0]) // _LEAST_ROUNDS))

    def _is_calm(self, batch: Any) -> bool:
        return self.defaults["lr"] * self._commonest_share(batch) <= _MOST_CALM_RATE

    @cached_property
    def _has_few_common_ngrams(self) -> bool:
        """Whether a word's rows, on average, keep within `shared_rate` under the higher limit."""
        if self.composed is None:
            return True
        _, offsets, parts = self.composed
        rows = parts[: offsets[min(_WORDS_A_STRETCH, len(offsets) - 1)]].cpu().numpy()
        rates = np.bincount(rows)[rows] * self.defaults["lr"]
        return rates.clip(max=self.calm_shared_rate).mean() <= self.shared_rate

    def _commonest_share(self, batch: Any) -> float:
        """Of the commonest word among the examples, where they follow the text's order."""
        return 0.0

    def _check_batch(self, batch: Any) -> None:
        """Raise `ValueError` if the batch would take a kernel out of bounds."""
        raise NotImplementedError

    def ids(self, batch: Any) -> list[Tensor]:
        """The rows that the batch names in each of the two tables."""
        raise NotImplementedError

    def _id_bounds(self, batch: Any, cuts: np.ndarray) -> list[np.ndarray]:
        """Where the ids of the given examples begin, in each of those arrays made flat."""
        raise NotImplementedError

    def _uses(self, batch: Any) -> list[tuple[Tensor, Tensor]]:
        """For each of the two tables, rows and the number of gradients that each receives."""
        return [(ids, torch.ones_like(ids, dtype=torch.float32)) for ids in self.ids(batch)]

    def _arguments(self, batch: Any) -> tuple[Any, ...]:
        """What both kernels take after the two tables and their ids."""
        raise NotImplementedError

    def _numba_kernel(self, batch: Any) -> Callable[..., float]:
        raise NotImplementedError

    def _triton_kernel(self, batch: Any) -> tuple[str, dict[str, Any]]:
        """The kernel's name, and the keywords that it alone takes."""
        raise NotImplementedError

    def _accumulators(self) -> list[Tensor]:
        return []

    def _sizes(self) -> list[int]:
        """The number of ids that each of the two tables answers to."""
        sizes = [len(table) for table in self.tables[:2]]
        if self.composed is not None:
            sizes[self._side] = self.composed.n_words
        return sizes

    def _announce(self, batch: Any, rate: float) -> None:
        self.watch()
        if self.merger.has_peers:
            self.merger.expect(self._uses(batch), rate)

    def _train_with_numba(self, batch: Any, rate: float) -> Tensor:
        self._announce(batch, rate)
        kernel, side = self._numba_kernel(batch), self._side
        given = *self.tables[:2], *self.ids(batch), *self._arguments(batch), rate
        arguments = [a.numpy() if isinstance(a, Tensor) else a for a in given]
        pieces = self.threads * _PIECES_A_THREAD if self.threads > 1 else 1
        at_once = min(self.threads, _MOST_THREADS)
        if self.composed is not None:
            pieces = -(-batch.n_tokens * at_once // self.stretch_tokens)
        cuts = np.linspace(0, len(batch[0]), pieces + 1).astype(int)
        bounds = self._id_bounds(batch, cuts)[side]
        spans = iter(list(zip(pairwise(cuts.tolist()), pairwise(bounds.tolist()), strict=True)))

        def work() -> float:
            if self.composed is None:
                return sum(kernel(*arguments, *span) for span, _ in spans)
            limits = np.diff(bounds).max(initial=0), self.most_sharers(batch, rate * at_once)
            local = LocalTable(self.composed, self.dim, *limits)
            return _train_stretches(kernel, arguments, side, local, spans)

        with ThreadPoolExecutor(self.threads) as pool:
            others = [pool.submit(work) for _ in range(self.threads - 1)]
            loss = work() + sum(other.result() for other in others)
        return torch.tensor(loss, dtype=torch.float64)

    def _train_with_triton(self, batch: Any, rate: float) -> Tensor:
        from synvec.kernels import gpu

        tables, side, cuts = self.tables[:2], self._side, self.device_cuts(batch)
        bounds, programs = self._id_bounds(batch, cuts)[side], self.programs(batch)
        sharers = self.most_sharers(batch, rate)
        batch = batch._make(
            x.to(tables[0].device, non_blocking=True) if isinstance(x, Tensor) else x for x in batch
        )
        self._announce(batch, rate)
        ids, shares = self.ids(batch), self.shares(batch, rate, programs)
        stretches = iter(cuts[1:])
        if self.composed is not None:
            local = DeviceTable(self.composed, ids[side], bounds)
            tables[side], ids[side], shares[side] = local.rows, local.ids, shares[side][local.words]
            stretches = local.stretches(sharers)
        (name, keywords), losses = self._triton_kernel(batch), tables[0].new_zeros(programs)
        arguments = *tables, *ids, *self._arguments(batch), *shares, losses, rate
        for _, span in zip(stretches, pairwise(cuts.tolist()), strict=True):
            gpu.launch(name, programs, *arguments, *span, width=tables[0].shape[1], **keywords)
        return losses.double().sum()

    def _check_tables(self) -> None:
        require(self.tables[0].shape[1] == self.tables[1].shape[1], "rows are not equally wide")
        for parameter, table in zip(self.param_groups[0]["params"], self.tables, strict=True):
            require(parameter.data_ptr() == table.data_ptr(), "a table was replaced, not changed")
        for table in self.tables + self._accumulators():
            require(table.dtype == torch.float32, "tables must be float32")
            require(table.is_contiguous(), "tables must be contiguous")


def _padded(parameter: Tensor) -> Tensor:
    rows, dim = parameter.shape
    table = aligned_zeros(rows, dim + -dim % CACHE_LINE).to(parameter.device)
    parameter.data = table[:, :dim].copy_(parameter.detach())
    return table


def _train_stretches(
    kernel: Callable[..., float], shared: list[Any], side: int, local: LocalTable, spans: Iterator
) -> float:
    arguments, ids, loss = list(shared), shared[2 + side].ravel(), 0.0
    local_ids = np.empty_like(ids)
    arguments[side], arguments[2 + side] = local.rows, local_ids.reshape(shared[2 + side].shape)
    for span, (first, last) in spans:
        local.gather(ids[first:last], local_ids[first:last])
        loss += kernel(*arguments, *span)
        local.scatter()
    return loss


def check_ids(ids: Tensor, rows: int) -> None:
    require(ids.dtype == torch.int32 and ids.is_contiguous(), "ids must be contiguous int32")
    # Seen as unsigned, a negative id is a huge one.
    require(ids.numpy().view(np.uint32).max(initial=0) < rows, "an id is outside its table")


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(f"cannot run a fused kernel: {problem}")
