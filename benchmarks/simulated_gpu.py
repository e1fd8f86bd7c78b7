"""Simulate a GPU's races in plain torch: `optimizer._target_=simulated_gpu.SimulatedGPU`.

The examples in flight, the segments and the scales of the rows' rates are the real optimizer's.
In each round every program takes one example, and all of them read before any of them writes.
"""

from dataclasses import dataclass
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import torch

from synvec.data.batches import BagBatch
from synvec.optim.update_rules import Fused


@dataclass(frozen=True, kw_only=True)
class SimulatedGPU(Fused):
    damped: bool = True  # false gives every row the whole rate

    def loss(self, model, optimizer, batch):
        rate = optimizer.rate
        programs = optimizer.programs(batch)
        scales = optimizer.rate_scales(batch, programs if self.damped else 1)
        # GloVe's biases follow their tables, and have the same scales.
        scales = dict(zip(optimizer.parameters, 2 * scales, strict=False))
        max_words = optimizer.max_words_per_row(batch)
        total = torch.zeros(())
        for start, stop in pairwise(optimizer.gpu_segment_bounds(batch).tolist()):
            size = -(-(stop - start) // programs)
            rounds = [examples(batch, torch.arange(start + n, stop, size)) for n in range(size)]
            total += train_segment(model, optimizer, rounds, rate, scales, max_words)
        return total


def examples(batch, chosen):
    if not isinstance(batch, BagBatch):
        return batch._make([*(column[chosen] for column in batch[:3]), 0])
    sizes = batch.offsets.diff()[chosen]
    offsets = torch.cat([sizes.new_zeros(1), sizes.cumsum(0)])
    pairs = (batch.offsets[chosen] - offsets[:-1]).repeat_interleave(sizes)
    pairs += torch.arange(len(pairs))
    return BagBatch(batch.targets[chosen], offsets, batch.contexts[pairs], batch.labels[pairs], 0)


def train_segment(model, optimizer, rounds, rate, scales, max_words):
    """With subwords, compose the words once, and add their changes to their rows at the end."""
    values = {table: table.detach() for table in scales}
    if model.composition is None:
        return sum(train_round(model, optimizer, each, rate, scales, values) for each in rounds)
    side = optimizer.subword_side
    composition = model.composition
    table = optimizer.parameters[side]
    words = torch.cat([optimizer.ids(each)[side].flatten() for each in rounds]).unique().long()
    members = composition.membership()[words.numpy()]
    rows = np.unique(members.indices)
    members = members[:, rows]
    before = composition.applied_to(table.detach()).compose(words)
    values[table] = torch.empty(composition.own_rows, table.shape[1]).index_copy_(0, words, before)
    loss = sum(train_round(model, optimizer, each, rate, scales, values) for each in rounds)
    scale = max_words / members.sum(axis=0).clip(max_words)
    changes = members.T @ (values[table][words] - before).numpy()
    table.detach()[rows] += torch.from_numpy(scale[:, None] * changes)
    return loss


def train_round(model, optimizer, batch, rate, scales, values):
    reads = []

    def rows(table, ids):
        reads.append((table, ids.flatten().long(), values[table][ids].requires_grad_()))
        return reads[-1][2]

    with patch.object(model, "rows", rows):
        loss = model.loss(batch)
    gradients = torch.autograd.grad(loss, [read for _, _, read in reads])
    for (table, ids, _), gradient in zip(reads, gradients, strict=True):
        step = rate * gradient.flatten(0, -2)
        squares = optimizer.state[table].get("squares")
        if squares is not None:  # GloVe's AdaGrad
            squares = squares[:, : table.shape[1]]
            summed = squares[ids]
            squares.index_add_(0, ids, step.square())
            step /= summed.sqrt()
        values[table].index_add_(0, ids, -scales[table][ids, None] * step)
    return loss.detach()
