from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.disk.cells import NUMBER, join_saved_list, typed_column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1946", "", "−3"], [1946, None, -3]),
        (["1", "+2.5", "1e3"], [1.0, 2.5, 1000.0]),
        (["2020-06-30", ""], [date(2020, 6, 30), None]),
        (["2020-06-30 12:00", "2020-07-01"], [datetime(2020, 6, 30, 12), datetime(2020, 7, 1)]),
        (["2020-06-30T12:00:00+02:00"], [datetime(2020, 6, 30, 10, tzinfo=UTC)]),
        (["['new york', 'owl']", "", "[]", ["a"]], [["new york", "owl"], None, [], ["a"]]),
        (["", None], [None, None]),
    ],
)
def test_a_column_gets_the_type_of_all_its_cells(cells, expected):
    found = typed_column(cells).to_pylist()
    assert found == expected
    assert list(map(type, found)) == list(map(type, expected))


@pytest.mark.parametrize(
    "cells", [["1", "nan"], ["inf"], ["0x10"], ["007", "null"], ["true"], ["1,200"], ["3/4/2019"]]
)
def test_words_and_ambiguous_values_stay_text(cells):
    assert typed_column(cells).to_pylist() == cells


@given(st.from_regex(NUMBER, fullmatch=True))
def test_every_spelling_of_a_number_is_read(cell):
    [number] = typed_column([cell], decimal_comma=True).to_pylist()
    assert float(number) == float(cell.replace(",", ".").replace("−", "-"))


@pytest.mark.parametrize(
    "cell", ['("Hello")', "(see 'a', 'b')", "[sic] 'a'", "[1]", "('a', 'b') c"]
)
def test_prose_in_brackets_is_no_list(cell):
    assert join_saved_list(cell) == cell
