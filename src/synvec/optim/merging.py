"""Local SGD: each rank trains its own copy of the tables, and the changes to a row are merged.

The ranks count how often their batches use each row, so only rows that changed ever travel.
"""

from dataclasses import dataclass, field
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from torch.nn import functional

from synvec.optim.averaging import world_size
from synvec.optim.composed import ComposedTable
from synvec.optim.curvature import Curvature

# A row waits until it has had one in so many of a step's uses, or for the next full merge. So on
# average no more rows of a table than this are merged at a step.
ROWS_A_STEP = 16384
FULL_MERGE_STEPS = 50  # on a GPU, those at which checkpoints can be saved
_SAMPLE = 2048  # rows that the curvature is estimated from
_CHUNK_BYTES = {"cpu": 2**22, "cuda": 2**27}


@dataclass
class _Rows:
    """Tensors that share their rows, each beside its values as the ranks last agreed on them."""

    side: int
    uses: Tensor  # by all ranks, since each row's last merge
    tensors: list[tuple[Tensor, Tensor, str]] = field(default_factory=list)  # with its rule
    are_parts: bool = False  # of words with subwords

    def due(self, least_uses: Tensor | int) -> Tensor:
        return (self.uses >= least_uses).nonzero()[:, 0]


class Merger:
    """A step is `watch` and `expect`, then the kernel, then `merge`. All ranks call them alike."""

    def __init__(self, composed: ComposedTable | None = None) -> None:
        self._composed = composed
        self.group: Any = dist.group.WORLD if world_size() > 1 else None
        self.is_settled = True  # whether all ranks hold the same tables
        self.merged_bytes = self.reduced_bytes = 0  # of rows; of all that was all-reduced
        self._rows: list[_Rows] = []
        self._curvatures: list[Curvature] = []
        self._estimated_at = 0

    @property
    def has_peers(self) -> bool:
        return self.group is not None

    def watch(self, tables: list[Tensor], accumulators: list[Tensor], sizes: list[int]) -> None:
        """The first call copies the tables. Both lists alternate between a kernel's two sides."""
        if self._rows:
            return
        self._tables = tables[:2]
        self._rows = [_Rows(side, tables[0].new_zeros(size)) for side, size in enumerate(sizes)]
        # With AdaGrad every number has its own rate, which the estimate of curvature ignores.
        self._is_curved = not accumulators
        rule = "curvature" if self._is_curved else "agreement"
        for number, tensor in enumerate(tables + accumulators):
            rows = self._rows[number % 2]
            if self._is_composed(tensor):
                rows = _Rows(rows.side, tensor.new_zeros(len(tensor)), are_parts=True)
                self._rows.append(rows)
            rows.tensors.append((tensor, tensor.clone(), rule if number < len(tables) else "sum"))

    def expect(self, uses: list[tuple[Tensor, Tensor]], rate: float) -> None:
        """Before the kernel, so that a GPU's host can queue the merge without waiting for it."""
        counts = [
            self._summed(torch.zeros_like(rows.uses).index_add_(0, ids.flatten(), n.flatten()))
            for rows, (ids, n) in zip(self._rows, uses, strict=False)
        ]
        self._due = []
        for rows in self._rows:
            new = self._of_parts(counts[rows.side]) if rows.are_parts else counts[rows.side]
            rows.uses += new
            self._due.append(rows.due((new.sum() / ROWS_A_STEP).clamp(min=1)))
        self._counts, self._rate = counts, rate

    def merge(self, step: int, ends_epoch: bool) -> None:
        if not self._rows:
            return
        # The vectors change fast at first. No estimate outlasts `settle`: a resume has none.
        if self._is_curved and (self.is_settled or step > 1.125 * self._estimated_at):
            self._curvatures, self._estimated_at = [self._estimate(0), self._estimate(1)], step
        for rows, due in zip(self._rows, self._due, strict=True):
            self._merge_rows(rows, due)
        self.is_settled = False
        if ends_epoch or step % FULL_MERGE_STEPS == 0:
            self.settle()

    def settle(self) -> None:
        """Merge the rows that are still waiting."""
        for rows in [] if self.is_settled else self._rows:
            self._merge_rows(rows, rows.due(1))
        self.is_settled = True

    def finish(self) -> None:
        self.settle()
        self._rows, self.group = [], None  # which frees the copy

    def _merge_rows(self, rows: _Rows, due: Tensor) -> None:
        for tensor, agreed, rule in rows.tensors:
            size = max(1, _CHUNK_BYTES[tensor.device.type] // tensor[0].nbytes)
            for chunk in due.split(size) if len(due) else ():
                start = agreed.index_select(0, chunk)
                own = tensor.index_select(0, chunk).sub_(start)
                merged = self._combined(own, rule, rows, chunk).add_(start)
                tensor.index_copy_(0, chunk, merged)
                agreed.index_copy_(0, chunk, merged)
                self.merged_bytes += merged.nbytes
        rows.uses.index_fill_(0, due, 0)

    def _combined(self, own: Tensor, rule: str, rows: _Rows, chunk: Tensor) -> Tensor:
        """The change that stands for all ranks' changes. `own` is overwritten."""
        if rule == "agreement":  # by the number of ranks where they agree; by 1 at right angles
            squares = self._summed(own.square().sum(1)).clamp_(min=1e-30)
            total = self._summed(own)
            return total.div_((total.square().sum(1) / squares).clamp_(min=1)[:, None])
        total = self._summed(own)
        if rule == "curvature":
            return self._curvatures[rows.side].damp_(total, rows.uses[chunk], self.group.size())
        return total

    def _estimate(self, side: int) -> Curvature:
        """From rank 0's rows of the other side, as often as the step used each."""
        own, other = self._counts[side].sum(), self._counts[1 - side].double().cumsum(0)
        marks = (torch.arange(_SAMPLE, device=other.device) + 0.5) * other[-1] / _SAMPLE
        vectors = self._vectors(self._tables[1 - side], torch.searchsorted(other, marks))
        products_a_use = (other[-1] / own.clamp(min=1)).clamp(min=1)
        curvature = Curvature.of(vectors.T @ vectors * (products_a_use / _SAMPLE), self._rate)
        for tensor in curvature:
            self.group.broadcast(tensor, 0).wait()
        return curvature

    def _of_parts(self, uses: Tensor) -> Tensor:
        """Summed as integers, so that the order in which a GPU adds them does not matter."""
        assert self._composed is not None
        words = uses.nonzero()[:, 0]
        parts, sizes = self._parts(words)
        totals = parts.new_zeros(len(self._composed.table))
        return totals.index_add_(0, parts, uses[words].long().repeat_interleave(sizes))

    def _vectors(self, table: Tensor, ids: Tensor) -> Tensor:
        if not self._is_composed(table):
            return table[ids]
        parts, sizes = self._parts(ids)
        return functional.embedding_bag(parts, table, sizes.cumsum(0) - sizes, mode="mean")

    def _parts(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """The words' rows one after another, and the number that each word has."""
        assert self._composed is not None
        _, offsets, parts = self._composed
        sizes = (offsets[words + 1] - offsets[words]).long()
        places = (offsets[words + 1] - sizes.cumsum(0)).repeat_interleave(sizes)
        return parts[places + torch.arange(len(places), device=words.device)].long(), sizes

    def _is_composed(self, tensor: Tensor) -> bool:
        return self._composed is not None and tensor.is_set_to(self._composed.table)

    def _summed(self, tensor: Tensor) -> Tensor:
        self.group.allreduce([tensor]).wait()
        self.reduced_bytes += tensor.nbytes
        return tensor
