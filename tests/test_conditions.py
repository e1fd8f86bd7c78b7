import pytest

from synvec.conditions import Condition
from synvec.config.composing import as_texts, compose
from synvec.config.quoting import keep_as_typed


@pytest.mark.parametrize(
    ("text", "met"),
    [
        ("2<=dim<4", [2, 3]),
        ("2 < dim <= 4", [3, 4]),
        ("4>dim>=2", [2, 3]),
        ("-1e3<dim<2", [1]),
        ("dim != 2", [1, 3, 4, 5, None]),
    ],
)
def test_a_range_holds_between_its_ends_and_prints_as_typed(text, met):
    condition = Condition.of(text, "")
    assert [value for value in (1, 2, 3, 4, 5, None) if condition.holds(value)] == met
    assert (condition.key, str(condition)) == ("dim", text)


def test_signs_in_a_value_make_no_range():
    assert Condition.of("title=a<b<c", "").holds("a<b<c")


@pytest.mark.parametrize(
    ("command", "key"), [("runs", "where"), ("compare", "where"), ("shift", "groups")]
)
@pytest.mark.parametrize(
    "texts", [["1950<=year<1960"], ["2020-1-1<date<=2020-06-30 12:00", "0.3<men<1"]]
)
def test_a_range_needs_no_quotes_beside_the_shells(command, key, texts):
    config = compose(command, keep_as_typed([f"{key}=[{','.join(texts)}]"]))
    assert as_texts(config[key]) == texts


@pytest.mark.parametrize("date_format", ["%d/%m/%Y", "%d.%m.%y %H:%M", "%Y%m%d"])
def test_a_date_format_needs_none_either(date_format):
    typed = ["corpus.where=1<n<3", f"corpus.date_format={date_format}"]
    corpus = compose("train", keep_as_typed(typed)).corpus
    assert (corpus.where, corpus.date_format) == ("1<n<3", date_format)
