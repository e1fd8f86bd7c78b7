"""Local SGD: each rank trains its own copy of the tables, and the ranks then merge their changes.

The ranks count how often their batches update each row, so that only changed rows are sent.
"""

from dataclasses import dataclass, field
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from synvec.optim.curvature import Curvature
from synvec.optim.gradients import world_size
from synvec.optim.subwords import SubwordTable

# A row is merged once it has had 1 / ROWS_PER_STEP of a step's updates, or at the next full
# merge. So on average a step merges no more than this many rows of a table. A quarter as many
# lose about .01 on MEN and save a fifth of the traffic, since full merges and counts make the rest.
ROWS_PER_STEP = 16384
FULL_MERGE_STEPS = 50  # on a GPU, these are the steps at which checkpoints can be saved
_SAMPLED_ROWS = 2048  # from which the curvature is estimated
_CHUNK_BYTES = {"cpu": 2**22, "cuda": 2**27}


@dataclass
class _RowGroup:
    """Tensors whose rows are updated together, such as a table, its biases and AdaGrad's sums."""

    side: int  # 0 or 1: which of the kernel's two arrays of ids names these rows
    updates: Tensor  # of each row since its last merge, by all ranks
    # Each tensor, its values after the last merge, and the rule that combines its changes.
    tensors: list[tuple[Tensor, Tensor, str]] = field(default_factory=list)
    has_subwords: bool = False

    def due(self, min_updates: Tensor | int) -> Tensor:
        return (self.updates >= min_updates).nonzero()[:, 0]


class Merger:
    """Keeps the ranks' tables in step.

    At each step, every rank calls `snapshot` and `schedule`, runs its kernel, and calls `merge`.
    """

    def __init__(self, subword_table: SubwordTable | None = None) -> None:
        self._subword_table = subword_table
        self.group: Any = dist.group.WORLD if world_size() > 1 else None
        self.is_synchronized = True  # whether all ranks hold the same tables
        self._row_groups: list[_RowGroup] = []
        self._curvatures: list[Curvature] = []
        self._estimated_at = 0

    @property
    def is_distributed(self) -> bool:
        return self.group is not None

    def snapshot(self, tables: list[Tensor], accumulators: list[Tensor], sizes: list[int]) -> None:
        """Copy the tables, at the first call. Both lists alternate between the two sides."""
        if self._row_groups:
            return
        self._tables = tables[:2]
        for side, size in enumerate(sizes):
            self._row_groups.append(_RowGroup(side, tables[0].new_zeros(size)))
        # With AdaGrad every number has its own rate, which the estimate of curvature ignores.
        self._table_rule = "agreement" if accumulators else "curvature"
        for number, tensor in enumerate(tables + accumulators):
            rows = self._row_groups[number % 2]
            if self._has_subwords(tensor):
                rows = _RowGroup(rows.side, tensor.new_zeros(len(tensor)), has_subwords=True)
                self._row_groups.append(rows)
            rule = self._table_rule if number < len(tables) else "sum"
            rows.tensors.append((tensor, tensor.clone(), rule))

    def schedule(self, updates: list[Tensor], rate: float) -> None:
        """Add up all ranks' counts of this step's updates, and choose the rows to merge.

        It comes before the kernel, so that a GPU's host can queue the merge without waiting.
        """
        self._step_updates = [self._all_reduce(counts) for counts in updates]
        self._rate = rate
        self._due = []
        for rows in self._row_groups:
            new = self._step_updates[rows.side]
            if rows.has_subwords:
                new = self._subword_updates(new)
            rows.updates += new
            self._due.append(rows.due((new.sum() / ROWS_PER_STEP).clamp(min=1)))

    def merge(self, step: int, ends_epoch: bool) -> None:
        """Merge the rows that `schedule` chose, and from time to time all changed rows."""
        if not self._row_groups:
            return
        # The vectors change fast at first. A full merge ends an estimate too: a resume has none.
        is_outdated = self.is_synchronized or step > 1.125 * self._estimated_at
        if self._table_rule == "curvature" and is_outdated:
            self._curvatures = [self._estimate_curvature(0), self._estimate_curvature(1)]
            self._estimated_at = step
        for rows, due in zip(self._row_groups, self._due, strict=True):
            self._merge_rows(rows, due)
        self.is_synchronized = False
        if ends_epoch or step % FULL_MERGE_STEPS == 0:
            self.merge_all()

    def merge_all(self) -> None:
        """Merge every row that has changed since its last merge."""
        if self.is_synchronized:
            return
        for rows in self._row_groups:
            self._merge_rows(rows, rows.due(1))
        self.is_synchronized = True

    def finish(self) -> None:
        self.merge_all()
        self._row_groups = []  # which frees the copies
        self.group = None

    def _merge_rows(self, rows: _RowGroup, due: Tensor) -> None:
        if len(due) == 0:
            return
        for tensor, last_merged, rule in rows.tensors:
            chunk_size = max(1, _CHUNK_BYTES[tensor.device.type] // tensor[0].nbytes)
            for chunk in due.split(chunk_size):
                before = last_merged.index_select(0, chunk)
                change = tensor.index_select(0, chunk).sub_(before)
                merged = self._combine(change, rule, rows, chunk).add_(before)
                tensor.index_copy_(0, chunk, merged)
                last_merged.index_copy_(0, chunk, merged)
        rows.updates.index_fill_(0, due, 0)

    def _combine(self, change: Tensor, rule: str, rows: _RowGroup, chunk: Tensor) -> Tensor:
        """Return the one change that stands for all ranks' changes. `change` is overwritten."""
        if rule == "agreement":
            # The divisor is the number of ranks if their changes are equal, and 1 if orthogonal.
            squares = self._all_reduce(change.square().sum(1)).clamp_(min=1e-30)
            total = self._all_reduce(change)
            return total.div_((total.square().sum(1) / squares).clamp_(min=1)[:, None])
        total = self._all_reduce(change)
        if rule == "curvature":
            return self._curvatures[rows.side].damp_(total, rows.updates[chunk], self.group.size())
        return total

    def _estimate_curvature(self, side: int) -> Curvature:
        """Estimate it from rank 0's rows of the other side, sampled as the step updated them."""
        own_updates = self._step_updates[side].sum()
        cumulative = self._step_updates[1 - side].double().cumsum(0)
        points = torch.arange(_SAMPLED_ROWS, device=cumulative.device) + 0.5
        ids = torch.searchsorted(cumulative, points * cumulative[-1] / _SAMPLED_ROWS)
        vectors = self._vectors(self._tables[1 - side], ids)
        products_per_update = (cumulative[-1] / own_updates.clamp(min=1)).clamp(min=1)
        moments = vectors.T @ vectors * (products_per_update / _SAMPLED_ROWS)
        curvature = Curvature.from_moments(moments, self._rate)
        for tensor in curvature:
            self.group.broadcast(tensor, 0).wait()
        return curvature

    def _subword_updates(self, word_updates: Tensor) -> Tensor:
        """Count each subword row's updates, as integers, which a GPU sums alike in any order."""
        assert self._subword_table is not None
        words = word_updates.nonzero()[:, 0]
        rows, sizes = self._subword_table.rows_of(words)
        totals = rows.new_zeros(len(self._subword_table.table))
        return totals.index_add_(0, rows, word_updates[words].long().repeat_interleave(sizes))

    def _vectors(self, table: Tensor, ids: Tensor) -> Tensor:
        if self._subword_table and self._has_subwords(table):
            return self._subword_table.compose(ids)
        return table[ids]

    def _has_subwords(self, tensor: Tensor) -> bool:
        return self._subword_table is not None and tensor.is_set_to(self._subword_table.table)

    def _all_reduce(self, tensor: Tensor) -> Tensor:
        self.group.allreduce([tensor]).wait()
        return tensor
