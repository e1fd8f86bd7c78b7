from hypothesis import given
from hypothesis import strategies as st

from synvec.corpus.encode.spans import as_strings
from synvec.corpus.encode.type_table import TypeTable
from synvec.corpus.readers.conllu_rows import NOT_A_NUMBER, numbers


@given(st.lists(st.lists(st.text("abé中", max_size=4), max_size=60)))
def test_ids_are_those_of_a_dict(batches):
    table, plain = TypeTable(), {}
    for words in batches:
        expected = [plain.setdefault(word, len(plain)) for word in words]
        assert table.ids(as_strings(words)).tolist() == expected
    assert list(table) == list(plain)


def test_ids_survive_much_growth():
    table, words = TypeTable(), list(map(str, range(100_000)))
    for start in range(0, len(words), 1000):
        table.ids(as_strings(words[start : start + 1000]))
    assert table.ids(as_strings(words)).tolist() == list(range(len(words)))


@given(st.lists(st.text("0123456789-._/:", max_size=11)))
def test_numbers_are_those_of_int(strings):
    expected = [int(s) if s.isdigit() and len(s) <= 9 else NOT_A_NUMBER for s in strings]
    assert numbers(as_strings(strings)).tolist() == expected
