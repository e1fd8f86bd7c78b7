"""Training a loss that has no kernel, by autograd on the few rows that it reads.

A step's batch is cut into small ones, which threads take in turn without locks, as the kernels'
threads do. `rows` hands the loss copies, and only those rows are updated. So the cost of a step
does not grow with the vocabulary, and the merging of ranks is that of the kernels.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor

from synvec.errors import SynvecError, place_of
from synvec.kernels import rows as kernels
from synvec.optim.composed import LocalTable
from synvec.optim.fused import FusedOptimizer, require

UNCOMPOSED = "With subwords, a loss must read words by self.rows(table, ids), and not by index."
_LOOKUPS = 6000  # of rows in a small batch, which then stay in the cache
_LEAST_BATCHES = 8  # in a step, for a small corpus
_MOST_STEP = 1.0  # the length of a small batch's updates to one row, if there are several

Local = tuple[LocalTable, np.ndarray]  # words that are composed of subwords, and their ids there
_this_thread = threading.local()


def active_reader() -> "Reader | None":
    return getattr(_this_thread, "reader", None)


class _Read(NamedTuple):
    table: Tensor
    ids: np.ndarray
    rows: Tensor
    local: Local | None


class Reader:
    """One thread's reads of the tables for a small batch, and its updates of them."""

    def __init__(self, optimizer: FusedOptimizer, batch: Any, rate: float) -> None:
        self._most_sharers = optimizer.most_sharers(batch, rate * optimizer.threads)
        self._optimizer, self._rate, self._reads = optimizer, rate, list[_Read]()
        self._padded = dict(zip(optimizer.param_groups[0]["params"], optimizer.tables, strict=True))
        self._spare: list[LocalTable] = []
        self._room: dict[int, np.ndarray] = {}
        self.used: dict[Tensor, list[np.ndarray]] = defaultdict(list)  # kept for other ranks

    def rows(self, table: Tensor, ids: Tensor) -> Tensor:
        flat, local = ids.flatten().int().contiguous().numpy(), None
        if self._is_composed(table):
            local = self._composed(flat)
        taken = torch.empty(len(flat), table.shape[1])
        kernels.gather(*self._source(table, flat, local), taken.numpy())
        rows = taken.view(*ids.shape, table.shape[1]).requires_grad_(table.requires_grad)
        if table.requires_grad:
            self._reads.append(_Read(table, flat, rows, local))
        return rows

    def train(self, model: Any, batch: Any, parameters: list[Tensor]) -> float:
        self._reads, examples = [], model.count_examples(batch)
        loss = model.checked_loss(batch)
        leaves = [*(read.rows for read in self._reads), *parameters]
        slopes = torch.autograd.grad(loss, leaves, allow_unused=True)
        memory = [slope.untyped_storage().data_ptr() for slope in slopes if _is_dense(slope)]
        for read, slope in zip(self._reads, slopes, strict=False):
            if slope is not None:
                is_shared = memory.count(slope.untyped_storage().data_ptr()) > 1
                slope = slope.clone() if is_shared else slope  # the update overwrites it
                self._update(read, slope)
        for parameter, slope in zip(parameters, slopes[len(self._reads) :], strict=True):
            if slope is not None:
                self._update_whole(parameter, slope, examples)
        return loss.item()

    def _update(self, read: _Read, slope: Tensor) -> None:
        slopes, rate = (
            slope.contiguous().view(len(read.ids), read.table.shape[1]).numpy(),
            self._rate,
        )
        if (squares := self._optimizer.state.get(read.table, {}).get("squares")) is not None:
            kernels.scale_by_adagrad(squares.numpy(), read.ids, slopes, rate)
        values, ids = self._source(read.table, read.ids, read.local)
        if len(values) not in self._room:
            self._room[len(values)] = np.empty(len(values), np.int32)
        kernels.descend(values, ids, slopes, rate, _MOST_STEP, self._room[len(values)])
        if read.local is not None:
            read.local[0].scatter()
            self._spare.append(read.local[0])
        if self._optimizer.merger.has_peers:
            self.used[read.table].append(read.ids)

    def _update_whole(self, parameter: Tensor, slope: Tensor, examples: int) -> None:
        """Every example may use it, unless it is a table that the loss indexed by itself."""
        if self._is_composed(parameter):
            raise SynvecError(UNCOMPOSED)
        is_table = parameter in self._padded
        rate = self._rate if is_table else min(self._rate, 1 / max(examples, 1))
        parameter.data.sub_(slope, alpha=rate)
        if is_table and self._optimizer.merger.has_peers:
            self.used[parameter].append(slope.to_dense().any(dim=1).nonzero()[:, 0].numpy())

    def _source(self, table: Tensor, ids: np.ndarray, local: Local | None) -> tuple[Any, Any]:
        """The matrix that has the rows, and their ids in it."""
        if local is not None:
            return local[0].rows, local[1]
        values = self._padded.get(table, table).detach()
        require(values.ndim == 2 and values.dtype == torch.float32, "a table is a float32 matrix")
        require(values.is_contiguous(), "tables must be contiguous")
        return values.numpy(), ids

    def _is_composed(self, table: Tensor) -> bool:
        composed = self._optimizer.composed
        return composed is not None and self._padded.get(table) is composed.table

    def _composed(self, ids: np.ndarray) -> Local:
        optimizer, local_ids = self._optimizer, np.empty_like(ids)
        assert optimizer.composed is not None
        if ids.view(np.uint32).max(initial=0) >= optimizer.composed.n_words:
            raise IndexError("an id is outside the vocabulary")
        local = self._spare.pop() if self._spare else None
        if local is None or len(local.rows) <= min(len(ids), optimizer.composed.n_words):
            local = LocalTable(optimizer.composed, optimizer.dim, 2 * len(ids), self._most_sharers)
        local.gather(ids, local_ids)
        return local, local_ids


def descend(model: Any, optimizer: FusedOptimizer, batch: Any) -> Tensor:
    """Train on the batch, and return its summed loss."""
    rate, merger = float(optimizer.param_groups[0]["lr"]), optimizer.merger
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    lookups = sum(ids.numel() for ids in optimizer.ids(batch))
    pieces = max(_LEAST_BATCHES, lookups // _LOOKUPS)
    cuts = np.unique(np.linspace(0, len(batch[0]), pieces + 1).astype(int)).tolist()
    spans, readers = (
        iter(list(pairwise(cuts))),
        [Reader(optimizer, batch, rate) for _ in range(optimizer.threads)],
    )

    def work(reader: Reader) -> float:
        _this_thread.reader = reader
        return sum(reader.train(model, batch.part(*span), parameters) for span in spans)

    if model.global_step == 0:
        _check_summed(model, batch)
    optimizer.watch()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]), ThreadPoolExecutor(len(readers)) as pool:
            torch.manual_seed(hash((model.data.seed, model.global_step, model.global_rank)))
            loss = sum(pool.map(work, readers))
    finally:
        torch.set_num_threads(optimizer.threads)
    if merger.has_peers:
        tables = optimizer.param_groups[0]["params"]
        merger.expect(list(_uses(readers, tables[:2])), rate)
        for parameter in (p for p in parameters if not any(p is table for table in tables)):
            dist.all_reduce(parameter.data.div_(dist.get_world_size()))
    return torch.tensor(loss, dtype=torch.float64)


def _check_summed(model: Any, batch: Any) -> None:
    """A mean would train at a thousandth of the rate, and look like a poor idea."""
    if (size := min(len(batch[0]), 128)) < 32:
        return
    with torch.random.fork_rng(devices=[]):
        few, many = (model.checked_loss(batch.part(0, n)).item() for n in (size // 16, size))
    if 0 < many < few + min(few, size / 4):
        raise SynvecError(
            f"{place_of(model.loss)} does not grow with the batch. End it with .sum(), not .mean()."
        )


def _uses(readers: list[Reader], tables: list[Tensor]) -> Iterator[tuple[Tensor, Tensor]]:
    for table in tables:
        parts = [ids for reader in readers for ids in reader.used[table]]
        ids = torch.from_numpy(np.concatenate([np.zeros(0, np.int64), *parts]))
        yield ids, torch.ones(len(ids))


def _is_dense(slope: Tensor | None) -> bool:
    return slope is not None and not slope.is_sparse
