import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synvec.vectors.formats.decimals import DECLINED, read_row_ends


def read(*lines, dim=1):
    matrix = np.zeros((len(lines), dim), np.float32)
    text = np.frombuffer("".join(lines).encode(), np.uint8)
    return read_row_ends(text, np.array([len(line) for line in lines]), matrix), matrix


@pytest.mark.parametrize("layout", ["%.9g", "%.5g", "%f", "%+.18e", "%.25f", "%.3E", "%r"])
def test_numbers_equal_those_of_python(layout):
    random = np.random.default_rng(0)
    values = random.normal(size=5000) * 10.0 ** random.integers(-30, 30, 5000)
    fields = [layout % value for value in values.tolist()]
    lengths, matrix = read(*(f"word {field}" for field in fields))
    assert set(lengths) == {len("word ")}
    np.testing.assert_array_equal(matrix[:, 0], np.float32([float(field) for field in fields]))


@settings(max_examples=500)
@given(st.text("0123456789+-.eE", min_size=1, max_size=7))
def test_whatever_is_accepted_is_read_as_python_reads_it(field):
    lengths, matrix = read(f"w {field}")
    with np.errstate(over="ignore"):
        assert lengths[0] == DECLINED or matrix[0, 0] == np.float32(float(field))


@pytest.mark.parametrize("line", ["", "1 2", "w 1", "w 1 .", "w 1 1e", "w 1 e1", "w 1 --1"])
def test_a_line_without_a_word_and_enough_numbers_is_declined(line):
    lengths, matrix = read("w 3 4", line, "x\t.5  6.", dim=2)
    assert lengths.tolist() == [2, DECLINED, 2]
    assert matrix[[0, 2]].tolist() == [[3, 4], [0.5, 6]]
