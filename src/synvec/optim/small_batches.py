"""Train a loss that has no kernel, by autograd on the few rows that it reads.

A step's batch is cut into small batches, which threads take in turn without locks, as the kernels'
threads do. `rows` hands the loss copies, and only those rows are updated. So the cost of a step
does not grow with the vocabulary, and ranks merge their changes as they do with a kernel.
"""

import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor

from synvec.errors import SynvecError, place_of
from synvec.kernels import rows as kernels
from synvec.optim.fused import FusedOptimizer, check_table, count_updates
from synvec.optim.subwords import LocalTable

SUBWORDS_NEED_ROWS = (
    "With subwords, a loss must read words by self.rows(table, ids), and not by index."
)
_LOOKUPS_PER_BATCH = 6000  # so few rows stay in the cache
_MIN_BATCHES = 8  # in a step, for a small corpus
_MAX_STEP_LENGTH = 1.0  # of a small batch's updates to one row, if there are several

_this_thread = threading.local()


def active_worker() -> "Worker | None":
    return getattr(_this_thread, "worker", None)


class _Lookup(NamedTuple):
    """One call of `rows`: `rows` is a copy of `source[source_ids]`."""

    table: Tensor
    ids: np.ndarray
    rows: Tensor
    source: np.ndarray  # the table's memory, or with subwords the local table's
    source_ids: np.ndarray
    local: LocalTable | None


class Worker:
    """One thread's lookups in the tables for a small batch, and its updates of them."""

    def __init__(self, optimizer: FusedOptimizer, batch: Any) -> None:
        self._optimizer = optimizer
        self._rate = optimizer.rate
        self._max_words_per_row = optimizer.max_words_per_row(batch, optimizer.threads)
        self._padded = dict(zip(optimizer.parameters, optimizer.tables, strict=True))
        self._lookups: list[_Lookup] = []
        self._spare_tables: list[LocalTable] = []
        self._scratch: dict[int, np.ndarray] = {}  # by length
        self.updated_ids: dict[Tensor, list[np.ndarray]] = defaultdict(list)  # for other ranks

    def rows(self, table: Tensor, ids: Tensor) -> Tensor:
        """Return a copy of `table[ids]`, whose gradient `train_on` will apply to the table."""
        flat_ids = ids.flatten().int().contiguous().numpy()
        if self._has_subwords(table):
            local, source_ids = self._compose(flat_ids)
            source = local.rows
        else:
            values = self._padded.get(table, table).detach()
            check_table(values)
            local = None
            source, source_ids = values.numpy(), flat_ids
        copies = torch.empty(len(flat_ids), table.shape[1])
        kernels.gather(source, source_ids, copies.numpy())
        rows = copies.view(*ids.shape, table.shape[1]).requires_grad_(table.requires_grad)
        if table.requires_grad:
            self._lookups.append(_Lookup(table, flat_ids, rows, source, source_ids, local))
        return rows

    def train_on(self, model: Any, batch: Any, parameters: list[Tensor]) -> float:
        """Take one step on a small batch, and return its loss."""
        self._lookups = []
        loss = model.checked_loss(batch)
        leaves = [*(lookup.rows for lookup in self._lookups), *parameters]
        gradients = torch.autograd.grad(loss, leaves, allow_unused=True)
        addresses = [_address(g) for g in gradients if g is not None and not g.is_sparse]
        for lookup, gradient in zip(self._lookups, gradients, strict=False):
            if gradient is None:
                continue
            if addresses.count(_address(gradient)) > 1:
                gradient = gradient.clone()  # the update overwrites it
            self._update_rows(lookup, gradient)
        for parameter, gradient in zip(parameters, gradients[len(self._lookups) :], strict=True):
            if gradient is not None:
                self._update_parameter(parameter, gradient, model.count_examples(batch))
        return loss.item()

    def _update_rows(self, lookup: _Lookup, gradient: Tensor) -> None:
        table, ids, _, source, source_ids, local = lookup
        gradients = gradient.contiguous().view(len(ids), table.shape[1]).numpy()
        squares = self._optimizer.state.get(table, {}).get("squares")
        if squares is not None:
            kernels.scale_by_adagrad(squares.numpy(), ids, gradients, self._rate)
        if len(source) not in self._scratch:
            self._scratch[len(source)] = np.empty(len(source), np.int32)
        scratch = self._scratch[len(source)]
        kernels.sgd_step(source, source_ids, gradients, self._rate, _MAX_STEP_LENGTH, scratch)
        if local is not None:
            local.scatter()
            self._spare_tables.append(local)
        if self._optimizer.merger.is_distributed:
            self.updated_ids[table].append(ids)

    def _update_parameter(self, parameter: Tensor, gradient: Tensor, examples: int) -> None:
        """Update a parameter that the loss did not read through `rows`.

        Unless it is a table, every example may have used it, so it moves by their mean at most.
        """
        if self._has_subwords(parameter):
            raise SynvecError(SUBWORDS_NEED_ROWS)
        is_table = parameter in self._padded
        rate = self._rate if is_table else min(self._rate, 1 / max(examples, 1))
        parameter.data.sub_(gradient, alpha=rate)
        if is_table and self._optimizer.merger.is_distributed:
            changed_rows = gradient.to_dense().any(dim=1).nonzero()[:, 0]
            self.updated_ids[parameter].append(changed_rows.numpy())

    def _has_subwords(self, table: Tensor) -> bool:
        subword_table = self._optimizer.subword_table
        return subword_table is not None and self._padded.get(table) is subword_table.table

    def _compose(self, ids: np.ndarray) -> tuple[LocalTable, np.ndarray]:
        """Return a local table that holds these words, and their indexes in it."""
        table = self._optimizer.subword_table
        assert table is not None
        if ids.view(np.uint32).max(initial=0) >= table.n_words:
            raise IndexError("an id is outside the vocabulary")
        local = self._spare_tables.pop() if self._spare_tables else None
        if local is None or len(local.rows) <= min(len(ids), table.n_words):
            local = LocalTable(table, 2 * len(ids), self._max_words_per_row)
        local_ids = np.empty_like(ids)
        local.gather(ids, local_ids)
        return local, local_ids


def train_on(model: Any, optimizer: FusedOptimizer, batch: Any) -> Tensor:
    """Train on a step's batch, and return its summed loss."""
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    lookups = sum(ids.numel() for ids in optimizer.ids(batch))
    n_batches = max(_MIN_BATCHES, lookups // _LOOKUPS_PER_BATCH)
    bounds = np.unique(np.linspace(0, len(batch[0]), n_batches + 1).astype(int)).tolist()
    spans = iter(list(pairwise(bounds)))  # all threads draw from this one iterator
    workers = [Worker(optimizer, batch) for _ in range(optimizer.threads)]

    def work(worker: Worker) -> float:
        _this_thread.worker = worker
        return sum(worker.train_on(model, batch.part(*span), parameters) for span in spans)

    if model.global_step == 0:
        _check_loss_is_a_sum(model, batch)
    optimizer.prepare_merging()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]), ThreadPoolExecutor(len(workers)) as pool:
            torch.manual_seed(hash((model.data.seed, model.global_step, model.global_rank)))
            loss = sum(pool.map(work, workers))
    finally:
        torch.set_num_threads(optimizer.threads)
    if optimizer.merger.is_distributed:
        ids = [_updated_ids(workers, table) for table in optimizer.parameters[:2]]
        updates = list(map(count_updates, ids, optimizer.id_counts()))
        optimizer.merger.schedule(updates, optimizer.rate)
        for parameter in parameters:
            if parameter not in set(optimizer.parameters):
                dist.all_reduce(parameter.data.div_(dist.get_world_size()))
    return torch.tensor(loss, dtype=torch.float64)


def _check_loss_is_a_sum(model: Any, batch: Any) -> None:
    """Refuse a loss that is a mean, which would train at a thousandth of the rate unnoticed."""
    size = min(len(batch[0]), 128)
    if size < 32:
        return
    with torch.random.fork_rng(devices=[]):
        of_few = model.checked_loss(batch.part(0, size // 16)).item()
        of_many = model.checked_loss(batch.part(0, size)).item()
    if 0 < of_many < of_few + min(of_few, size / 4):
        raise SynvecError(
            f"{place_of(model.loss)} does not grow with the batch. End it with .sum(), not .mean()."
        )


def _updated_ids(workers: list[Worker], table: Tensor) -> Tensor:
    arrays = [ids for worker in workers for ids in worker.updated_ids[table]]
    return torch.from_numpy(np.concatenate([np.zeros(0, np.int64), *arrays]))


def _address(tensor: Tensor) -> int:
    return tensor.untyped_storage().data_ptr()
