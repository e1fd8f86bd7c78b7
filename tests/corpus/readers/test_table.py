import gzip
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.errors import SynvecError
from tests.corpus.making import corpus, written

EXPECTED = [["Good", ",", "café"], ["Bad"]]


def sentences(folder, content, name="table.csv", **settings):
    return list(corpus("table", written(folder, content, name), **settings).sentences())


@pytest.mark.parametrize(
    "content",
    [
        'id,text,stars\n1,"Good, café",5\n2,Bad,1\n',
        "id;text\r\n1;Good, café\r\n;\r\n2;Bad".encode("utf-8-sig"),
        "text\tid\nGood, café\t1\nBad\t2\n".encode("utf-16"),
        'Reviews, all of them\n\n"ID", Text \n1,"Good, café"\n2,Bad,\n',
        'text\n"Good, café"\ntext\nBad\n',
        '{"id": 1, "text": "Good, café"}\n\n{"text": "Bad"}\n',
        gzip.compress(b'url,text\nx,"Good, caf\xc3\xa9\nBad"\ny,\n', mtime=0),
    ],
)
def test_a_table_as_people_save_it_gives_its_column(tmp_path, content):
    assert sentences(tmp_path, content) == EXPECTED


@given(st.lists(st.text('ab,;"\t\n é', max_size=9), min_size=1), st.sampled_from(",;\t|P"))
def test_what_pandas_writes_is_read(tmp_path, texts, way):
    frame, path = pd.DataFrame({"body": texts, "n": 1}), tmp_path / "table"
    frame.to_parquet(path) if way == "P" else frame.to_csv(path, sep=way)
    source = corpus("table", path, field="body", tokenizer="whitespace", quoted=True)
    lines = (line.split() for text in texts for line in text.split("\n"))
    assert list(source.sentences()) == list(filter(None, lines))


@pytest.mark.parametrize("rows", ['1\t"Big screen\n2\tof 24"\n', '1\t"Big" screen\n2\tof 24\n'])
def test_doubtful_quotation_marks_name_their_key(tmp_path, rows):
    with pytest.raises(SynvecError, match=r"line 2: .*corpus.quoted=false"):
        sentences(tmp_path, f"id\ttext\n{rows}")
    assert len(sentences(tmp_path, f"id\ttext\n{rows}", quoted=False)) == 2


def test_a_missing_column_is_named_with_those_that_there_are(tmp_path):
    pd.DataFrame({"id": [1], "review": ["a"]}).to_parquet(tmp_path / "t.parquet")
    for path in (tmp_path / "t.parquet", written(tmp_path, "kind,review\ntext,a\nphoto,b\n")):
        with pytest.raises(SynvecError, match=r"no column named 'text'.*review.*corpus.field"):
            list(corpus("table", path).sentences())


def test_a_row_of_another_width_is_malformed(tmp_path, caplog):
    content = "id,text\n1,Good, and cheap\n2,Bad\n"
    with pytest.raises(SynvecError, match="line 2: the row has 3 cells"):
        sentences(tmp_path, content)
    assert sentences(tmp_path, content, skip_malformed=True) == [["Bad"]]
    assert "Malformed rows skipped: 1" in caplog.text


def test_parquet_may_hold_tokens_and_missing_values(tmp_path, caplog):
    pd.DataFrame({"text": [["a", "b"], None], "n": [1, 2]}).to_parquet(path := tmp_path / "t")
    assert list(corpus("table", path, tokenizer="whitespace").sentences()) == [["a", "b"]]
    assert "Rows without text: 1" in caplog.text
    with pytest.raises(SynvecError, match="not a whole Parquet file"):
        sentences(tmp_path, path.read_bytes()[:-20])


@pytest.mark.parametrize(
    ("cell", "field"),
    [
        ("Good, café\nBad".encode(), "text"),
        ({"en": {"body": "Good, café\nBad"}, "n": 1}, "text.en.body"),
        ([{"role": "a", "said": "Good, café"}, {"role": "b", "said": "Bad"}], "text.said"),
        (EXPECTED, "text"),
    ],
)
def test_a_binary_or_nested_parquet_column_is_read(tmp_path, cell, field):
    pd.DataFrame({"image": [b"\xff"], "text": [cell]}).to_parquet(path := tmp_path / "t")
    assert list(corpus("table", path, field=field).sentences()) == EXPECTED
    with pytest.raises(SynvecError, match=f"its columns are image, .*{field}"):
        list(corpus("table", path, field="other").sentences())


def test_binary_cells_name_their_encoding(tmp_path):
    pd.DataFrame({"text": ["café".encode("cp1252")]}).to_parquet(path := tmp_path / "t")
    with pytest.raises(SynvecError, match=r"row 1.*corpus.encoding=cp1252"):
        list(corpus("table", path).sentences())
    assert list(corpus("table", path, encoding="cp1252").sentences()) == [["café"]]


def test_sparks_backslashes_name_their_key(tmp_path):
    content = "id,text\n" + r'1,"say \"hi\", a\\"' + "\n" + r"2,C:\dir"
    with pytest.raises(SynvecError, match=r"line 2: .*corpus.quoted.*backslash"):
        sentences(tmp_path, content)
    found = sentences(tmp_path, content, quoted="backslash", tokenizer="whitespace")
    assert found == [["say", '"hi",', "a\\"], ["C:\\dir"]]


@pytest.mark.parametrize("saved_as", [list, tuple, np.array, json.dumps, lambda tokens: [tokens]])
def test_token_lists_saved_by_to_csv_give_their_tokens(tmp_path, saved_as):
    tokens = ["it", "'s", '"', "]", ",", "a\\b", "日本"]
    cells = [saved_as(tokens), [], "[sic] 'a'"]
    pd.DataFrame({"text": cells}).to_csv(path := tmp_path / "t.csv")
    found = list(corpus("table", path, tokenizer="whitespace").sentences())
    assert found == [tokens, ["[sic]", "'a'"]]


def test_the_default_keys_keep_the_settings_by_which_runs_are_found(tmp_path):
    assert corpus("table", tmp_path).reader_settings() == {
        "format": "table",
        "quoted": None,
        "field": "text",
        "encoding": None,
        "tokenizer": "prose",
        "language": "en",
    }
