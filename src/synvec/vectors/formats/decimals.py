"""A compiled reader for the plain decimal numbers that make up most of a text vector file."""

import numpy as np
from numba import njit

DECLINED = -1

_SPACE, _TAB, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _LOWER_E, _UPPER_E = b" \t+-.09eE"
_POWERS_OF_TEN = np.array([float(10**power) for power in range(64)])
_MOST_DIGITS = 10**17  # later digits are far below float32's precision, and would overflow


@njit(cache=True, nogil=True)
def read_row_ends(text: np.ndarray, lengths: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Fill each row of `matrix` from the last fields of a line; `text` is the lines, joined.

    Gives the length of what precedes the numbers in each line, or `DECLINED` for a line that
    needs a closer look.
    """
    word_lengths = np.empty(len(lengths), np.int64)
    start = 0
    for row, length in enumerate(lengths):
        word_lengths[row] = _read_backwards(text[start : start + length], matrix[row])
        start += length
    return word_lengths


@njit(inline="always")
def _read_backwards(line: np.ndarray, vector: np.ndarray) -> int:
    start = len(line)
    for column in range(len(vector) - 1, -1, -1):
        end = start
        while end > 0 and line[end - 1] in (_SPACE, _TAB):
            end -= 1
        start = end
        while start > 0 and line[start - 1] != _SPACE and line[start - 1] != _TAB:
            start -= 1
        value = _decimal(line, start, end)
        if start == 0 or np.isnan(value):
            return DECLINED
        vector[column] = value
    return start


@njit(inline="always")
def _decimal(line: np.ndarray, at: int, end: int) -> float:
    """The value of `line[at:end]`, or NaN unless it is a decimal of ordinary size."""
    sign, at = _sign(line, at, end)
    digits, whole, at, dropped = _digits(line, at, end, 0)
    power, count = dropped, whole
    if at < end and line[at] == _POINT:
        digits, fraction, at, dropped = _digits(line, at + 1, end, digits)
        power, count = power - fraction + dropped, count + fraction
    if count and at < end and line[at] in (_LOWER_E, _UPPER_E):
        exponent_sign, at = _sign(line, at + 1, end)
        exponent, count, at, _ = _digits(line, at, end, 0)
        power += exponent_sign * exponent
    if count == 0 or at != end or abs(power) >= len(_POWERS_OF_TEN):
        return np.nan
    scale = _POWERS_OF_TEN[abs(power)]
    return sign * (digits / scale if power < 0 else digits * scale)


@njit(inline="always")
def _sign(line: np.ndarray, at: int, end: int) -> tuple[int, int]:
    is_minus = at < end and line[at] == _MINUS
    is_plus = at < end and line[at] == _PLUS
    return 1 - 2 * is_minus, at + is_minus + is_plus


@njit(inline="always")
def _digits(line: np.ndarray, at: int, end: int, number: int) -> tuple[int, int, int, int]:
    """Append digits to `number`: gives it, their count, where they end, and how many were cut."""
    start, dropped = at, 0
    while at < end and _ZERO <= line[at] <= _NINE:
        if number < _MOST_DIGITS:
            number = 10 * number + (line[at] - _ZERO)
        else:
            dropped += 1
        at += 1
    return number, at - start, at, dropped
