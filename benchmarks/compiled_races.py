"""Simulate a GPU's races in Numba, for negative sampling. A test compares `simulated_gpu.py`."""

from dataclasses import dataclass
from itertools import pairwise

import numba
import numpy as np
import torch

from synvec.models.gsg import GSG
from synvec.optim.subwords import LocalTable
from synvec.optim.update_rules import Fused


@dataclass(frozen=True, kw_only=True)
class CompiledRaces(Fused):
    def loss(self, model, optimizer, batch):
        rate = optimizer.rate
        programs = optimizer.programs(batch)
        tables = [table.numpy() for table in optimizer.tables]
        cuts = optimizer.gpu_segment_bounds(batch)
        ids = [batch.contexts.numpy(), batch.targets.numpy()]
        side = optimizer.subword_side
        rates = [rate * scale.numpy() for scale in optimizer.rate_scales(batch, programs)]
        kind = isinstance(model, GSG), getattr(model, "average", False)
        kind += getattr(model, "divide_gradient", False), optimizer.n_slots
        bags = batch.offsets.numpy(), batch.labels.numpy(), *kind, programs
        rows = list(ids)
        if optimizer.subword_table is None:
            return torch.tensor(race(*tables, *rows, *ids, *rates, *bags, 0, cuts[-1]))
        bounds = optimizer.id_bounds(batch, cuts)[side]
        limits = np.diff(bounds).max(initial=0), optimizer.max_words_per_row(batch)
        local = LocalTable(optimizer.subword_table, *limits)
        tables[side] = local.rows
        rows[side] = np.empty_like(ids[side])
        total = 0.0
        for span, (first, last) in zip(pairwise(cuts), pairwise(bounds), strict=True):
            local.gather(ids[side].ravel()[first:last], rows[side].ravel()[first:last])
            total += race(*tables, *rows, *ids, *rates, *bags, *span)
            local.scatter()
        return torch.tensor(total)


@numba.njit(fastmath=True)
def race(
    inputs, outputs, input_rows, output_rows, contexts, targets, input_rates, output_rates,
    offsets, labels, by_pair, average, divide, slots, programs, start, stop,
):  # fmt: skip
    """In each round every program takes one bag, and all of them read before any writes."""
    rounds = -(-(stop - start) // programs)
    n_targets = targets.shape[1]
    loss = 0.0
    longest = (offsets[start + 1 : stop + 1] - offsets[start:stop]).max() if stop > start else 0
    width = inputs.shape[1]
    to_inputs = np.empty((programs, longest, width), np.float32)
    to_outputs = np.empty((programs, n_targets, slots, width), np.float32)
    scores = np.empty(longest, np.float32)
    for turn in range(rounds):
        for program, bag in enumerate(range(start + turn, stop, rounds)):
            first, size = offsets[bag], offsets[bag + 1] - offsets[bag]
            to_inputs[program, :size], to_outputs[program] = 0, 0
            scale = 1 / size if average and size else 1.0
            for target in range(n_targets if size else 0):
                row, sign = output_rows[bag, target] * slots, 1 if target == 0 else -1
                for n in range(size):
                    slot = labels[first + n] % slots
                    scores[n] = dot(inputs[input_rows[first + n]], outputs[row + slot])
                pooled = scores[:size].sum() * scale
                for n in range(size):
                    slot, score = labels[first + n] % slots, scores[n] if by_pair else pooled
                    odds = np.exp(min(-sign * score, 50.0))
                    gradient = sign * odds / (1 + odds)
                    loss += np.log1p(odds) if by_pair or n == 0 else 0
                    add(
                        to_inputs[program, n],
                        outputs[row + slot],
                        gradient * (scale if divide else 1),
                    )
                    source = inputs[input_rows[first + n]]
                    add(to_outputs[program, target, slot], source, gradient * scale)
        for program, bag in enumerate(range(start + turn, stop, rounds)):
            for n, pair in enumerate(range(offsets[bag], offsets[bag + 1])):
                add(inputs[input_rows[pair]], to_inputs[program, n], input_rates[contexts[pair]])
            for target, slot in np.ndindex(n_targets, slots):
                rate = output_rates[targets[bag, target] * slots + slot]
                row = output_rows[bag, target] * slots + slot
                add(outputs[row], to_outputs[program, target, slot], rate)
    return loss


@numba.njit(fastmath=True, inline="always")
def dot(first, second):
    total = np.float32(0)
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@numba.njit(fastmath=True, inline="always")
def add(row, change, factor):
    for index in range(len(row)):
        row[index] += np.float32(factor) * change[index]
