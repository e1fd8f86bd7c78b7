"""AdaGrad on GloVe's loss, one cell at a time."""

from typing import Any

import numpy as np
from numpy import ndarray

from synvec.kernels.lanes import (
    LANES,
    inlined,
    kernel,
    load,
    prefetch_line,
    row_of,
    splat,
    square_root,
    store,
    total,
)

_LOOKAHEAD = 2  # cells between a prefetch and its use


@inlined
def _update(row: Any, squares: Any, at: int, step: Any) -> None:
    summed = load(squares, at)
    store(row, at, load(row, at) - step / square_root(summed))
    store(squares, at, summed + step * step)


@inlined
def _update_bias(biases: ndarray, squares: ndarray, row: int, step: float) -> None:
    biases[row, 0] -= step / np.sqrt(squares[row, 0])
    squares[row, 0] += step * step


@kernel
def train(
    word_table: ndarray, context_table: ndarray, word_rows: ndarray, context_rows: ndarray,
    word_biases: ndarray, context_biases: ndarray, word_squares: ndarray, context_squares: ndarray,
    word_bias_squares: ndarray, context_bias_squares: ndarray,
    dim: int, words: ndarray, contexts: ndarray, counts: ndarray, x_max: float, alpha: float,
    rate: float, start: int, stop: int,
) -> float:  # fmt: skip
    """Train on cells `start` to `stop`, and return their loss.

    As in Stanford's program, the squares start at 1 and add (rate x gradient)^2 after each step.
    `word_rows` and `context_rows` equal `words` and `contexts`, except for a local table.
    """
    log_x_max = np.float32(np.log(x_max))
    loss = 0.0
    for cell in range(start, stop):
        word, context = words[cell], contexts[cell]
        later = min(cell + _LOOKAHEAD, stop - 1)
        log_count = np.log(counts[cell])
        weight = np.exp(np.float32(alpha) * min(log_count - log_x_max, np.float32(0)))
        w, c = row_of(word_table, word_rows[cell]), row_of(context_table, context_rows[cell])
        upcoming = row_of(word_table, word_rows[later]), row_of(context_table, context_rows[later])
        products = splat(0.0)
        for at in range(0, dim, LANES):
            prefetch_line(upcoming, 2, at)
            products += load(w, at) * load(c, at)
        residual = total(products) + word_biases[word, 0] + context_biases[context, 0] - log_count
        loss += 0.5 * weight * residual * residual
        step = np.float32(rate) * weight * residual
        w_squares, c_squares = row_of(word_squares, word), row_of(context_squares, context)
        upcoming = row_of(word_squares, words[later]), row_of(context_squares, contexts[later])
        for at in range(0, dim, LANES):
            prefetch_line(upcoming, 2, at)
            w_step, c_step = step * load(c, at), step * load(w, at)
            _update(w, w_squares, at, w_step)
            _update(c, c_squares, at, c_step)
        _update_bias(word_biases, word_bias_squares, word, step)
        _update_bias(context_biases, context_bias_squares, context, step)
    return loss
