"""Loops over rows of any width, for the steps of a loss that has no kernel of its own.

All matrices are contiguous float32, and a table may be wider than the rows that are taken from it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy import ndarray

from synvec.kernels.lanes import (
    CACHE_LINE,
    LANES,
    WIDE_LANES,
    inlined,
    kernel,
    load,
    prefetch,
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
def _fetch_ahead(table: ndarray, ids: ndarray, place: int, width: int) -> None:
    for at in range(0, width, CACHE_LINE):
        prefetch(row_of(table, ids[min(place + _LOOKAHEAD, len(ids) - 1)]), at)


@kernel
def gather(table: ndarray, ids: ndarray, rows: ndarray) -> None:
    for place in range(len(ids)):
        if not 0 <= ids[place] < len(table):
            raise IndexError("an id is outside its table")
        _fetch_ahead(table, ids, place, rows.shape[1])
        _copy(row_of(rows, place), row_of(table, ids[place]), rows.shape[1])


@kernel
def descend(
    table: ndarray, ids: ndarray, slopes: ndarray, rate: float, most_step: float,
    firsts: ndarray,
) -> None:  # fmt: skip
    """SGD, in which a row's slopes are first added up in place of the first of them.

    Slopes that were taken together would overshoot together. So their joint step is `most_step`
    long at most.
    """
    width, uses = slopes.shape[1], np.zeros(len(ids), np.int32)
    for place in range(len(ids) - 1, -1, -1):
        firsts[ids[place]] = place
    for place, row in enumerate(ids):
        uses[firsts[row]] += 1
        if firsts[row] != place:
            _add(row_of(slopes, firsts[row]), np.float32(1), row_of(slopes, place), width)
    places = np.flatnonzero(uses)
    rows = ids[places]
    for number, place in enumerate(places):  # type: ignore[assignment]
        _fetch_ahead(table, rows, number, width)
        step = rate
        if uses[place] > 1:
            slope, squares = slopes[place], np.float32(1e-30)
            for at in range(width):
                squares += slope[at] * slope[at]
            step = min(step, most_step / np.sqrt(squares))
        _add(row_of(table, rows[number]), np.float32(-step), row_of(slopes, place), width)


@kernel
def scale_by_adagrad(squares: ndarray, ids: ndarray, slopes: ndarray, rate: float) -> None:
    """As GloVe's kernel does it."""
    for place, row in enumerate(ids):
        seen, slope = squares[row], slopes[place]
        for at in range(len(slope)):
            step = np.float32(rate) * slope[at]
            slope[at] /= np.sqrt(seen[at])
            seen[at] += step * step


@kernel
def sums(rows: ndarray, offsets: ndarray, totals: ndarray) -> None:
    for bag in range(len(totals)):
        for row in range(offsets[bag], offsets[bag + 1]):
            _add(row_of(totals, bag), np.float32(1), row_of(rows, row), rows.shape[1])


@cache
def products(n_targets: int) -> tuple[Callable[..., None], Callable[..., None]]:
    """Kernels for each row's products with its bag's targets, and for their gradients.

    Rows are `WIDE_LANES` wide at least, so that a last slice can overlap the one before it.
    """

    @kernel
    def forward(rows: ndarray, targets: ndarray, offsets: ndarray, scores: ndarray) -> None:
        sums, own = wide_registers(n_targets), row_registers(n_targets)
        last, is_new = rows.shape[1] - WIDE_LANES, np.ones((1, WIDE_LANES), np.float32)
        is_new[0, : -rows.shape[1] % WIDE_LANES] = 0
        for bag in range(len(offsets) - 1):
            for k in range(n_targets):
                own[k] = row_of(targets, bag * n_targets + k)
            for row in range(offsets[bag], offsets[bag + 1]):
                values = wide_load(row_of(rows, row), last) * wide_load(row_of(is_new, 0), 0)
                for k in range(n_targets):
                    sums[k] = values * wide_load(own[k], last)
                for at in range(0, last, WIDE_LANES):
                    values = wide_load(row_of(rows, row), at)
                    for k in range(n_targets):
                        sums[k] += values * wide_load(own[k], at)
                for k in range(n_targets):
                    scores[row, k] = total(sums[k])

    @kernel
    def backward(
        rows: ndarray, targets: ndarray, offsets: ndarray, slopes: ndarray,
        of_rows: ndarray, of_targets: ndarray,
    ) -> None:  # fmt: skip
        sums, own = wide_registers(n_targets), wide_registers(n_targets)
        for bag in range(len(offsets) - 1):
            for start in range(0, rows.shape[1], WIDE_LANES):
                at = min(start, rows.shape[1] - WIDE_LANES)
                for k in range(n_targets):
                    own[k] = wide_load(row_of(targets, bag * n_targets + k), at)
                    sums[k] = wide_splat(0.0)
                for row in range(offsets[bag], offsets[bag + 1]):
                    values, slope = wide_load(row_of(rows, row), at), row_of(slopes, row)
                    of_row = wide_splat(0.0)
                    for k in range(n_targets):
                        of_row += slope[k] * own[k]
                        sums[k] += slope[k] * values
                    store(row_of(of_rows, row), at, of_row)
                for k in range(n_targets):
                    store(row_of(of_targets, bag * n_targets + k), at, sums[k])

    return forward, backward
