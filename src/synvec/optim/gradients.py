"""Clip, decay and average autograd's gradients, whether they are dense or sparse."""

from collections.abc import Iterable

import torch
import torch.distributed as dist
from torch import Tensor


def world_size() -> int:
    return dist.get_world_size() if dist.is_available() and dist.is_initialized() else 1


@torch.no_grad()
def clip_and_decay(parameters: Iterable[Tensor], max_norm: float | None, decay: float) -> None:
    """Clip the gradients' global norm, and then add `decay` times the parameters to them.

    Under a sparse gradient, only the rows that it names decay.
    """
    parameters = [parameter for parameter in parameters if parameter.grad is not None]
    gradients = [_gradient_values(parameter) for parameter in parameters]
    if max_norm is not None:
        norm = torch.stack([gradient.float().norm() for gradient in gradients]).norm()
        shrink = (max_norm / norm).clamp(max=1)
        for gradient in gradients:
            gradient.mul_(shrink)
    if decay:
        for parameter, gradient in zip(parameters, gradients, strict=True):
            gradient.add_(_parameter_values(parameter), alpha=decay)


def average_gradients(parameters: Iterable[Tensor]) -> None:
    """Give every rank the mean of all ranks' gradients.

    Dense gradients go in one all-reduce. NCCL refuses sparse ones, so those are sent as rows.
    """
    dense = []
    for parameter in parameters:
        if parameter.grad is None:
            continue
        if parameter.grad.is_sparse:
            parameter.grad = _average_rows(parameter.grad.coalesce())
        else:
            dense.append(parameter.grad)
    if dense:
        mean = torch.cat([gradient.flatten() for gradient in dense])
        dist.all_reduce(mean)
        mean /= world_size()
        for gradient, part in zip(dense, mean.split([g.numel() for g in dense]), strict=True):
            gradient.copy_(part.view_as(gradient))


def _gradient_values(parameter: Tensor) -> Tensor:
    """Return a view of the gradient's values, so that changing it changes the gradient."""
    assert parameter.grad is not None
    if not parameter.grad.is_sparse:
        return parameter.grad
    parameter.grad = parameter.grad.coalesce()
    return parameter.grad.values()


def _parameter_values(parameter: Tensor) -> Tensor:
    assert parameter.grad is not None
    return parameter[parameter.grad.indices()[0]] if parameter.grad.is_sparse else parameter


def _average_rows(gradient: Tensor) -> Tensor:
    own_rows = gradient.indices()[0]
    sizes = _all_gather(own_rows.new_tensor([len(own_rows)]), [1] * world_size()).tolist()
    rows = _all_gather(own_rows, sizes)
    values = _all_gather(gradient.values(), sizes) / world_size()
    mean = torch.sparse_coo_tensor(rows[None], values, gradient.shape, check_invariants=False)
    return mean.coalesce()


def _all_gather(tensor: Tensor, sizes: list[int]) -> Tensor:
    """Concatenate all ranks' tensors. They travel padded, since all-gather needs equal shapes."""
    padded = tensor.new_zeros(max(*sizes, 1), *tensor.shape[1:])
    padded[: len(tensor)] = tensor
    parts = [torch.empty_like(padded) for _ in sizes]
    dist.all_gather(parts, padded)
    return torch.cat([part[:size] for part, size in zip(parts, sizes, strict=True)])
