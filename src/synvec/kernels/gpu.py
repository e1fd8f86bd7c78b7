"""The kernels of `negative_sampling`, `glove` and `subwords`, for GPUs, in Triton.

A program is to a GPU what a thread is to a CPU: it trains its own part of the examples from
`start` to `stop`, one after another. The number of programs thus bounds the examples in flight.
Updates are atomic, so that none is lost, and are scaled by their row's share of the rate. Each
program adds its loss to `losses`.

Rows are read with their padding of zeros: a mask that ends on a multiple of 16 lets Triton load
and add four floats at a time.
"""

from typing import Any

import triton
import triton.language as tl

# Triton reads annotations, and takes only its own.
# mypy: disable-error-code="no-untyped-def"

_PARTS_AT_ONCE = tl.constexpr(8)
# Triton would otherwise compile a kernel again when one of these is 1 or a multiple of 16.
_kernel = triton.jit(do_not_specialize=["start", "stop", "first"])


@triton.jit
def _own_examples(start, stop):
    size = tl.cdiv(stop - start, tl.num_programs(0))
    first = start + tl.program_id(0).to(tl.int64) * size
    return first, tl.minimum(first + size, stop)


@triton.jit
def _row(table, row, width, COLUMNS: tl.constexpr):
    """The addresses of a row, and which of them are real."""
    columns = tl.arange(0, COLUMNS)
    return table + row.to(tl.int64) * width + columns, columns < width


@triton.jit
def _rows(table, rows, wanted, width, COLUMNS: tl.constexpr):
    columns = tl.arange(0, COLUMNS)[None, :]
    return table + rows.to(tl.int64)[:, None] * width + columns, wanted[:, None] & (columns < width)


@triton.jit
def _targets(targets, bag, n_targets, TARGETS: tl.constexpr):
    """The bag's word and negatives, and which of the places hold one."""
    k = tl.arange(0, TARGETS)
    return tl.load(targets + bag * n_targets + k, mask=k < n_targets, other=0), k < n_targets


@triton.jit
def _read(addresses, real):
    # From the shared cache: a multiprocessor's own one does not see the others' updates.
    return tl.load(addresses, mask=real, other=0.0, cache_modifier=".cg")


@triton.jit
def _add(addresses, real, change):
    tl.atomic_add(addresses, change, mask=real, sem="relaxed")


@triton.jit
def _steps_and_loss(scores, n_targets, rate, TARGETS: tl.constexpr):
    """-rate * d loss / d score as a column, and each target's loss."""
    k = tl.arange(0, TARGETS)
    signs = tl.where(k == 0, 1.0, tl.where(k < n_targets, -1.0, 0.0))
    z = -signs * scores
    softplus = 0.5 * (z + tl.abs(z)) + tl.log(1 + tl.exp(-tl.abs(z)))
    return (rate * signs * tl.sigmoid(z))[:, None], tl.abs(signs) * softplus


@_kernel
def skip_gram(
    inputs, outputs, contexts, targets, dim, offsets, input_shares, output_shares,
    losses, rate, start, stop, width, n_targets, TARGETS: tl.constexpr, COLUMNS: tl.constexpr,
):  # fmt: skip
    bag, end = _own_examples(start, stop)
    loss = tl.zeros([TARGETS], tl.float32)
    while bag < end:
        words, wanted = _targets(targets, bag, n_targets, TARGETS)
        rows, real = _rows(outputs, words, wanted, width, COLUMNS)
        target = _read(rows, real)
        change = tl.zeros([TARGETS, COLUMNS], tl.float32)
        pair, last = tl.load(offsets + bag), tl.load(offsets + bag + 1)
        while pair < last:
            word = tl.load(contexts + pair)
            row, within = _row(inputs, word, width, COLUMNS)
            context, share = _read(row, within)[None, :], tl.load(input_shares + word)
            steps, cost = _steps_and_loss(tl.sum(target * context, 1), n_targets, rate, TARGETS)
            _add(row, within, share * tl.sum(steps * target, 0))
            change += steps * context
            loss += cost
            pair += 1
        _add(rows, real, tl.load(output_shares + words)[:, None] * change)
        bag += 1
    tl.atomic_add(losses + tl.program_id(0), tl.sum(loss, 0), sem="relaxed")


@_kernel
def bag_of_words(
    inputs, outputs, contexts, targets, dim, offsets, input_shares, output_shares,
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
                row, within = _row(inputs, tl.load(contexts + pair), width, COLUMNS)
                hidden += _read(row, within)
                pair += 1
            if AVERAGE:
                hidden /= (last - first).to(tl.float32)
            words, wanted = _targets(targets, bag, n_targets, TARGETS)
            rows, real = _rows(outputs, words, wanted, width, COLUMNS)
            target = _read(rows, real)
            scores = tl.sum(target * hidden[None, :], 1)
            steps, cost = _steps_and_loss(scores, n_targets, rate, TARGETS)
            _add(rows, real, tl.load(output_shares + words)[:, None] * steps * hidden[None, :])
            change = tl.sum(steps * target, 0)
            if DIVIDE:
                change /= (last - first).to(tl.float32)
            pair = first
            while pair < last:
                word = tl.load(contexts + pair)
                row, within = _row(inputs, word, width, COLUMNS)
                _add(row, within, tl.load(input_shares + word) * change)
                pair += 1
            loss += cost
        bag += 1
    tl.atomic_add(losses + tl.program_id(0), tl.sum(loss, 0), sem="relaxed")


@_kernel
def continuous_window(
    inputs, outputs, contexts, targets, dim, offsets, slots, input_shares, output_shares,
    losses, rate, start, stop, width, n_targets,
    TARGETS: tl.constexpr, COLUMNS: tl.constexpr, SLOTS: tl.constexpr,
):  # fmt: skip
    bag, end = _own_examples(start, stop)
    loss = tl.zeros([TARGETS], tl.float32)
    while bag < end:
        first, last = tl.load(offsets + bag), tl.load(offsets + bag + 1)
        if first < last:
            words, wanted = _targets(targets, bag, n_targets, TARGETS)
            scores = tl.zeros([TARGETS], tl.float32)
            pair = first
            while pair < last:
                row, within = _row(inputs, tl.load(contexts + pair), width, COLUMNS)
                at = words * SLOTS + tl.load(slots + pair)
                rows, real = _rows(outputs, at, wanted, width, COLUMNS)
                scores += tl.sum(_read(rows, real) * _read(row, within)[None, :], 1)
                pair += 1
            steps, cost = _steps_and_loss(scores, n_targets, rate, TARGETS)
            pair = first
            while pair < last:
                word, at = tl.load(contexts + pair), words * SLOTS + tl.load(slots + pair)
                row, within = _row(inputs, word, width, COLUMNS)
                rows, real = _rows(outputs, at, wanted, width, COLUMNS)
                context, target = _read(row, within), _read(rows, real)
                _add(rows, real, tl.load(output_shares + at)[:, None] * steps * context[None, :])
                _add(row, within, tl.load(input_shares + word) * tl.sum(steps * target, 0))
                pair += 1
            loss += cost
        bag += 1
    tl.atomic_add(losses + tl.program_id(0), tl.sum(loss, 0), sem="relaxed")


@triton.jit
def _descend(addresses, squares, real, step, share):
    seen = tl.atomic_add(squares, step * step, mask=real, sem="relaxed")
    _add(addresses, real, -share * step / tl.sqrt(tl.where(real, seen, 1.0)))


@_kernel
def glove(
    word_table, context_table, word_rows, context_rows, word_biases, context_biases,
    word_squares, context_squares, word_bias_squares, context_bias_squares,
    dim, words, contexts, counts, x_max, alpha, word_shares, context_shares,
    losses, rate, start, stop, width, COLUMNS: tl.constexpr,
):  # fmt: skip
    cell, end = _own_examples(start, stop)
    loss = 0.0
    while cell < end:
        word, context = tl.load(words + cell), tl.load(contexts + cell)
        w_row, c_row = tl.load(word_rows + cell), tl.load(context_rows + cell)
        w_at, real = _row(word_table, w_row, width, COLUMNS)
        c_at, real = _row(context_table, c_row, width, COLUMNS)
        w, c = _read(w_at, real), _read(c_at, real)
        w_share, c_share = tl.load(word_shares + w_row), tl.load(context_shares + c_row)
        biases = _read(word_biases + word, True) + _read(context_biases + context, True)
        log_count = tl.log(tl.load(counts + cell))
        weight = tl.exp(alpha * tl.minimum(log_count - tl.log(x_max), 0.0))
        residual = tl.sum(w * c, 0) + biases - log_count
        step = rate * weight * residual
        _descend(w_at, _row(word_squares, word, width, COLUMNS)[0], real, step * c, w_share)
        _descend(c_at, _row(context_squares, context, width, COLUMNS)[0], real, step * w, c_share)
        _descend(word_biases + word, word_bias_squares + word, word >= 0, step, w_share)
        _descend(context_biases + context, context_bias_squares + context, word >= 0, step, c_share)
        loss += 0.5 * weight * residual * residual
        cell += 1
    tl.atomic_add(losses + tl.program_id(0), loss, sem="relaxed")


@triton.jit
def _parts(parts, at, last):
    places = at + tl.arange(0, _PARTS_AT_ONCE)
    return tl.load(parts + places, mask=places < last, other=0), places < last


@_kernel
def gather(
    table, offsets, parts, words, local, before, sharers, first, width, COLUMNS: tl.constexpr
):
    """Each program composes one word, and counts it among the sharers of its parts."""
    slot = first + tl.program_id(0)
    word = tl.load(words + slot)
    at, last = tl.load(offsets + word), tl.load(offsets + word + 1)
    size, sums = (last - at).to(tl.float32), tl.zeros([_PARTS_AT_ONCE, COLUMNS], tl.float32)
    while at < last:
        some, wanted = _parts(parts, at, last)
        rows, real = _rows(table, some, wanted, width, COLUMNS)
        sums += _read(rows, real)
        _add(sharers + some, wanted, tl.full([_PARTS_AT_ONCE], 1.0, tl.float32))
        at += _PARTS_AT_ONCE
    mean = tl.sum(sums, 0) / size
    row, within = _row(0, slot, width, COLUMNS)
    tl.store(local + row, mean, mask=within)
    tl.store(before + row, mean, mask=within)


@_kernel
def scatter(
    table, offsets, parts, words, local, before, sharers, most_sharers, first, width,
    COLUMNS: tl.constexpr,
):  # fmt: skip
    """Each program adds one word's change to all of its parts."""
    slot = first + tl.program_id(0)
    word = tl.load(words + slot)
    at, last = tl.load(offsets + word), tl.load(offsets + word + 1)
    row, within = _row(0, slot, width, COLUMNS)
    change = _read(local + row, within) - _read(before + row, within)
    while at < last:
        some, wanted = _parts(parts, at, last)
        rows, real = _rows(table, some, wanted, width, COLUMNS)
        shares = most_sharers / tl.maximum(_read(sharers + some, wanted), most_sharers)
        _add(rows, real, shares[:, None] * change[None, :])
        at += _PARTS_AT_ONCE


def launch(name: str, programs: int, *arguments: Any, width: int, **keywords: Any) -> None:
    if programs:
        globals()[name][(programs,)](*arguments, width=width, **shaped(width, **keywords))


def shaped(width: int, **keywords: Any) -> dict[str, Any]:
    """A kernel's keywords, with one warp for each 128 columns: four floats for each thread."""
    keywords["COLUMNS"] = triton.next_power_of_2(width)
    if "TARGETS" in keywords:
        keywords["TARGETS"] = triton.next_power_of_2(keywords["TARGETS"])
    return keywords | {"num_warps": min(max(keywords["COLUMNS"] // 128, 1), 8)}
