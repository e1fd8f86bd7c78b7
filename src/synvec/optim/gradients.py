"""Clipping and weight decay that treat dense and sparse gradients alike."""

from collections.abc import Iterable

import torch
from torch import Tensor


@torch.no_grad()
def clip_and_decay(parameters: Iterable[Tensor], max_norm: float | None, decay: float) -> None:
    """Clip the global norm, then add `decay` x parameter: for a sparse gradient, its rows only."""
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


def _gradient_values(parameter: Tensor) -> Tensor:
    """A view, so that changing it changes the gradient."""
    assert parameter.grad is not None
    if not parameter.grad.is_sparse:
        return parameter.grad
    parameter.grad = parameter.grad.coalesce()
    return parameter.grad.values()


def _parameter_values(parameter: Tensor) -> Tensor:
    assert parameter.grad is not None
    return parameter[parameter.grad.indices()[0]] if parameter.grad.is_sparse else parameter
