"""SGD on the negative-sampling loss, one bag at a time.

Bag `i` has the input rows `contexts[offsets[i]:offsets[i + 1]]` and the output rows `targets[i]`:
its word, then its negatives. Each kernel trains on bags `start` to `stop` and returns their loss.
Kernels are compiled for one number of targets, so that a slice of each stays in a register.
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
    absolute,
    aligned_rows,
    as_row_list,
    at_most,
    choose,
    inlined,
    kernel,
    line_load,
    line_registers,
    line_splat,
    load,
    prefetch,
    prefetch_line,
    row_of,
    row_registers,
    splat,
    store,
    total,
    wide_load,
    wide_registers,
    wide_splat,
    with_sign_of,
)

Kernel = Callable[..., float]
Table = tuple[ndarray, ndarray]  # the thread's private copy of the first rows, and all rows
_TILE = 32  # contexts scored at once; a larger bag takes several steps
# How far CWindow prefetches. Its bag may be one pair, which trains faster than its rows arrive.
_BAGS_AHEAD = 3


@inlined
def _row(table: Table, index: int) -> Any:
    private, shared = table
    return choose(index < len(private), row_of(private, index), row_of(shared, index))


@kernel
def copy_rows(table: ndarray, n_rows: int) -> tuple[ndarray, ndarray]:
    """Return two copies of the first rows: one to train, and one to tell how they changed."""
    private = aligned_rows(min(n_rows, len(table)), table.shape[1])
    for row in range(len(private)):
        for at in range(0, table.shape[1], WIDE_LANES):
            store(row_of(private, row), at, wide_load(row_of(table, row), at))
    return private, private.copy()


@kernel
def add_changes(table: ndarray, private: ndarray, before: ndarray, scale: float) -> None:
    """Add the change from `before` to `private`, times `scale`, to the table's first rows."""
    for row in range(len(private)):
        for at in range(0, table.shape[1], WIDE_LANES):
            change = wide_load(row_of(private, row), at) - wide_load(row_of(before, row), at)
            store(row_of(table, row), at, wide_load(row_of(table, row), at) + scale * change)


@inlined
def _label_signs(n_targets: int) -> ndarray:
    """Return +1 for the word, -1 for each negative, and 0 for the padding up to whole lanes."""
    signs = np.zeros((1, -(-n_targets // LANES) * LANES), np.float32)
    signs[0, :n_targets] = -1
    signs[0, 0] = 1
    return signs


@inlined
def _sigmoid_and_softplus(z: Any) -> tuple[Any, Any]:
    """Return both to about 1e-6, from one exp(-|z|), with neither a lookup table nor a call."""
    x = at_most(absolute(z), 20.0) * (-1 / 32)
    e = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    for _ in range(5):
        e = e * e
    s = e / (2 + e)
    s2 = s * s
    log1p = s * (2 + s2 * (2 / 3 + s2 * (2 / 5 + s2 * (2 / 7 + s2 * (2 / 9)))))
    return 0.5 + with_sign_of(1 / (1 + e) - 0.5, z), 0.5 * (z + absolute(z)) + log1p


@inlined
def _scores_to_steps(scores: ndarray, n_rows: int, signs: ndarray, rate: float) -> float:
    """Replace each score by -rate * d loss / d score, and return the loss."""
    loss = splat(0.0)
    for at in range(0, signs.shape[1], LANES):
        sign = load(row_of(signs, 0), at)
        for j in range(n_rows):
            error, cost = _sigmoid_and_softplus(0.0 - sign * load(row_of(scores, j), at))
            store(row_of(scores, j), at, rate * sign * error)
            loss += absolute(sign) * cost
    return total(loss)


@inlined
def _add_products(sums: Any, vector: Any, rows: Any, n_rows: int, dim: int) -> None:
    """To each sum's lanes, add the products of `vector` with one of the rows."""
    for at in range(0, dim, WIDE_LANES):
        values = wide_load(vector, at)
        for k in range(n_rows):
            sums[k] += values * wide_load(rows[k], at)


@inlined
def _score_in_twos(
    scores: ndarray, contexts: Any, size: int, targets: Any, n_targets: int, dim: int
) -> None:
    """Score each context against each target. Two contexts share each load of a target."""
    sums, next_sums = wide_registers(n_targets), wide_registers(n_targets)
    for j in range(0, size, 2):
        context, next_context = contexts[j], contexts[min(j + 1, size - 1)]
        for k in range(n_targets):
            sums[k] = next_sums[k] = wide_splat(0.0)
        for at in range(0, dim, WIDE_LANES):
            for k in range(n_targets):
                target = wide_load(targets[k], at)
                sums[k] += wide_load(context, at) * target
                next_sums[k] += wide_load(next_context, at) * target
        for k in range(n_targets):
            scores[j, k] = total(sums[k])
            scores[j + 1, k] = total(next_sums[k])


@cache
def skip_gram(n_targets: int) -> Kernel:
    """Return the kernel in which each context predicts the word on its own."""
    n_upcoming = n_targets + 1

    @kernel
    def train(
        inputs: Table, outputs: Table, contexts: ndarray, targets: ndarray,
        dim: int, offsets: ndarray, rate: float, start: int, stop: int,
    ) -> float:  # fmt: skip
        signs = _label_signs(n_targets)
        steps = np.zeros((_TILE, signs.shape[1]), np.float32)
        sums, target = wide_registers(n_targets), wide_registers(n_targets)
        rows, upcoming = row_registers(n_targets), row_registers(n_upcoming)
        context_rows = row_registers(_TILE)
        loss = 0.0
        for bag in range(start, stop):
            following = min(bag + 1, stop - 1)
            for first in range(offsets[bag], offsets[bag + 1], _TILE):
                for k in range(n_targets):
                    rows[k] = _row(outputs, targets[bag, k])
                    upcoming[k] = _row(outputs, targets[following, k])
                upcoming[n_targets] = _row(inputs, contexts[offsets[following + 1] - 1])
                size = min(_TILE, offsets[bag + 1] - first)
                for j in range(size):
                    context_rows[j] = _row(inputs, contexts[first + j])
                _score_in_twos(steps, context_rows, size, rows, n_targets, dim)
                loss += _scores_to_steps(steps, size, signs, rate)
                for at in range(0, dim, WIDE_LANES):
                    prefetch_line(upcoming, n_upcoming, at)
                    for k in range(n_targets):
                        target[k] = wide_load(rows[k], at)
                        sums[k] = wide_splat(0.0)
                    for j in range(size):
                        row = context_rows[j]
                        step = row_of(steps, j)
                        context = moved = wide_load(row, at)
                        for k in range(n_targets):
                            moved += step[k] * target[k]
                            sums[k] += step[k] * context
                        store(row, at, moved)
                    for k in range(n_targets):
                        store(rows[k], at, wide_load(rows[k], at) + sums[k])
        return loss

    return train


@cache
def bag_of_words(n_targets: int, average: bool, divide_gradient: bool) -> Kernel:
    """Return the kernel in which the contexts' sum, or their mean, predicts the word.

    It mostly waits for memory, so each of its two passes over a bag prefetches half of the next.
    """
    n_upcoming = n_targets + 1

    @kernel
    def train(
        inputs: Table, outputs: Table, contexts: ndarray, targets: ndarray,
        dim: int, offsets: ndarray, rate: float, start: int, stop: int,
    ) -> float:  # fmt: skip
        signs = _label_signs(n_targets)
        steps = np.zeros_like(signs)
        scratch = aligned_rows(1, inputs[1].shape[1])
        sums = line_registers(n_targets)
        rows, upcoming = row_registers(n_targets), row_registers(n_upcoming)
        addresses = np.empty(_TILE, np.intp)
        loss = 0.0
        for bag in range(start, stop):
            size = offsets[bag + 1] - offsets[bag]
            following = min(bag + 1, stop - 1)
            if size == 0:
                continue
            if size > len(addresses):
                addresses = np.empty(size, np.intp)
            context_rows = as_row_list(addresses)
            for j in range(size):
                context_rows[j] = _row(inputs, contexts[offsets[bag] + j])
            for k in range(n_targets):
                rows[k] = _row(outputs, targets[bag, k])
                sums[k] = line_splat(0.0)
                upcoming[k] = _row(outputs, targets[following, k])
            upcoming[n_targets] = _row(inputs, contexts[offsets[following + 1] - 1])
            hidden, step = row_of(scratch, 0), row_of(steps, 0)
            scale = np.float32(1 / size if average else 1)
            for at in range(0, dim, CACHE_LINE):
                for k in range(n_upcoming // 2):
                    prefetch(upcoming[k], at)
                pooled = line_splat(0.0)
                for j in range(size):
                    pooled += line_load(context_rows[j], at)
                pooled *= scale
                store(hidden, at, pooled)
                for k in range(n_targets):
                    sums[k] += pooled * line_load(rows[k], at)
            for k in range(n_targets):
                step[k] = total(sums[k])
            loss += _scores_to_steps(steps, 1, signs, rate)
            for at in range(0, dim, CACHE_LINE):
                for k in range(n_upcoming // 2, n_upcoming):
                    prefetch(upcoming[k], at)
                pooled = line_load(hidden, at)
                change = line_splat(0.0)
                for k in range(n_targets):
                    target = line_load(rows[k], at)
                    change += step[k] * target
                    store(rows[k], at, target + step[k] * pooled)
                if divide_gradient:
                    change *= scale
                for j in range(size):
                    store(context_rows[j], at, line_load(context_rows[j], at) + change)
        return loss

    return train


@cache
def continuous_window(n_targets: int, n_slots: int) -> Kernel:
    """Return the kernel in which the concatenated contexts predict the word.

    A word has the output row `word * n_slots + slot` for each slot of the window.
    """

    @kernel
    def train(
        inputs: ndarray, outputs: ndarray, contexts: ndarray, targets: ndarray,
        dim: int, offsets: ndarray, slots: ndarray, rate: float, start: int, stop: int,
    ) -> float:  # fmt: skip
        signs = _label_signs(n_targets)
        steps = np.zeros_like(signs)
        sums = wide_registers(n_targets)
        rows, upcoming = row_registers(n_targets), row_registers(n_targets)
        loss = 0.0
        for bag in range(start, stop):
            first, last = offsets[bag], offsets[bag + 1]
            following = min(bag + _BAGS_AHEAD, stop - 1)
            if first == last:
                continue
            for k in range(n_targets):
                sums[k] = wide_splat(0.0)
            for j in range(first, last):
                for k in range(n_targets):
                    rows[k] = row_of(outputs, targets[bag, k] * n_slots + slots[j])
                _add_products(sums, row_of(inputs, contexts[j]), rows, n_targets, dim)
            for k in range(n_targets):
                steps[0, k] = total(sums[k])
            loss += _scores_to_steps(steps, 1, signs, rate)
            for j in range(first, last):
                row = row_of(inputs, contexts[j])
                next_slot = slots[min(j + offsets[following] - first, len(slots) - 1)]
                for k in range(n_targets):
                    rows[k] = row_of(outputs, targets[bag, k] * n_slots + slots[j])
                    upcoming[k] = row_of(outputs, targets[following, k] * n_slots + next_slot)
                    sums[k] = wide_splat(steps[0, k])
                for at in range(0, dim, WIDE_LANES):
                    prefetch_line(upcoming, n_targets, at)
                    context = moved = wide_load(row, at)
                    for k in range(n_targets):
                        target = wide_load(rows[k], at)
                        moved += sums[k] * target
                        store(rows[k], at, target + sums[k] * context)
                    store(row, at, moved)
        return loss

    return train
