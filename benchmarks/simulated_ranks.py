"""Run ranks as threads of one process, with the product's kernels and merging, over gloo."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any

import torch.distributed as dist

from synvec.config.composing import invoke
from synvec.jobs.pipeline import assemble
from synvec.optim.update_rules import SCHEDULES


class CountingGroup:
    """A process group that counts the bytes that are all-reduced through it."""

    def __init__(self, group: Any) -> None:
        self._group = group
        self.reduced_bytes = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._group, name)

    def allreduce(self, tensors: list[Any]) -> Any:
        self.reduced_bytes += sum(tensor.nbytes for tensor in tensors)
        return self._group.allreduce(tensors)


def on_ranks(size: int, work: Callable[[Any], Any]) -> list[Any]:
    """Return the result of `work(group)` on each rank. A single rank has no group."""
    store = dist.HashStore()

    def rank(number: int) -> Any:
        if size == 1:
            return work(None)
        return work(CountingGroup(dist.ProcessGroupGloo(store, number, size, timedelta(minutes=3))))

    with ThreadPoolExecutor(size) as pool:
        return list(pool.map(rank, range(size)))


def simulate(size: int, overrides: list[str]) -> list[tuple[Any, Any]]:
    """Train on `size` ranks, and return each rank's model and optimizer."""
    jobs = [assemble(*invoke("train", overrides)) for _ in range(size)]
    jobs[0].read_corpus()
    trainings = [job.source for job in jobs]
    first = trainings[0]
    first.data.prepare(jobs[0].encoded, jobs[0].store, 1, size)
    for training in trainings:
        training.data = first.data
        training.build_model()

    def train(group: Any) -> tuple[Any, Any]:
        rank = group.rank() if group else 0
        model, data = trainings[rank].model, first.data
        optimizer: Any = model.update_rule.optimizer(model)
        optimizer.merger.group = group
        for done, batch in enumerate(data.batches(rank=rank)):
            factor = SCHEDULES[model.update_rule.schedule](done / data.total_steps)
            optimizer.param_groups[0]["lr"] = model.update_rule.lr * factor
            optimizer.train_on(batch)
            model.restore_frozen_rows()
            optimizer.merger.merge(done + 1, ends_epoch=(done + 1) % data.steps_per_epoch == 0)
        optimizer.merger.merge_all()
        return model, optimizer

    return on_ranks(size, train)
