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
    LANES,
    absolute,
    at_most,
    inlined,
    kernel,
    load,
    prefetch,
    registers,
    splat,
    store,
    total,
    with_sign_of,
)

Kernel = Callable[..., float]
_TILE = 32  # contexts scored at once; a larger bag takes several steps


@inlined
def _label_signs(n_targets: int) -> ndarray:
    """+1 for the word, -1 for each negative, 0 for the padding up to whole lanes."""
    signs = np.zeros((1, -(-n_targets // LANES) * LANES), np.float32)
    signs[0, :n_targets] = -1
    signs[0, 0] = 1
    return signs


@inlined
def _sigmoid_and_softplus(z: Any) -> tuple[Any, Any]:
    """Both to about 1e-6, from one exp(-|z|), with neither a table nor a call."""
    x = at_most(absolute(z), 20.0) * (-1 / 32)
    e = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    for _ in range(5):
        e = e * e
    s = e / (2 + e)
    s2 = s * s
    log1p = s * (2 + s2 * (2 / 3 + s2 * (2 / 5 + s2 * (2 / 7 + s2 * (2 / 9)))))
    return 0.5 + with_sign_of(1 / (1 + e) - 0.5, z), 0.5 * (z + absolute(z)) + log1p


@inlined
def _scores_to_steps(scores: ndarray, rows: int, signs: ndarray, rate: float) -> float:
    """Replace each score by -rate * d loss / d score, and return the loss."""
    loss = splat(0.0)
    for at in range(0, signs.shape[1], LANES):
        sign = load(signs, 0, at)
        for row in range(rows):
            error, cost = _sigmoid_and_softplus(0.0 - sign * load(scores, row, at))
            store(scores, row, at, rate * sign * error)
            loss += absolute(sign) * cost
    return total(loss)


@cache
def skip_gram(n_targets: int) -> Kernel:
    """Each context predicts the word on its own."""

    @kernel
    def train(
        inputs: ndarray, outputs: ndarray, dim: int,
        offsets: ndarray, contexts: ndarray, targets: ndarray,
        rate: float, start: int, stop: int,
    ) -> float:  # fmt: skip
        signs = _label_signs(n_targets)
        steps = np.zeros((_TILE, signs.shape[1]), np.float32)
        sums, target = registers(n_targets), registers(n_targets)
        loss = 0.0
        for bag in range(start, stop):
            upcoming = min(bag + 1, stop - 1)
            for first in range(offsets[bag], offsets[bag + 1], _TILE):
                size = min(_TILE, offsets[bag + 1] - first)
                for j in range(size):
                    for k in range(n_targets):
                        sums[k] = splat(0.0)
                    for at in range(0, dim, LANES):
                        context = load(inputs, contexts[first + j], at)
                        for k in range(n_targets):
                            sums[k] += context * load(outputs, targets[bag, k], at)
                    for k in range(n_targets):
                        steps[j, k] = total(sums[k])
                loss += _scores_to_steps(steps, size, signs, rate)
                newest = contexts[max(offsets[upcoming + 1] - 1, 0)]
                for at in range(0, dim, LANES):
                    prefetch(inputs, newest, at)
                    for k in range(n_targets):
                        prefetch(outputs, targets[upcoming, k], at)
                        target[k] = load(outputs, targets[bag, k], at)
                        sums[k] = splat(0.0)
                    for j in range(size):
                        row = contexts[first + j]
                        context = moved = load(inputs, row, at)
                        for k in range(n_targets):
                            moved += steps[j, k] * target[k]
                            sums[k] += steps[j, k] * context
                        store(inputs, row, at, moved)
                    for k in range(n_targets):
                        row = targets[bag, k]
                        store(outputs, row, at, load(outputs, row, at) + sums[k])
        return loss

    return train


@cache
def bag_of_words(n_targets: int, average: bool, divide_gradient: bool) -> Kernel:
    """The contexts' sum, or their mean, predicts the word."""

    @kernel
    def train(
        inputs: ndarray, outputs: ndarray, dim: int,
        offsets: ndarray, contexts: ndarray, targets: ndarray,
        rate: float, start: int, stop: int,
    ) -> float:  # fmt: skip
        signs = _label_signs(n_targets)
        steps = np.zeros_like(signs)
        pooled = np.zeros((1, inputs.shape[1]), np.float32)
        sums = registers(n_targets)
        loss = 0.0
        for bag in range(start, stop):
            first, last = offsets[bag], offsets[bag + 1]
            if first == last:
                continue
            upcoming = min(bag + 1, stop - 1)
            newest = contexts[offsets[upcoming + 1] - 1]
            share = np.float32(1 / (last - first) if average else 1)
            for k in range(n_targets):
                sums[k] = splat(0.0)
            for at in range(0, dim, LANES):
                hidden = splat(0.0)
                for j in range(first, last):
                    hidden += load(inputs, contexts[j], at)
                hidden *= share
                store(pooled, 0, at, hidden)
                prefetch(inputs, newest, at)
                for k in range(n_targets):
                    prefetch(outputs, targets[upcoming, k], at)
                    sums[k] += hidden * load(outputs, targets[bag, k], at)
            for k in range(n_targets):
                steps[0, k] = total(sums[k])
            loss += _scores_to_steps(steps, 1, signs, rate)
            for at in range(0, dim, LANES):
                hidden, change = load(pooled, 0, at), splat(0.0)
                for k in range(n_targets):
                    target = load(outputs, targets[bag, k], at)
                    change += steps[0, k] * target
                    store(outputs, targets[bag, k], at, target + steps[0, k] * hidden)
                if divide_gradient:
                    change *= share
                for j in range(first, last):
                    store(inputs, contexts[j], at, load(inputs, contexts[j], at) + change)
        return loss

    return train


@cache
def continuous_window(n_targets: int, n_slots: int) -> Kernel:
    """The concatenated contexts predict the word: output row `word * n_slots + slot`."""

    @kernel
    def train(
        inputs: ndarray, outputs: ndarray, dim: int,
        offsets: ndarray, contexts: ndarray, slots: ndarray, targets: ndarray,
        rate: float, start: int, stop: int,
    ) -> float:  # fmt: skip
        signs = _label_signs(n_targets)
        steps = np.zeros_like(signs)
        sums = registers(n_targets)
        loss = 0.0
        for bag in range(start, stop):
            first, last = offsets[bag], offsets[bag + 1]
            if first == last:
                continue
            upcoming = min(bag + 1, stop - 1)
            for k in range(n_targets):
                sums[k] = splat(0.0)
            for j in range(first, last):
                next_slot = slots[min(j + last - first, len(slots) - 1)]
                for at in range(0, dim, LANES):
                    context = load(inputs, contexts[j], at)
                    for k in range(n_targets):
                        prefetch(outputs, targets[upcoming, k] * n_slots + next_slot, at)
                        sums[k] += context * load(outputs, targets[bag, k] * n_slots + slots[j], at)
            for k in range(n_targets):
                steps[0, k] = total(sums[k])
            loss += _scores_to_steps(steps, 1, signs, rate)
            for j in range(first, last):
                for at in range(0, dim, LANES):
                    context = moved = load(inputs, contexts[j], at)
                    for k in range(n_targets):
                        row = targets[bag, k] * n_slots + slots[j]
                        target = load(outputs, row, at)
                        moved += steps[0, k] * target
                        store(outputs, row, at, target + steps[0, k] * context)
                    store(inputs, contexts[j], at, moved)
        return loss

    return train
