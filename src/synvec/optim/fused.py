"""Optimizers that are one kernel, which computes the loss, its gradient and the update together."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from pytorch_lightning.utilities import move_data_to_device
from torch import Tensor

from synvec.kernels.lanes import CACHE_LINE, aligned_rows
from synvec.optim.merging import Merger
from synvec.optim.subwords import DeviceTable, LocalTable, SubwordTable

_SEGMENTS_PER_THREAD = 16  # so that a thread that falls behind leaves its work to the others
# With subwords, up to this many threads divide `segment_tokens` among them. On still shorter
# segments they would wait for the GIL.
_MAX_DIVIDING_THREADS = 8
_WORDS_PER_SEGMENT = 1500  # about how many distinct words a segment has
_MIN_EXAMPLES_PER_PROGRAM = 256  # in a GPU's batch; fewer harm a small corpus's vectors
_MIN_SEGMENT_EXAMPLES_PER_PROGRAM = 4
# The effective rate is the learning rate times the commonest word's share of the examples. Above
# this one, frequent rows follow the topic of the text in hand. That improves the vectors, and is
# lost if a GPU reads many texts at once.
_MAX_LOW_EFFECTIVE_RATE = 8e-4
_IN_FLIGHT_AT_LOW_RATE = 256
_IN_FLIGHT_AT_HIGH_RATE = 2


class FusedOptimizer(torch.optim.Optimizer, ABC):
    """Trains on a batch in `train_on`, which leaves `step` with nothing to do.

    The first two tables hold vectors, and are called the two sides of the kernel. CPU threads write
    to them without locks (Hogwild). Kernels check no bounds, so every batch is checked here.

    Kernels need rows of whole cache lines. So `tables` has padded copies of those two tables, and
    the model's parameters become views of them that leave the padding out.
    """

    segment_tokens = 4096  # with subwords, the tokens that all threads train on between composings
    # The most that the learning rates of a segment's words may add up to in one n-gram's row. The
    # relaxed limit holds where the effective rate is low and few n-grams are common.
    ngram_rate_limit = 0.5
    relaxed_ngram_rate_limit = 0.5

    def __init__(
        self,
        tables: Sequence[Tensor],
        *,
        lr: float,
        threads: int,
        in_flight: int | str,
        private_rows: int | str = 0,
        subword_table: SubwordTable | None = None,
    ) -> None:
        super().__init__(tables, {"lr": lr})
        self.dim = tables[0].shape[1]
        self.threads = threads
        self.in_flight = in_flight
        self.private_rows = private_rows
        self.uses_triton = tables[0].is_cuda
        self.tables = [*map(_padded, tables[:2]), *(table.detach() for table in tables[2:])]
        self.subword_side = 0
        if subword_table is not None:
            self.subword_side = int(subword_table.table is tables[1])
            subword_table = subword_table._replace(table=self.tables[self.subword_side])
        self.subword_table = subword_table
        self.merger = Merger(subword_table)

    @property
    def parameters(self) -> list[Tensor]:
        """The model's views of `tables`."""
        return self.param_groups[0]["params"]

    @property
    def rate(self) -> float:
        """The learning rate of this step."""
        return float(self.param_groups[0]["lr"])

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        return None if closure is None else closure()

    def train_on(self, batch: Any) -> Tensor:
        """Train on a batch that is in the host's memory, and return its summed loss."""
        self._check_tables()
        self._check_batch(batch)
        self.prepare_merging()
        return self._train_with_triton(batch) if self.uses_triton else self._train_with_numba(batch)

    def prepare_merging(self) -> None:
        """Let the merger copy the tables before they change, if there are other ranks."""
        if self.merger.is_distributed:
            self.merger.snapshot(self.tables, self._accumulators(), self.id_counts())

    def id_counts(self) -> list[int]:
        """Return the number of ids on each side: its table's rows, or with subwords its words."""
        counts = [len(table) for table in self.tables[:2]]
        if self.subword_table is not None:
            counts[self.subword_side] = self.subword_table.n_words
        return counts

    def programs(self, batch: Any) -> int:
        """Return the number of Triton programs, each of which trains on one example at a time."""
        if self.in_flight == "auto" and not self._has_low_effective_rate(batch):
            return min(_IN_FLIGHT_AT_HIGH_RATE, self._max_programs(batch))
        return self._max_programs(batch)

    def gpu_segment_bounds(self, batch: Any) -> np.ndarray:
        """Return the examples at which a GPU's segments begin, and the end of the last."""
        size = examples = len(batch[0])
        if self.subword_table is not None:
            # Each segment costs the host four launches, so none is shorter than on a CPU.
            on_cpu = examples * self.segment_tokens // max(batch.n_tokens, 1)
            size = max(on_cpu, self._max_programs(batch) * _MIN_SEGMENT_EXAMPLES_PER_PROGRAM)
        return np.append(np.arange(0, examples, max(size, 1)), examples)

    def max_words_per_row(self, batch: Any, threads: int = 1) -> float:
        """Return how many of a segment's words may add their whole changes to one n-gram's row."""
        is_relaxed = self._has_low_effective_rate(batch) and self._has_few_common_ngrams
        limit = self.relaxed_ngram_rate_limit if is_relaxed else self.ngram_rate_limit
        return max(1.0, limit / max(self.rate * threads, 1e-9))

    def rate_scales(self, batch: Any, programs: int) -> list[Tensor]:
        """Return, for each id of each side, the factor by which a GPU lowers its learning rate.

        Concurrent updates cannot see each other, so those of a frequent word would overshoot
        together. Its rate is lowered until the rates of all of them add up to 1 at most.
        """
        concurrent = (programs - 1) / max(len(batch[0]), 1)
        summed_rates = (counts.mul_(self.rate * concurrent) for counts in self._updates(batch))
        return [rates.clamp_(min=1).reciprocal_() for rates in summed_rates]

    @abstractmethod
    def ids(self, batch: Any) -> list[Tensor]:
        """Return the ids that the batch names on each side."""

    @abstractmethod
    def id_bounds(self, batch: Any, examples: np.ndarray) -> list[np.ndarray]:
        """Return where the ids of these examples begin, in each side's flattened `ids`."""

    @abstractmethod
    def _check_batch(self, batch: Any) -> None:
        """Raise `ValueError` if the batch would take a kernel out of bounds."""

    @abstractmethod
    def _arguments(self, batch: Any) -> tuple[Any, ...]:
        """Return what both kernels take after the two tables and their ids."""

    @abstractmethod
    def _numba_kernel(self, batch: Any) -> Callable[..., float]: ...

    @abstractmethod
    def _triton_kernel(self, batch: Any) -> tuple[str, dict[str, Any]]:
        """Return the kernel's name, and the keywords that only it takes."""

    def _updates(self, batch: Any) -> list[Tensor]:
        """Count the gradients that the batch gives each id of each side."""
        return list(map(count_updates, self.ids(batch), self.id_counts()))

    def _accumulators(self) -> list[Tensor]:
        return []

    def _commonest_word_share(self, batch: Any) -> float:
        """Return the commonest word's share of the examples, or 0 if they are not in text order."""
        return 0.0

    def _max_programs(self, batch: Any) -> int:
        limit = self.in_flight if isinstance(self.in_flight, int) else _IN_FLIGHT_AT_LOW_RATE
        return max(1, min(limit, len(batch[0]) // _MIN_EXAMPLES_PER_PROGRAM))

    def _has_low_effective_rate(self, batch: Any) -> bool:
        return self.defaults["lr"] * self._commonest_word_share(batch) <= _MAX_LOW_EFFECTIVE_RATE

    @cached_property
    def _has_few_common_ngrams(self) -> bool:
        """Whether, under the relaxed limit, a word's rows keep within the strict one on average."""
        if self.subword_table is None:
            return True
        _, offsets, subword_rows = self.subword_table
        commonest_words = min(_WORDS_PER_SEGMENT, len(offsets) - 1)
        rows = subword_rows[: offsets[commonest_words]].cpu().numpy()
        rates = np.bincount(rows)[rows] * self.defaults["lr"]
        return rates.clip(max=self.relaxed_ngram_rate_limit).mean() <= self.ngram_rate_limit

    def _announce_updates(self, batch: Any) -> None:
        if self.merger.is_distributed:
            self.merger.schedule(self._updates(batch), self.rate)

    def _train_with_numba(self, batch: Any) -> Tensor:
        self._announce_updates(batch)
        kernel = self._numba_kernel(batch)
        given = *self.tables[:2], *self.ids(batch), *self._arguments(batch), self.rate
        arguments = [a.numpy() if isinstance(a, Tensor) else a for a in given]
        n_segments = self.threads * _SEGMENTS_PER_THREAD if self.threads > 1 else 1
        dividing_threads = min(self.threads, _MAX_DIVIDING_THREADS)
        if self.subword_table is not None:
            n_segments = -(-batch.n_tokens * dividing_threads // self.segment_tokens)
        bounds = np.linspace(0, len(batch[0]), n_segments + 1).astype(int)
        id_bounds = self.id_bounds(batch, bounds)[self.subword_side]
        # All threads draw from this one iterator. A list's iterator is safe to share.
        segments = iter(
            list(zip(pairwise(bounds.tolist()), pairwise(id_bounds.tolist()), strict=True))
        )

        def work() -> float:
            if self.subword_table is None:
                return sum(kernel(*arguments, *examples) for examples, _ in segments)
            max_ids = np.diff(id_bounds).max(initial=0)
            max_words = self.max_words_per_row(batch, dividing_threads)
            local = LocalTable(self.subword_table, max_ids, max_words)
            return _train_segments(kernel, arguments, self.subword_side, local, segments)

        with ThreadPoolExecutor(self.threads) as pool:
            others = [pool.submit(work) for _ in range(self.threads - 1)]
            loss = work() + sum(other.result() for other in others)
        return torch.tensor(loss, dtype=torch.float64)

    def _train_with_triton(self, batch: Any) -> Tensor:
        from synvec.kernels import gpu

        tables = self.tables[:2]
        side = self.subword_side
        # These read the batch's values, so they come before it leaves the host.
        bounds = self.gpu_segment_bounds(batch)
        id_bounds = self.id_bounds(batch, bounds)[side]
        programs = self.programs(batch)
        max_words = self.max_words_per_row(batch)
        batch = move_data_to_device(batch, tables[0].device)
        self._announce_updates(batch)
        ids = self.ids(batch)
        scales = self.rate_scales(batch, programs)
        segments = iter(bounds[1:])
        if self.subword_table is not None:
            local = DeviceTable(self.subword_table, ids[side], id_bounds)
            tables[side] = local.rows
            ids[side] = local.ids
            scales[side] = scales[side][local.words]
            segments = local.segments(max_words)
        name, keywords = self._triton_kernel(batch)
        losses = tables[0].new_zeros(programs)
        arguments = *tables, *ids, *self._arguments(batch), *scales, losses, self.rate
        for _, examples in zip(segments, pairwise(bounds.tolist()), strict=True):
            gpu.launch(name, programs, *arguments, *examples, width=tables[0].shape[1], **keywords)
        return losses.double().sum()

    def _check_tables(self) -> None:
        require(self.tables[0].shape[1] == self.tables[1].shape[1], "rows are not equally wide")
        for parameter, table in zip(self.parameters, self.tables, strict=True):
            require(parameter.data_ptr() == table.data_ptr(), "a table was replaced, not changed")
        for table in self.tables + self._accumulators():
            check_table(table)


def _padded(parameter: Tensor) -> Tensor:
    """Return a copy whose rows fill whole cache lines, and make the parameter a view of it."""
    rows, dim = parameter.shape
    table = torch.from_numpy(aligned_rows(rows, dim + -dim % CACHE_LINE)).to(parameter.device)
    parameter.data = table[:, :dim].copy_(parameter.detach())
    return table


def _train_segments(
    kernel: Callable[..., float], given: list[Any], side: int, local: LocalTable, segments: Iterator
) -> float:
    """Run the kernel on each segment, with the local table in place of the one with subwords."""
    ids = given[2 + side].ravel()
    local_ids = np.empty_like(ids)
    arguments = list(given)
    arguments[side] = local.rows
    arguments[2 + side] = local_ids.reshape(given[2 + side].shape)
    loss = 0.0
    for examples, (first, last) in segments:
        local.gather(ids[first:last], local_ids[first:last])
        loss += kernel(*arguments, *examples)
        local.scatter()
    return loss


def count_updates(ids: Tensor, n_ids: int, repeats: Tensor | None = None) -> Tensor:
    """Count how often each id occurs. An entry of `ids` counts once, or `repeats` times."""
    amounts = torch.ones_like(ids, dtype=torch.float32)
    if repeats is not None:
        amounts *= repeats
    return amounts.new_zeros(n_ids).index_add_(0, ids.flatten(), amounts.flatten())


def check_table(table: Tensor) -> None:
    require(table.ndim == 2 and table.dtype == torch.float32, "a table must be a float32 matrix")
    require(table.is_contiguous(), "tables must be contiguous")


def check_ids(ids: Tensor, rows: int) -> None:
    require(ids.dtype == torch.int32 and ids.is_contiguous(), "ids must be contiguous int32")
    # Seen as unsigned, a negative id is a huge one.
    require(ids.numpy().view(np.uint32).max(initial=0) < rows, "an id is outside its table")


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(f"cannot run a fused kernel: {problem}")
