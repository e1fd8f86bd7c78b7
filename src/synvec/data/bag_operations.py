"""Sums and dot products by bag, with gradients. Torch would copy a bag's rows for every pair."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from synvec.kernels import rows as kernels
from synvec.kernels.lanes import WIDE_LANES


def sums(rows: Tensor, offsets: Tensor) -> Tensor:
    """Return the sum of each bag's rows. Bag `i` has `rows[offsets[i]:offsets[i + 1]]`."""
    _check(rows, offsets)
    if _suits_kernels(rows):
        return _Sums.apply(rows, offsets)
    totals = rows.new_zeros(len(offsets) - 1, rows.shape[1])
    return totals.index_add(0, owners(offsets, len(rows)), rows)


def products(rows: Tensor, targets: Tensor, offsets: Tensor) -> Tensor:
    """Return each row's dot products with its bag's targets, which are `[bags, n, width]`."""
    _check(rows, offsets)
    if targets.ndim != 3 or targets.shape[::2] != (len(offsets) - 1, rows.shape[1]):
        wanted = f"[{len(offsets) - 1}, n, {rows.shape[1]}]"
        raise ValueError(f"the bags' targets must have the shape {wanted}; got {[*targets.shape]}")
    if _suits_kernels(rows) and _suits_kernels(targets) and rows.shape[1] >= WIDE_LANES:
        return _Products.apply(rows, targets, offsets)
    return torch.einsum("rd,rtd->rt", rows, targets[owners(offsets, len(rows))])


def owners(offsets: Tensor, size: int) -> Tensor:
    """Return the bag of each of `size` rows."""
    return torch.repeat_interleave(offsets.diff(), output_size=size)


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, offsets: Tensor) -> Tensor:
        ctx.sizes = np.diff(offsets.numpy())
        totals = torch.zeros(len(offsets) - 1, rows.shape[1])
        kernels.sums(_array(rows), _array(offsets), totals.numpy())
        return totals

    @staticmethod
    def backward(ctx: Any, gradients: Tensor) -> tuple[Tensor, None]:
        bags = np.arange(len(ctx.sizes), dtype=np.int32).repeat(ctx.sizes)
        row_gradients = torch.empty(len(bags), gradients.shape[1])
        kernels.gather(_array(gradients), bags, row_gradients.numpy())
        return row_gradients, None


class _Products(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, targets: Tensor, offsets: Tensor) -> Tensor:
        ctx.arrays = _array(rows), _array(targets.flatten(0, 1)), _array(offsets)
        ctx.shapes = rows.shape, targets.shape
        scores = torch.empty(len(rows), targets.shape[1])
        forward, ctx.kernel = kernels.products(targets.shape[1])
        forward(*ctx.arrays, scores.numpy())
        return scores

    @staticmethod
    def backward(ctx: Any, gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        row_gradients, target_gradients = map(torch.empty, ctx.shapes)
        outputs = row_gradients.numpy(), target_gradients.flatten(0, 1).numpy()
        ctx.kernel(*ctx.arrays, _array(gradients), *outputs)
        return row_gradients, target_gradients, None


def _check(rows: Tensor, offsets: Tensor) -> None:
    """Check the rows' shape. A GPU checks its own bounds, so its host need not read the offsets."""
    if rows.ndim != 2 or (offsets.is_cpu and len(rows) != offsets[-1]):
        raise ValueError(f"there must be {int(offsets[-1])} rows; got the shape {[*rows.shape]}")


def _suits_kernels(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype == torch.float32


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()
