import json
import logging
import tracemalloc
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.conditions import RELATIONS, Condition
from synvec.corpus.documents import Documents
from synvec.corpus.spool import spool
from synvec.disk.store import Store
from synvec.errors import SynvecError
from tests.corpus.making import corpus, decoded, prepare, written

YEARS = ["1950", "1951", "1952", "1953"]


def documents(cells, date_format=None):
    """Documents of one sentence each, with these cells in the column x."""
    filled = {number: cell for number, cell in enumerate(cells) if cell}
    return Documents(np.arange(len(cells) + 1), {"x": filled}, date_format)


def met(cells, condition, date_format=None):
    chosen = documents(cells, date_format).meeting([Condition.of(condition, "")])
    return np.flatnonzero(chosen).tolist()


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1946", "", "−3", "NA", "1950.0"], "number", [1946, None, -3, None, 1950]),
        (["+2.5", "1e3", ".5", "NaN", "07"], "number", [2.5, 1000, 0.5, None, 7]),
        (["50", "1,200", "1,000,000.5"], "number", [50, 1200, 1000000.5]),
        (["2,5", "1,200", "1.000"], "number", [2.5, 1.2, 1000]),
        (["2020-6-30", "N/A", "2020/07"], "date", [date(2020, 6, 30), None, date(2020, 7, 1)]),
        (["2020-06-30 00:00:00"], "date", [date(2020, 6, 30)]),
        (
            ["2020-06-30T23:30:01.5-05:00", "2020-07-01"],
            "date",
            [datetime(2020, 6, 30, 23, 30, 1), datetime(2020, 7, 1)],
        ),
        (["007", "7", "12"], "text", ["007", "7", "12"]),
        (["1234567890123456789", "12"], "text", ["1234567890123456789", "12"]),
        (["1", "2", "control"], "text", ["1", "2", "control"]),
        (["whig", "Whig", "Whig", "NA", "None"], "text", ["Whig", "Whig", "Whig", None, "None"]),
        (["NA", "null"], "text", [None, None]),
    ],
)
def test_a_column_has_the_type_of_its_cells(cells, kind, values):
    column = documents(cells).column("x")
    assert (column.kind, column.values) == (kind, values)
    assert list(map(type, column.values)) == list(map(type, values))


def test_a_few_strays_count_as_missing_and_are_named_once(caplog):
    own = documents([*YEARS, "c. 1950"])
    assert own.column("x").values == own.column("X").values == [1950, 1951, 1952, 1953, None]
    assert caplog.text.count("x holds numbers") == caplog.text.count("'c. 1950'") == 1


def test_separators_that_the_column_does_not_settle_are_read_as_in_english_aloud(caplog):
    assert documents(["1.200", "0.125", "1\xa0000"]).column("x").values == [1.2, 0.125, 1000]
    assert not caplog.text
    assert documents(["1.200", "50"]).column("x").values == [1.2, 50]
    assert "a point decimals" in caplog.text


@pytest.mark.parametrize("condition", ["x<2020-01-01", "x>=2019", "x!=2021", "2019<=x<2020"])
def test_a_missing_value_meets_no_condition(condition):
    assert met(["", "2019-03-15", "NA"], condition) == [1]


def test_a_missing_value_joins_no_group():
    listing = documents(["10", "", "9", "NA", "9"]).listing("x", np.ones(5, bool))
    assert listing.endswith("are: 9 (2), 10 (1).")


@pytest.mark.parametrize(
    ("cells", "condition", "expected"),
    [
        (["50", "300", "1,200"], "x>100", [1, 2]),
        (["Democratic", "Whig", "democratic"], "x=DEMOCRATIC", [0, 2]),
        (["Democratic", "Whig", "democratic", ""], "x!=Democratic", [1]),
        (["007", "7"], "x=7", [1]),
        (["1234567890123456789", "1234567890123456788"], "x=1234567890123456788", [1]),
        (["2020-06-30", "2020-07-01", "2020-10-01"], "x<2020-7-1", [0]),
        (["2020-06-30 18:00", "2020-07-01 00:00"], "x<=2020-06-30", [0]),
        (["DE", "NA", ""], "x=NA", [1]),
        (["1950", "NA", ""], "x!=NA", [0]),
    ],
)
def test_a_condition_compares_values_and_not_spellings(cells, condition, expected):
    assert met(cells, condition) == expected


TIMES = st.datetimes(datetime(2019, 12, 30), datetime(2020, 1, 3))


@given(st.lists(TIMES, min_size=1), TIMES, st.sampled_from("YMD"), st.sampled_from([*RELATIONS]))
def test_a_year_a_month_or_a_day_means_all_of_it(times, wanted, unit, relation):
    period = pd.Period(wanted, unit)
    compare = RELATIONS[relation]
    expected = {str(time) for time in times if compare(pd.Period(time, unit), period)}
    column = documents(list(map(str, times))).column("x")
    assert column.cells_that(relation, str(period)) == expected


@pytest.mark.parametrize("form", ["%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y %H:%M", "%b %d, %Y", "%Y%m%d"])
def test_other_dates_ask_for_their_format_and_are_then_dates(form):
    cells = [(date(2019, 12, 1) + timedelta(days)).strftime(form) for days in range(0, 90, 10)]
    with pytest.raises(SynvecError, match=rf"'{cells[0]}'.*corpus\.date_format"):
        met(cells, "x<2020-01-01")
    assert met([*cells, "1850-03-04"], "x<2020-01-01", form) == [0, 1, 2, 3, 9]


@pytest.mark.parametrize(
    ("cells", "date_format"),
    [
        (["03/04/2019", "04/03/2019"], None),
        (["3/15/2019", *["3/4/2019"] * 9], "%d/%m/%Y"),
        (["3/4/2019", *["2019-03-04"] * 9], None),
        (["3/4/2019"], "%d/%d/%Y"),
    ],
)
def test_dates_of_unknown_order_are_refused_but_may_be_shown(cells, date_format):
    own = documents(cells, date_format)
    assert list(own.metadata(0)) == ["x"]
    with pytest.raises(SynvecError, match=rf"'{cells[0]}'.*corpus\.date_format"):
        own.column("x")


@pytest.mark.parametrize(
    ("cells", "condition", "message"),
    [
        (["Whig", "Tory"], "x>M", "Only numbers and dates have an order.*'Whig'"),
        (["1", "2", "many"], "x>1", "text such as 'many'"),
        (["12", "007"], "x>1", "text such as '007'"),
        (YEARS, "x>195O", "holds numbers.*'195O' is not one"),
        (["2020-06-30"], "x<2020-02-30", "holds dates.*'2020-02-30' is not one"),
        (YEARS, "1960<x<1950", r"No document meets 1960<x<1950.* 1950 \(1\)"),
    ],
)
def test_a_condition_that_cannot_hold_says_why(cells, condition, message):
    with pytest.raises(SynvecError, match=message):
        met(cells, condition)


def test_training_says_what_it_took_and_is_known_by_that(tmp_path, caplog):
    caplog.set_level(logging.INFO, "synvec")
    path = written(tmp_path, "day,text\n1/2/2020,a\n2/1/2020,b\n,c\nNA,d\n", "a.csv")
    day_first, month_first = (
        prepare(corpus("table", path, where="day<2020-02", date_format=form), tmp_path)
        for form in ("%d/%m/%Y", "%m/%d/%Y")
    )
    assert (decoded(day_first), decoded(month_first)) == ([["b"]], [["a"]])
    assert day_first.digests["corpus"] != month_first.digests["corpus"]
    assert "Took 1 of 4 documents. 2 lacked a value of day." in caplog.text


def test_a_key_for_each_record_takes_linear_memory(tmp_path):
    lines = (json.dumps({"text": "a", "by": {f"k{n}": n}}) + "\n" for n in range(4000))
    source = corpus("jsonl", written(tmp_path, "".join(lines)), tokenizer="whitespace")
    source.transcript(Store(tmp_path), 1)
    tracemalloc.start()
    own = source.documents(Store(tmp_path), 1)
    assert own.metadata(7)["by.k7"] == 7
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 2000  # a full table would take 32,000 bytes for each record
    with pytest.raises(SynvecError, match="no column") as error:
        own.column("k")
    assert len(str(error.value)) < 600


@pytest.mark.parametrize("holder", [list, pd.DataFrame])
@pytest.mark.parametrize("texts", [["a b", None, "c"], [["a", "b"], None, ["c"]]])
def test_records_from_python_keep_their_metadata(tmp_path, holder, texts):
    rest = {"who": {"id": "007"}, "vector": np.ones(3), "image": object()}
    records = [
        {"body": texts[0], "n": np.int64(1), "day": date(2020, 6, 30), **rest},
        {"body": texts[1], "n": 2},
        {"body": texts[2], "n": None, "day": date(2021, 1, 1)},
    ]
    source = corpus(*spool(holder(records), tmp_path, "body"), where="day=2021")
    own = source.documents(Store(tmp_path), 1)
    first = own.metadata(np.flatnonzero(own.sizes)[0])
    del first["file"], first["folder"]
    assert first == {"n": 1, "day": date(2020, 6, 30), "who.id": "007"}
    assert decoded(prepare(source, tmp_path)) == [["c"]]
