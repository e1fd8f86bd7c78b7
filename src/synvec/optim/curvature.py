"""How much of the ranks' summed changes one process would have made, batch after batch.

Along a direction in which a row's loss has curvature h (times the rate, over one rank's batch), SGD
goes 1 - exp(-h) of the way to the minimum. Each of n ranks does so from the same start, where one
process would go 1 - exp(-nh) of the way. So changes add up where h is small, and are averaged where
it is large. A frequent word has both kinds of direction, and no single divisor suits it.
"""

from typing import NamedTuple

import torch
from torch import Tensor

_SLOPE = 0.1  # of the sigmoid, at the usual score of a word or a negative
_DIRECTIONS = 16  # the stiffest; all others count as the next one


class Curvature(NamedTuple):
    """Of a table's rows, for each use of one."""

    directions: Tensor  # [width, k], orthonormal
    sizes: Tensor  # [k + 1]: along each of them, and along any other

    @classmethod
    def of(cls, moments: Tensor, rate: float) -> "Curvature":
        """`moments` sums x xᵀ over the vectors x that one use multiplies a row with."""
        sizes, directions = torch.linalg.eigh(moments.nan_to_num(0, 0, 0).double())
        k = min(_DIRECTIONS, len(sizes) - 1)
        sizes, directions = sizes.flip(0)[: k + 1] * rate * _SLOPE, directions.flip(1)[:, :k]
        is_used = moments.diagonal() > 0  # not even rounding may move the rows' padding
        return cls((directions * is_used[:, None]).float().contiguous(), sizes.float())

    def damp_(self, total: Tensor, uses: Tensor, ranks: int) -> Tensor:
        """`total` holds the summed changes of rows that the ranks together used so often."""
        h = (uses[:, None] * self.sizes).clamp_(min=1e-6)
        shares = torch.expm1(-h) / (ranks * torch.expm1(-h / ranks))
        along = (total @ self.directions).mul_(shares[:, :-1] - shares[:, -1:])
        return total.mul_(shares[:, -1:]).addmm_(along, self.directions.T)
