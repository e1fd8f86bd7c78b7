"""A GPU's races on a CPU, in plain torch: `optimizer._target_=simulated_gpu.SimulatedGPU`.

The examples in flight, the stretches and each row's share of the rate are the real optimizer's.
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
        rate = optimizer.param_groups[0]["lr"]
        programs = optimizer.programs(batch)
        tables = optimizer.param_groups[0]["params"]
        shares = optimizer.shares(batch, rate * self.damped, programs)
        shares = dict(zip(tables, 2 * shares, strict=False))
        total, sharers = torch.zeros(()), optimizer.most_sharers(batch, rate)
        for start, stop in pairwise(optimizer.device_cuts(batch).tolist()):
            size = -(-(stop - start) // programs)
            rounds = [examples(batch, torch.arange(start + n, stop, size)) for n in range(size)]
            total += train_stretch(model, optimizer, rounds, rate, shares, sharers)
        return total


def examples(batch, chosen):
    if not isinstance(batch, BagBatch):
        return batch._make([*(column[chosen] for column in batch[:3]), 0])
    sizes = batch.offsets.diff()[chosen]
    offsets = torch.cat([sizes.new_zeros(1), sizes.cumsum(0)])
    pairs = (batch.offsets[chosen] - offsets[:-1]).repeat_interleave(sizes)
    pairs += torch.arange(len(pairs))
    return BagBatch(batch.targets[chosen], offsets, batch.contexts[pairs], batch.labels[pairs], 0)


def train_stretch(model, optimizer, rounds, rate, shares, most):
    """With subwords, compose the words once, and at the end add their changes to their parts."""
    values = {table: table.detach() for table in shares}
    if model.composition is None:
        return sum(train_round(model, optimizer, each, rate, shares, values) for each in rounds)
    side, composition = optimizer._side, model.composition
    table = optimizer.param_groups[0]["params"][side]
    words = torch.cat([optimizer.ids(each)[side].flatten() for each in rounds]).unique().long()
    members = composition.membership()[words.numpy()]
    parts = np.unique(members.indices)
    members, before = members[:, parts], composition.mean(table.detach(), words, sparse=False)
    values[table] = torch.empty(composition.own_rows, table.shape[1]).index_copy_(0, words, before)
    loss = sum(train_round(model, optimizer, each, rate, shares, values) for each in rounds)
    share = most / members.sum(axis=0).clip(most)
    changes = members.T @ (values[table][words] - before).numpy()
    table.detach()[parts] += torch.from_numpy(share[:, None] * changes)
    return loss


def train_round(model, optimizer, batch, rate, shares, values):
    reads = []

    def rows(table, ids):
        reads.append((table, ids.flatten().long(), values[table][ids].requires_grad_()))
        return reads[-1][2]

    with patch.object(model, "rows", rows):
        loss = model.loss(batch)
    slopes = torch.autograd.grad(loss, [read for _, _, read in reads])
    for (table, ids, _), slope in zip(reads, slopes, strict=True):
        step = rate * slope.flatten(0, -2)
        if (squares := optimizer.state[table].get("squares")) is not None:  # GloVe's AdaGrad
            squares = squares[:, : table.shape[1]]
            seen = squares[ids]
            squares.index_add_(0, ids, step.square())
            step /= seen.sqrt()
        values[table].index_add_(0, ids, -shares[table][ids, None] * step)
    return loss.detach()
