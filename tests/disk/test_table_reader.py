from datetime import date
from itertools import count, islice

import pandas as pd
import pytest

from synvec.corpus.columns import Column
from synvec.disk.cells import join_saved_list
from synvec.disk.table_reader import Table
from synvec.disk.text import read_lines
from synvec.errors import SynvecError

COLUMNS = {
    "word": ["nan", "null", "true"],
    "code": ["007", "1e5", "1.50"],
    "score": [0.5, None, 2.25],
    "day": [date(2020, 6, 30), date(2021, 1, 2), None],
    "tags": [["new york", "owl"], [], None],
}
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path),
    "excel": lambda frame, path: frame.to_csv(
        path, sep=";", decimal=",", encoding="utf-16", lineterminator="\r\n"
    ),
    "tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "jsonl": lambda frame, path: frame.assign(day=["2020-06-30", "2021-01-02", None]).to_json(
        path, orient="records", lines=True
    ),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


def opened(path, lines):
    return Table(path, lines, lambda row: row.named("word"), "corpus")


@pytest.mark.parametrize("form", WRITERS)
def test_every_format_gives_the_same_types_and_the_same_text(tmp_path, form):
    path = tmp_path / f"table.{form}"
    WRITERS[form](pd.DataFrame(COLUMNS, index=[7, 3, 5]), path)
    table = opened(path, read_lines(path))
    rows = list(table.rows())
    found = {}
    for column in table.header.data_columns():
        name = table.header.at(column)
        cells = [row.at(column) for row in rows]
        if name in ("score", "day"):
            filled = {number: cell for number, cell in enumerate(cells) if cell}
            found[name] = Column(name, filled, len(cells), None).values
        else:
            found[name] = list(map(join_saved_list, cells))
    assert found == COLUMNS | {"tags": ["new york owl", "", ""]}


@pytest.mark.parametrize(("header", "row"), [("word,n", "a,{}"), ("", '{{"word": "a", "n": {}}}')])
def test_rows_are_read_only_as_they_are_needed(tmp_path, header, row):
    endless = (row.format(n) if n else header for n in count())
    rows = islice(opened(tmp_path / "endless", endless).rows(), 300)
    assert [row.cells for row in rows][-1] == ["a", "300"]


def test_a_quotation_mark_that_is_never_closed_swallows_no_rows(tmp_path):
    lines = ["n,word", '1,"two', 'lines"', '2,"open', "3,lost"]
    with pytest.raises(SynvecError, match=r"line 4: .*corpus.quoted=false"):
        list(opened(tmp_path / "table", lines).rows())
