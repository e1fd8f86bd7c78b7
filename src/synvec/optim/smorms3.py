"""SMORMS3 (Funk, 2015): RMSProp whose memory and step shrink where the gradient is noisy."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.optimizer import ParamsT

from synvec.errors import check_number
from synvec.kernels.smorms3 import update_rows

_INITIAL_STATE = {"memory": 1.0, "mean": 0.0, "square": 0.0}


class SMORMS3(torch.optim.Optimizer):
    """Takes dense and sparse gradients. A sparse one moves only the rows that it names.

    The state is at least float32, since `eps` underflows in half precision.
    """

    def __init__(self, params: ParamsT, lr: float = 1e-3, eps: float = 1e-16) -> None:
        check_number("optimizer.lr", lr, positive=True)
        super().__init__(params, {"lr": lr, "eps": eps})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = None if closure is None else closure()
        with torch.no_grad():
            for group in self.param_groups:
                for parameter in group["params"]:
                    if parameter.grad is not None:
                        self._step(parameter, parameter.grad, group)
        return loss

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        # Undo torch's cast of the state to each parameter's own precision.
        parameters = [parameter for group in self.param_groups for parameter in group["params"]]
        for index, saved in state_dict["state"].items():
            device = parameters[index].device
            self.state[parameters[index]] = {k: v.to(device, copy=True) for k, v in saved.items()}

    def _step(self, parameter: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state = self.state[parameter]
        if not state:
            dtype = torch.promote_types(parameter.dtype, torch.float32)
            for name, value in _INITIAL_STATE.items():
                state[name] = torch.full_like(parameter, value, dtype=dtype)
        tensors = [parameter, *(state[name] for name in _INITIAL_STATE)]
        if not gradient.is_sparse:
            _update(tensors, gradient, group)
            return
        gradient = gradient.coalesce()
        rows = gradient.indices()[0]
        if _suits_kernel(parameter):  # copying the rows out and back costs more than the update
            arrays = (t.detach().numpy() for t in (*tensors, rows, gradient.values()))
            update_rows(*arrays, np.float32(group["lr"]), np.float32(group["eps"]))
            return
        slices = [tensor.index_select(0, rows) for tensor in tensors]
        _update(slices, gradient.values(), group)
        for tensor, updated in zip(tensors, slices, strict=True):
            tensor.index_copy_(0, rows, updated)


def _suits_kernel(parameter: Tensor) -> bool:
    is_table = parameter.ndim == 2 and parameter.is_contiguous()
    return is_table and parameter.is_cpu and parameter.dtype == torch.float32


def _update(tensors: list[Tensor], gradient: Tensor, group: dict[str, Any]) -> None:
    parameter, memory, mean, square = tensors
    gradient = gradient.to(mean.dtype)
    weight = memory.add(1).reciprocal_()
    mean.lerp_(gradient, weight)
    square.lerp_(gradient.square(), weight)
    signal = mean.square().div_(torch.add(square, group["eps"], out=weight))
    memory.addcmul_(memory, signal, value=-1).add_(1)
    scale = torch.sqrt(square, out=weight).add_(group["eps"])
    parameter.addcdiv_(signal.clamp_(max=group["lr"]).mul_(gradient), scale, value=-1)
