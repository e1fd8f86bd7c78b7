"""Estimate how much of the ranks' summed changes one process would have made, batch after batch.

Take a direction in which a row's loss has the curvature h (times the learning rate, over one rank's
batch). SGD goes 1 - exp(-h) of the way to the minimum. Each of n ranks does so from the same point,
whereas one process would go 1 - exp(-nh) of the way. So the changes should add up where h is small,
and be averaged where it is large. A frequent word has both kinds of direction, so no single divisor
suits it.
"""

from typing import NamedTuple

import torch
from torch import Tensor

_SIGMOID_SLOPE = 0.1  # at the usual score of a word or a negative
_DIRECTIONS = 16  # with the highest curvature; all others are given the next highest


class Curvature(NamedTuple):
    """The curvature that one update of a table's row meets."""

    directions: Tensor  # [width, k], orthonormal
    sizes: Tensor  # [k + 1]: along each of those directions, and then along any other

    @classmethod
    def from_moments(cls, moments: Tensor, rate: float) -> "Curvature":
        """Estimate it from the sum of x xᵀ over the vectors x that an update multiplies by."""
        sizes, directions = torch.linalg.eigh(moments.nan_to_num(0, 0, 0).double())
        k = min(_DIRECTIONS, len(sizes) - 1)
        sizes = sizes.flip(0)[: k + 1] * rate * _SIGMOID_SLOPE
        is_used = moments.diagonal() > 0  # not even rounding may move the rows' padding
        directions = directions.flip(1)[:, :k] * is_used[:, None]
        return cls(directions.float().contiguous(), sizes.float())

    def damp_(self, total: Tensor, updates: Tensor, ranks: int) -> Tensor:
        """Shrink the rows' summed changes in place. `updates` counts each row's, on all ranks."""
        h = (updates[:, None] * self.sizes).clamp_(min=1e-6)
        scales = torch.expm1(-h) / (ranks * torch.expm1(-h / ranks))
        along = (total @ self.directions).mul_(scales[:, :-1] - scales[:, -1:])
        return total.mul_(scales[:, -1:]).addmm_(along, self.directions.T)
