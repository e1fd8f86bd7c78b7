"""Sums and products by bag, with their gradients. Torch would copy a bag's rows for every pair."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from synvec.kernels import rows as kernels
from synvec.kernels.lanes import WIDE_LANES


def sums(rows: Tensor, offsets: Tensor) -> Tensor:
    """`[bags, width]`: bag `i` has `rows[offsets[i]:offsets[i + 1]]`."""
    _check(rows, offsets)
    if _suits_kernels(rows):
        return _Sums.apply(rows, offsets)
    totals = rows.new_zeros(len(offsets) - 1, rows.shape[1])
    return totals.index_add(0, owners(offsets, len(rows)), rows)


def products(rows: Tensor, targets: Tensor, offsets: Tensor) -> Tensor:
    """`[rows, n]`: of each row with each of its bag's targets, which are `[bags, n, width]`."""
    _check(rows, offsets)
    if targets.ndim != 3 or targets.shape[::2] != (len(offsets) - 1, rows.shape[1]):
        wanted = f"[{len(offsets) - 1}, n, {rows.shape[1]}]"
        raise ValueError(f"the bags' targets must have the shape {wanted}; got {[*targets.shape]}")
    if _suits_kernels(rows) and _suits_kernels(targets) and rows.shape[1] >= WIDE_LANES:
        return _Products.apply(rows, targets, offsets)
    return torch.einsum("rd,rtd->rt", rows, targets[owners(offsets, len(rows))])


def owners(offsets: Tensor, size: int) -> Tensor:
    return torch.repeat_interleave(offsets.diff(), output_size=size)


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, offsets: Tensor) -> Tensor:
        context.sizes = np.diff(offsets.numpy())
        totals = torch.zeros(len(offsets) - 1, rows.shape[1])
        kernels.sums(_array(rows), _array(offsets), totals.numpy())
        return totals

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, None]:
        bags = np.arange(len(context.sizes), dtype=np.int32).repeat(context.sizes)
        of_rows = torch.empty(len(bags), slopes.shape[1])
        kernels.gather(_array(slopes), bags, of_rows.numpy())
        return of_rows, None


class _Products(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, targets: Tensor, offsets: Tensor) -> Tensor:
        context.arrays = _array(rows), _array(targets.flatten(0, 1)), _array(offsets)
        context.shapes = rows.shape, targets.shape
        scores = torch.empty(len(rows), targets.shape[1])
        forward, context.kernel = kernels.products(targets.shape[1])
        forward(*context.arrays, scores.numpy())
        return scores

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, Tensor, None]:
        of_rows, of_targets = map(torch.empty, context.shapes)
        outputs = of_rows.numpy(), of_targets.flatten(0, 1).numpy()
        context.kernel(*context.arrays, _array(slopes), *outputs)
        return of_rows, of_targets, None


def _check(rows: Tensor, offsets: Tensor) -> None:
    """A GPU checks its own bounds, and its host should not wait to read the offsets."""
    if rows.ndim != 2 or (offsets.is_cpu and len(rows) != offsets[-1]):
        raise ValueError(f"there must be {int(offsets[-1])} rows; got the shape {[*rows.shape]}")


def _suits_kernels(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype == torch.float32


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()
