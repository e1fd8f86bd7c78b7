"""Keeping the ranks of a distributed run equal."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist
from torch import Tensor


def world_size() -> int:
    return dist.get_world_size() if dist.is_available() and dist.is_initialized() else 1


def _summed(tensor: Tensor) -> Tensor:
    dist.all_reduce(tensor)
    return tensor


def _by_agreement(own: Tensor, total: Tensor) -> Tensor:
    """The number of ranks where they moved a row the same way; 1 where at right angles."""
    return total.square().sum(1) / _summed(own.square().sum(1)).clamp_(min=1e-30)


# What the sum of the ranks' changes to each row is divided by.
DIVISORS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "agreement": _by_agreement,
    "touched": lambda own, _: _summed(own.any(1).float()),
    "mean": lambda own, _: own.new_full([len(own)], world_size()),
    "sum": lambda own, _: own.new_ones(len(own)),
}


class Merger:
    """Local SGD: each rank trains its own copy for one step, and the changes are then merged."""

    def __init__(self, rule: str) -> None:
        self._divisor = DIVISORS[rule]

    @contextmanager
    def merging(self, tables: list[Tensor], accumulators: list[Tensor]) -> Iterator[None]:
        if world_size() == 1:
            yield
            return
        before = [tensor.clone() for tensor in tables + accumulators]
        yield
        for index, (tensor, start) in enumerate(zip(tables + accumulators, before, strict=True)):
            own = tensor.sub_(start)
            total = _summed(own.clone())
            if index < len(tables):
                total /= self._divisor(own, total).clamp_(min=1)[:, None]
            torch.add(start, total, out=tensor)


def average_gradients(parameters: Iterable[Tensor]) -> None:
    """Dense gradients go in one all-reduce. Sparse ones, which NCCL refuses, go as rows."""
    dense = []
    for parameter in parameters:
        if parameter.grad is not None and parameter.grad.is_sparse:
            parameter.grad = _average_rows(parameter.grad.coalesce())
        elif parameter.grad is not None:
            dense.append(parameter.grad)
    if dense:
        mean = _summed(torch.cat([gradient.flatten() for gradient in dense])) / world_size()
        for gradient, part in zip(dense, mean.split([g.numel() for g in dense]), strict=True):
            gradient.copy_(part.view_as(gradient))


def _average_rows(gradient: Tensor) -> Tensor:
    rows, values = gradient.indices()[0], gradient.values()
    sizes = torch.cat(_gathered(rows.new_tensor([len(rows)]), [1] * world_size())).tolist()
    rows, values = torch.cat(_gathered(rows, sizes)), torch.cat(_gathered(values, sizes))
    return torch.sparse_coo_tensor(
        rows[None], values / world_size(), gradient.shape, check_invariants=False
    ).coalesce()


def _gathered(tensor: Tensor, sizes: list[int]) -> list[Tensor]:
    """Every rank's tensor. All-gather needs equal shapes, so they travel padded."""
    padded = tensor.new_zeros(max(*sizes, 1), *tensor.shape[1:])
    padded[: len(tensor)] = tensor
    parts = [torch.empty_like(padded) for _ in sizes]
    dist.all_gather(parts, padded)
    return [part[:size] for part, size in zip(parts, sizes, strict=True)]
