"""The kernels of `negative_sampling`, `glove` and `subwords`, for GPUs, in Triton.

A program is to a GPU what a thread is to a CPU: it trains its own part of the examples from
`start` to `stop`, one after another. The number of programs thus bounds the examples in flight.
Updates are atomic, so that none is lost, and each row's learning rate has a scale of its own. Each
program adds its loss to `losses`.

Rows are read with their padding of zeros: a mask that ends on a multiple of 16 lets Triton load
and add four floats at a time.
"""

from typing import Any

import triton
import triton.language as tl

# Triton reads annotations, and takes only its own.
# mypy: disable-error-code="no-untyped-def"

_ROWS_AT_ONCE = tl.constexpr(8)
# Triton would otherwise compile a kernel again when one of these is 1 or a multiple of 16.
_kernel = triton.jit(do_not_specialize=["start", "stop", "first"])


@triton.jit
def _own_examples(start, stop):
    size = tl.cdiv(stop - start, tl.num_programs(0))
    first = start + tl.program_id(0).to(tl.int64) * size
    return first, tl.minimum(first + size, stop)


@triton.jit
def _row(table, row, width, COLUMNS: tl.constexpr):
    """Return the addresses of a row, and a mask of those that lie within it."""
    columns = tl.arange(0, COLUMNS)
    return table + row.to(tl.int64) * width + columns, columns < width


@triton.jit
def _rows(table, rows, is_used, width, COLUMNS: tl.constexpr):
    columns = tl.arange(0, COLUMNS)[None, :]
    return table + rows.to(tl.int64)[:, None] * width + columns, is_used[:, None] & (
        columns < width
    )


@triton.jit
def _targets(targets, bag, n_targets, TARGETS: tl.constexpr):
    """Return the bag's word and negatives, and a mask of the places that hold one."""
    k = tl.arange(0, TARGETS)
    return tl.load(targets + bag * n_targets + k, mask=k < n_targets, other=0), k < n_targets


@triton.jit
def _read(addresses, mask):
    # From the shared cache: a multiprocessor's own one does not see the others' updates.
    return tl.load(addresses, mask=mask, other=0.0, cache_modifier=".cg")


@triton.jit
def _add(addresses, mask, change):
    tl.atomic_add(addresses, change, mask=mask, sem="relaxed")


@triton.jit
def _steps_and_loss(scores, n_targets, rate, TARGETS: tl.constexpr):
    """Return -rate * d loss / d score as a column, and each target's loss."""
    k = tl.arange(0, TARGETS)
    signs = tl.where(k == 0, 1.0, tl.where(k < n_targets, -1.0, 0.0))
    z = -signs * scores
    softplus = 0.5 * (z + tl.abs(z)) + tl.log(1 + tl.exp(-tl.abs(z)))
    return (rate * signs * tl.sigmoid(z))[:, None], tl.abs(signs) * softplus


@_kernel
def skip_gram(
    inputs, outputs, contexts, targets, dim, offsets, input_scales, output_scales,
    losses, rate, start, stop, width, n_targets, TARGETS: tl.constexpr, COLUMNS: tl.constexpr,
):  # fmt: skip
    bag, end = _own_examples(start, stop)
    loss = tl.zeros([TARGETS], tl.float32)
    while bag < end:
        words, is_used = _targets(targets, bag, n_targets, TARGETS)
        rows, mask = _rows(outputs, words, is_used, width, COLUMNS)
        target = _read(rows, mask)
        change = tl.zeros([TARGETS, COLUMNS], tl.float32)
        pair, last = tl.load(offsets + bag), tl.load(offsets + bag + 1)
        while pair < last:
            word = tl.load(contexts + pair)
            row, row_mask = _row(inputs, word, width, COLUMNS)
            context = _read(row, row_mask)[None, :]
            scale = tl.load(input_scales + word)
            steps, cost = _steps_and_loss(tl.sum(target * context, 1), n_targets, rate, TARGETS)
            _add(row, row_mask, scale * tl.sum(steps * target, 0))
            change += steps * context
            loss += cost
            pair += 1
        _add(rows, mask, tl.load(output_scales + words)[:, None] * change)
        bag += 1
    tl.atomic_add(losses + tl.program_id(0), tl.sum(loss, 0), sem="relaxed")


@_kernel
def bag_of_words(
    inputs, outputs, contexts, targets, dim, offsets, input_scales, output_scales,
    losses, rate, start, stop, width, n_targets,
    TARGETS: tl.constexpr, COLUMNS: tl.constexpr, AVERAGE: tl.constexpr, DIVIDE: tl.constexpr,
):  # fmt: skip
    bag, end = _own_examples(start, stop)
    loss = tl.zeros([TARGETS], tl.float32)
    while bag < end:
        first, last = tl.load(offsets + bag), tl.load(offsets + bag + 1)
        if first < last:
            hidden = tl.zeros([COLUMNS], tl.float32)
            pair = first
            while pair < last:
                row, row_mask = _row(inputs, tl.load(contexts + pair), width, COLUMNS)
                hidden += _read(row, row_mask)
                pair += 1
            if AVERAGE:
                hidden /= (last - first).to(tl.float32)
            words, is_used = _targets(targets, bag, n_targets, TARGETS)
            rows, mask = _rows(outputs, words, is_used, width, COLUMNS)
            target = _read(rows, mask)
            scores = tl.sum(target * hidden[None, :], 1)
            steps, cost = _steps_and_loss(scores, n_targets, rate, TARGETS)
            _add(rows, mask, tl.load(output_scales + words)[:, None] * steps * hidden[None, :])
            change = tl.sum(steps * target, 0)
            if DIVIDE:
                change /= (last - first).to(tl.float32)
            pair = first
            while pair < last:
                word = tl.load(contexts + pair)
                row, row_mask = _row(inputs, word, width, COLUMNS)
                _add(row, row_mask, tl.load(input_scales + word) * change)
                pair += 1
            loss += cost
        bag += 1
    tl.atomic_add(losses + tl.program_id(0), tl.sum(loss, 0), sem="relaxed")


@_kernel
def continuous_window(
    inputs, outputs, contexts, targets, dim, offsets, slots, input_scales, output_scales,
    losses, rate, start, stop, width, n_targets,
    TARGETS: tl.constexpr, COLUMNS: tl.constexpr, SLOTS: tl.constexpr,
):  # fmt: skip
    bag, end = _own_examples(start, stop)
    loss = tl.zeros([TARGETS], tl.float32)
    while bag < end:
        first, last = tl.load(offsets + bag), tl.load(offsets + bag + 1)
        if first < last:
            words, is_used = _targets(targets, bag, n_targets, TARGETS)
            scores = tl.zeros([TARGETS], tl.float32)
            pair = first
            while pair < last:
                row, row_mask = _row(inputs, tl.load(contexts + pair), width, COLUMNS)
                at = words * SLOTS + tl.load(slots + pair)
                rows, mask = _rows(outputs, at, is_used, width, COLUMNS)
                scores += tl.sum(_read(rows, mask) * _read(row, row_mask)[None, :], 1)
                pair += 1
            steps, cost = _steps_and_loss(scores, n_targets, rate, TARGETS)
            pair = first
            while pair < last:
                word = tl.load(contexts + pair)
                at = words * SLOTS + tl.load(slots + pair)
                row, row_mask = _row(inputs, word, width, COLUMNS)
                rows, mask = _rows(outputs, at, is_used, width, COLUMNS)
                context, target = _read(row, row_mask), _read(rows, mask)
                _add(rows, mask, tl.load(output_scales + at)[:, None] * steps * context[None, :])
                _add(row, row_mask, tl.load(input_scales + word) * tl.sum(steps * target, 0))
                pair += 1
            loss += cost
        bag += 1
    tl.atomic_add(losses + tl.program_id(0), tl.sum(loss, 0), sem="relaxed")


@triton.jit
def _adagrad(addresses, squares, mask, step, scale):
    summed = tl.atomic_add(squares, step * step, mask=mask, sem="relaxed")
    _add(addresses, mask, -scale * step / tl.sqrt(tl.where(mask, summed, 1.0)))


@_kernel
def glove(
    word_table, context_table, word_rows, context_rows, word_biases, context_biases,
    word_squares, context_squares, word_bias_squares, context_bias_squares,
    dim, words, contexts, counts, x_max, alpha, word_scales, context_scales,
    losses, rate, start, stop, width, COLUMNS: tl.constexpr,
):  # fmt: skip
    cell, end = _own_examples(start, stop)
    loss = 0.0
    while cell < end:
        word, context = tl.load(words + cell), tl.load(contexts + cell)
        w_row, c_row = tl.load(word_rows + cell), tl.load(context_rows + cell)
        w_at, mask = _row(word_table, w_row, width, COLUMNS)
        c_at, mask = _row(context_table, c_row, width, COLUMNS)
        w, c = _read(w_at, mask), _read(c_at, mask)
        w_scale, c_scale = tl.load(word_scales + w_row), tl.load(context_scales + c_row)
        biases = _read(word_biases + word, True) + _read(context_biases + context, True)
        log_count = tl.log(tl.load(counts + cell))
        weight = tl.exp(alpha * tl.minimum(log_count - tl.log(x_max), 0.0))
        residual = tl.sum(w * c, 0) + biases - log_count
        step = rate * weight * residual
        _adagrad(w_at, _row(word_squares, word, width, COLUMNS)[0], mask, step * c, w_scale)
        _adagrad(c_at, _row(context_squares, context, width, COLUMNS)[0], mask, step * w, c_scale)
        _adagrad(word_biases + word, word_bias_squares + word, word >= 0, step, w_scale)
        _adagrad(context_biases + context, context_bias_squares + context, word >= 0, step, c_scale)
        loss += 0.5 * weight * residual * residual
        cell += 1
    tl.atomic_add(losses + tl.program_id(0), loss, sem="relaxed")


@triton.jit
def _next_rows(subword_rows, at, last):
    places = at + tl.arange(0, _ROWS_AT_ONCE)
    return tl.load(subword_rows + places, mask=places < last, other=0), places < last


@_kernel
def gather(
    table, offsets, subword_rows, words, local, before, words_per_row, first, width,
    COLUMNS: tl.constexpr,
):  # fmt: skip
    """Compose one word in each program, and count it for each of its subword rows."""
    slot = first + tl.program_id(0)
    word = tl.load(words + slot)
    at, last = tl.load(offsets + word), tl.load(offsets + word + 1)
    size = (last - at).to(tl.float32)
    sums = tl.zeros([_ROWS_AT_ONCE, COLUMNS], tl.float32)
    while at < last:
        some, is_used = _next_rows(subword_rows, at, last)
        rows, mask = _rows(table, some, is_used, width, COLUMNS)
        sums += _read(rows, mask)
        _add(words_per_row + some, is_used, tl.full([_ROWS_AT_ONCE], 1.0, tl.float32))
        at += _ROWS_AT_ONCE
    mean = tl.sum(sums, 0) / size
    row, row_mask = _row(0, slot, width, COLUMNS)
    tl.store(local + row, mean, mask=row_mask)
    tl.store(before + row, mean, mask=row_mask)


@_kernel
def scatter(
    table, offsets, subword_rows, words, local, before, words_per_row, max_words_per_row,
    first, width, COLUMNS: tl.constexpr,
):  # fmt: skip
    """Add one word's change to all of its subword rows, in each program."""
    slot = first + tl.program_id(0)
    word = tl.load(words + slot)
    at, last = tl.load(offsets + word), tl.load(offsets + word + 1)
    row, row_mask = _row(0, slot, width, COLUMNS)
    change = _read(local + row, row_mask) - _read(before + row, row_mask)
    while at < last:
        some, is_used = _next_rows(subword_rows, at, last)
        rows, mask = _rows(table, some, is_used, width, COLUMNS)
        scales = max_words_per_row / tl.maximum(
            _read(words_per_row + some, is_used), max_words_per_row
        )
        _add(rows, mask, scales[:, None] * change[None, :])
        at += _ROWS_AT_ONCE


def launch(name: str, programs: int, *arguments: Any, width: int, **keywords: Any) -> None:
    if programs:
        globals()[name][(programs,)](*arguments, width=width, **launch_keywords(width, **keywords))


def launch_keywords(width: int, **keywords: Any) -> dict[str, Any]:
    """Complete a kernel's keywords, with one warp for each 128 columns: four floats a thread."""
    keywords["COLUMNS"] = triton.next_power_of_2(width)
    if "TARGETS" in keywords:
        keywords["TARGETS"] = triton.next_power_of_2(keywords["TARGETS"])
    return keywords | {"num_warps": min(max(keywords["COLUMNS"] // 128, 1), 8)}
