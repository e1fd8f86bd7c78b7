"""Loops over rows of any width, for the steps of a loss that has no kernel of its target.

All matrices are contiguous float32, and a table may be wider than the rows that are taken from it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy import ndarray

from synvec.kernels.lanes import (
    LANES,
    WIDE_LANES,
    inlined,
    kernel,
    load,
    prefetch_row,
    row_of,
    row_registers,
    store,
    total,
    wide_load,
    wide_registers,
    wide_splat,
)

_LOOKAHEAD = 4  # rows between a prefetch and its use


@inlined
def _copy(row: Any, source: Any, width: int) -> None:
    for at in range(0, width - LANES + 1, LANES):
        store(row, at, load(source, at))
    for at in range(width - width % LANES, width):
        row[at] = source[at]


@inlined
def _add(row: Any, factor: Any, source: Any, width: int) -> None:
    for at in range(0, width - LANES + 1, LANES):
        store(row, at, load(row, at) + factor * load(source, at))
    for at in range(width - width % LANES, width):
        row[at] += factor * source[at]


@inlined
def _prefetch_ahead(table: ndarray, ids: ndarray, place: int, width: int) -> None:
    prefetch_row(row_of(table, ids[min(place + _LOOKAHEAD, len(ids) - 1)]), width)


@kernel
def gather(table: ndarray, ids: ndarray, rows: ndarray) -> None:
    """Copy `table[ids]` into `rows`."""
    for place in range(len(ids)):
        if not 0 <= ids[place] < len(table):
            raise IndexError("an id is outside its table")
        _prefetch_ahead(table, ids, place, rows.shape[1])
        _copy(row_of(rows, place), row_of(table, ids[place]), rows.shape[1])


@kernel
def sgd_step(
    table: ndarray, ids: ndarray, gradients: ndarray, rate: float, max_length: float,
    firsts: ndarray,
) -> None:  # fmt: skip
    """Move each row of `table[ids]` against its gradient. `firsts` is scratch space.

    The gradients of a repeated id are summed into the first of them. They were taken at one point
    and would overshoot together, so their joint step is `max_length` long at most.
    """
    width = gradients.shape[1]
    repeats = np.zeros(len(ids), np.int32)
    for place in range(len(ids) - 1, -1, -1):
        firsts[ids[place]] = place
    for place, row in enumerate(ids):
        repeats[firsts[row]] += 1
        if firsts[row] != place:
            _add(row_of(gradients, firsts[row]), np.float32(1), row_of(gradients, place), width)
    places = np.flatnonzero(repeats)
    rows = ids[places]
    for number, place in enumerate(places):  # type: ignore[assignment]
        _prefetch_ahead(table, rows, number, width)
        step = rate
        if repeats[place] > 1:
            gradient = gradients[place]
            squares = np.float32(1e-30)
            for at in range(width):
                squares += gradient[at] * gradient[at]
            step = min(step, max_length / np.sqrt(squares))
        _add(row_of(table, rows[number]), np.float32(-step), row_of(gradients, place), width)


@kernel
def scale_by_adagrad(squares: ndarray, ids: ndarray, gradients: ndarray, rate: float) -> None:
    """Divide the gradients by AdaGrad's scale and update `squares`, as GloVe's kernel does."""
    for place, row in enumerate(ids):
        summed = squares[row]
        gradient = gradients[place]
        for at in range(len(gradient)):
            step = np.float32(rate) * gradient[at]
            gradient[at] /= np.sqrt(summed[at])
            summed[at] += step * step


@kernel
def sums(rows: ndarray, offsets: ndarray, totals: ndarray) -> None:
    """Add each bag's rows to its row of `totals`."""
    for bag in range(len(totals)):
        for row in range(offsets[bag], offsets[bag + 1]):
            _add(row_of(totals, bag), np.float32(1), row_of(rows, row), rows.shape[1])


@cache
def products(n_targets: int) -> tuple[Callable[..., None], Callable[..., None]]:
    """Return kernels for each row's dot products with its bag's targets, and for their gradients.

    Rows are `WIDE_LANES` wide at least, so that a last slice can overlap the one before it.
    """

    @kernel
    def forward(rows: ndarray, targets: ndarray, offsets: ndarray, scores: ndarray) -> None:
        sums = wide_registers(n_targets)
        target = row_registers(n_targets)
        last = rows.shape[1] - WIDE_LANES
        is_new = np.ones((1, WIDE_LANES), np.float32)  # masks the last slice's overlap
        is_new[0, : -rows.shape[1] % WIDE_LANES] = 0
        for bag in range(len(offsets) - 1):
            for k in range(n_targets):
                target[k] = row_of(targets, bag * n_targets + k)
            for row in range(offsets[bag], offsets[bag + 1]):
                values = wide_load(row_of(rows, row), last) * wide_load(row_of(is_new, 0), 0)
                for k in range(n_targets):
                    sums[k] = values * wide_load(target[k], last)
                for at in range(0, last, WIDE_LANES):
                    values = wide_load(row_of(rows, row), at)
                    for k in range(n_targets):
                        sums[k] += values * wide_load(target[k], at)
                for k in range(n_targets):
                    scores[row, k] = total(sums[k])

    @kernel
    def backward(
        rows: ndarray, targets: ndarray, offsets: ndarray, gradients: ndarray,
        row_gradients: ndarray, target_gradients: ndarray,
    ) -> None:  # fmt: skip
        sums, target = wide_registers(n_targets), wide_registers(n_targets)
        for bag in range(len(offsets) - 1):
            for start in range(0, rows.shape[1], WIDE_LANES):
                at = min(start, rows.shape[1] - WIDE_LANES)
                for k in range(n_targets):
                    target[k] = wide_load(row_of(targets, bag * n_targets + k), at)
                    sums[k] = wide_splat(0.0)
                for row in range(offsets[bag], offsets[bag + 1]):
                    values = wide_load(row_of(rows, row), at)
                    gradient = row_of(gradients, row)
                    row_gradient = wide_splat(0.0)
                    for k in range(n_targets):
                        row_gradient += gradient[k] * target[k]
                        sums[k] += gradient[k] * values
                    store(row_of(row_gradients, row), at, row_gradient)
                for k in range(n_targets):
                    store(row_of(target_gradients, bag * n_targets + k), at, sums[k])

    return forward, backward
