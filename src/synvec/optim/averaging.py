"""Keeping the ranks equal under autograd, by giving all of them the mean gradient."""

from collections.abc import Iterable

import torch
import torch.distributed as dist
from torch import Tensor


def world_size() -> int:
    return dist.get_world_size() if dist.is_available() and dist.is_initialized() else 1


def average_gradients(parameters: Iterable[Tensor]) -> None:
    """Dense gradients go in one all-reduce. Sparse ones, which NCCL refuses, go as rows."""
    dense = []
    for parameter in parameters:
        if parameter.grad is not None and parameter.grad.is_sparse:
            parameter.grad = _average_rows(parameter.grad.coalesce())
        elif parameter.grad is not None:
            dense.append(parameter.grad)
    if dense:
        mean = torch.cat([gradient.flatten() for gradient in dense])
        dist.all_reduce(mean)
        mean /= world_size()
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
