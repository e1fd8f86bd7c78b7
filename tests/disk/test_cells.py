import pytest

from synvec.disk.cells import join_saved_list


@pytest.mark.parametrize(
    "cell", ['("Hello")', "(see 'a', 'b')", "[sic] 'a'", "[1]", "('a', 'b') c"]
)
def test_prose_in_brackets_is_no_list(cell):
    assert join_saved_list(cell) == cell
