"""The kernels of `negative_sampling` and `glove`, for GPUs, in Triton.

A program is to a GPU what a thread is to a CPU: it trains its own stretch of the batch, one
example after another. The number of programs thus bounds the examples in flight. Updates are
atomic, so that none is lost, and each program writes its summed loss to `losses`.
"""

from typing import Any

import triton
import triton.language as tl

# Triton reads annotations, and takes only its own.
# mypy: disable-error-code="no-untyped-def"


@triton.jit
def _stretch(n_examples):
    size = tl.cdiv(n_examples, tl.num_programs(0))
    start = tl.program_id(0) * size
    return start, tl.minimum(start + size, n_examples)


@triton.jit
def _row(table, row, width, dim, COLUMNS: tl.constexpr):
    """The addresses of a row, and which of them are real."""
    columns = tl.arange(0, COLUMNS)
    return table + row.to(tl.int64) * width + columns, columns < dim


@triton.jit
def _target_rows(
    outputs, targets, bag, n_targets, width, dim, TARGETS: tl.constexpr, COLUMNS: tl.constexpr
):
    """The addresses of the rows of a bag's word and negatives, and which of them are real."""
    k, columns = tl.arange(0, TARGETS), tl.arange(0, COLUMNS)
    rows = tl.load(targets + bag * n_targets + k, mask=k < n_targets, other=0).to(tl.int64)
    real = (k < n_targets)[:, None] & (columns < dim)[None, :]
    return outputs + rows[:, None] * width + columns[None, :], real


@triton.jit
def _read(addresses, real):
    # From the shared cache: a multiprocessor's own one does not see the others' updates.
    return tl.load(addresses, mask=real, other=0.0, cache_modifier=".cg")


@triton.jit
def _add(addresses, real, change):
    tl.atomic_add(addresses, change, mask=real, sem="relaxed")


@triton.jit
def _steps_and_loss(scores, n_targets, rate, TARGETS: tl.constexpr):
    """-rate * d loss / d score as a column, and the loss."""
    k = tl.arange(0, TARGETS)
    signs = tl.where(k == 0, 1.0, tl.where(k < n_targets, -1.0, 0.0))
    z = -signs * scores
    softplus = 0.5 * (z + tl.abs(z)) + tl.log(1 + tl.exp(-tl.abs(z)))
    return (rate * signs * tl.sigmoid(z))[:, None], tl.sum(tl.abs(signs) * softplus, 0)


@triton.jit
def skip_gram(
    inputs, outputs, dim, offsets, contexts, targets,
    rate, n_examples, losses, width, n_targets,
    TARGETS: tl.constexpr, COLUMNS: tl.constexpr,
):  # fmt: skip
    bag, stop = _stretch(n_examples)
    loss = 0.0
    while bag < stop:
        rows, real = _target_rows(outputs, targets, bag, n_targets, width, dim, TARGETS, COLUMNS)
        target = _read(rows, real)
        change = tl.zeros([TARGETS, COLUMNS], tl.float32)
        pair, last = tl.load(offsets + bag), tl.load(offsets + bag + 1)
        while pair < last:
            row, within = _row(inputs, tl.load(contexts + pair), width, dim, COLUMNS)
            context = _read(row, within)[None, :]
            steps, cost = _steps_and_loss(tl.sum(target * context, 1), n_targets, rate, TARGETS)
            _add(row, within, tl.sum(steps * target, 0))
            change += steps * context
            loss += cost
            pair += 1
        _add(rows, real, change)
        bag += 1
    tl.store(losses + tl.program_id(0), loss)


@triton.jit
def bag_of_words(
    inputs, outputs, dim, offsets, contexts, targets,
    rate, n_examples, losses, width, n_targets,
    TARGETS: tl.constexpr, COLUMNS: tl.constexpr, AVERAGE: tl.constexpr, DIVIDE: tl.constexpr,
):  # fmt: skip
    bag, stop = _stretch(n_examples)
    loss = 0.0
    while bag < stop:
        first, last = tl.load(offsets + bag), tl.load(offsets + bag + 1)
        if first < last:
            hidden = tl.zeros([COLUMNS], tl.float32)
            pair = first
            while pair < last:
                row, within = _row(inputs, tl.load(contexts + pair), width, dim, COLUMNS)
                hidden += _read(row, within)
                pair += 1
            if AVERAGE:
                hidden /= (last - first).to(tl.float32)
            rows, real = _target_rows(
                outputs, targets, bag, n_targets, width, dim, TARGETS, COLUMNS
            )
            target = _read(rows, real)
            scores = tl.sum(target * hidden[None, :], 1)
            steps, cost = _steps_and_loss(scores, n_targets, rate, TARGETS)
            _add(rows, real, steps * hidden[None, :])
            change = tl.sum(steps * target, 0)
            if DIVIDE:
                change /= (last - first).to(tl.float32)
            pair = first
            while pair < last:
                row, within = _row(inputs, tl.load(contexts + pair), width, dim, COLUMNS)
                _add(row, within, change)
                pair += 1
            loss += cost
        bag += 1
    tl.store(losses + tl.program_id(0), loss)


@triton.jit
def continuous_window(
    inputs, outputs, dim, offsets, contexts, slots, targets,
    rate, n_examples, losses, width, n_targets,
    TARGETS: tl.constexpr, COLUMNS: tl.constexpr, SLOTS: tl.constexpr,
):  # fmt: skip
    bag, stop = _stretch(n_examples)
    loss = 0.0
    while bag < stop:
        first, last = tl.load(offsets + bag), tl.load(offsets + bag + 1)
        if first < last:
            rows, real = _target_rows(
                outputs, targets, bag, n_targets, width * SLOTS, dim, TARGETS, COLUMNS
            )
            scores = tl.zeros([TARGETS], tl.float32)
            pair = first
            while pair < last:
                row, within = _row(inputs, tl.load(contexts + pair), width, dim, COLUMNS)
                target = _read(rows + tl.load(slots + pair) * width, real)
                scores += tl.sum(target * _read(row, within)[None, :], 1)
                pair += 1
            steps, cost = _steps_and_loss(scores, n_targets, rate, TARGETS)
            pair = first
            while pair < last:
                row, within = _row(inputs, tl.load(contexts + pair), width, dim, COLUMNS)
                slot_rows = rows + tl.load(slots + pair) * width
                context, target = _read(row, within), _read(slot_rows, real)
                _add(slot_rows, real, steps * context[None, :])
                _add(row, within, tl.sum(steps * target, 0))
                pair += 1
            loss += cost
        bag += 1
    tl.store(losses + tl.program_id(0), loss)


@triton.jit
def _descend(table, squares, at, real, step):
    seen = tl.atomic_add(squares + at, step * step, mask=real, sem="relaxed")
    _add(table + at, real, -step / tl.sqrt(tl.where(real, seen, 1.0)))


@triton.jit
def glove(
    word_table, context_table, word_biases, context_biases,
    word_squares, context_squares, word_bias_squares, context_bias_squares,
    dim, words, contexts, counts, x_max, alpha,
    rate, n_examples, losses, width,
    COLUMNS: tl.constexpr,
):  # fmt: skip
    cell, stop = _stretch(n_examples)
    loss = 0.0
    while cell < stop:
        word, context = tl.load(words + cell), tl.load(contexts + cell)
        word_at, real = _row(0, word, width, dim, COLUMNS)
        context_at, real = _row(0, context, width, dim, COLUMNS)
        w, c = _read(word_table + word_at, real), _read(context_table + context_at, real)
        biases = _read(word_biases + word, True) + _read(context_biases + context, True)
        log_count = tl.log(tl.load(counts + cell))
        weight = tl.exp(alpha * tl.minimum(log_count - tl.log(x_max), 0.0))
        residual = tl.sum(w * c, 0) + biases - log_count
        step = rate * weight * residual
        _descend(word_table, word_squares, word_at, real, step * c)
        _descend(context_table, context_squares, context_at, real, step * w)
        _descend(word_biases, word_bias_squares, word, word >= 0, step)
        _descend(context_biases, context_bias_squares, context, context >= 0, step)
        loss += 0.5 * weight * residual * residual
        cell += 1
    tl.store(losses + tl.program_id(0), loss)


def launch(name: str, programs: int, *arguments: Any, **constants: Any) -> None:
    """Run a kernel, with one warp for each program while its rows fit that warp's registers."""
    for size in constants.keys() & {"TARGETS", "COLUMNS"}:
        constants[size] = triton.next_power_of_2(constants[size])
    warps = min(max(constants["COLUMNS"] * constants.get("TARGETS", 1) // 1024, 1), 8)
    globals()[name][(programs,)](*arguments, **constants, num_warps=warps)
