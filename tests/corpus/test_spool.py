from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from synvec.config.building import build
from synvec.config.composing import compose
from synvec.config.quoting import literal
from synvec.corpus.spool import spool
from synvec.disk.store import Store
from synvec.errors import SynvecError
from tests.corpus.making import corpus, written

TEXTS = ["Owls can't sleep. They hunt", "Half an emoji \ud83d"]
FRAME = pd.DataFrame({"text": ["the owl sleeps", "a fox runs by"], "label": ["good", "bad"]})


def read(sentences, folder):
    kind, path = spool(sentences, folder)
    config = compose("train", [f"corpus={kind}", f"corpus.path={literal(str(path))}"])
    return list(build(config.corpus).sentences())


def test_strings_are_prose(tmp_path):
    expected = [["Owls", "ca", "n't", "sleep", "."], ["They", "hunt"], [*TEXTS[1].split()[:3], "�"]]
    assert read(TEXTS, tmp_path / "it's $a, b=[c]") == expected


def test_tokens_stay_as_they_are(tmp_path):
    sentences = [("New York", "can't", "<unk>"), [], np.array(["é", "\n"]), iter(["\ud83d"])]
    assert read(sentences, tmp_path) == [["New York", "can't", "<unk>"], ["é"], ["�"]]


@pytest.mark.parametrize("saved_as", [list, tuple, np.array])
def test_token_lists_saved_by_to_csv_give_what_the_table_gives(tmp_path, saved_as):
    path = tmp_path / "saved.csv"
    cells = [saved_as(["blue", "owl"]), saved_as(["fox"]), saved_as([])]
    pd.DataFrame({"text": cells}).to_csv(path)
    found = read(pd.read_csv(path)["text"], tmp_path)
    assert found == list(corpus("table", path).sentences()) == [["blue", "owl"], ["fox"]]


def test_the_content_names_the_file_whatever_holds_it(tmp_path, caplog):
    texts = ["One.", "Two."]
    holders = [
        texts,
        iter(texts),
        np.array(texts),
        pd.Series([None, *texts], index=[7, 3, 5]),
        pd.Series([*texts, pd.NA], dtype="string"),
        [{"text": text} for text in texts],
        pd.DataFrame({"text": texts}),
    ]
    assert len({tuple(spool(holder, tmp_path)) for holder in holders}) == 1
    assert spool(texts[::-1], tmp_path) != spool(texts, tmp_path)
    assert "Missing values among the sentences, skipped: 1" in caplog.text


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ("my.txt", "corpus.path"),
        (pa.table({"text": ["a"]}), "one column"),
        ({"train": ["a"]}, "one column or split"),
        ({"a", "b"}, "no fixed order"),
        (7, "got the type int"),
        ([], "empty"),
        ([{"body": "a"}], r"keys are \['body'\]. Set corpus.field"),
        ([[1, 2]], r"item 0 is \[1, 2\]"),
        ([b"a b"], "item 0 is b'a b'"),
        (["a", ["b"]], "one kind.*item 1"),
        ([["a"], "b"], "one kind.*item 1"),
        (["blue", "owl"] * 5, "single words"),
        (FRAME.to_numpy(), "whole sentences, as a table's rows do"),
        (list(FRAME.itertuples(index=False)), "whole sentences, as a table's rows do"),
        (list(FRAME.itertuples()), "only the column that holds the text"),
    ],
)
def test_a_wrong_type_is_named_and_leaves_nothing(tmp_path, sentences, message):
    with pytest.raises(SynvecError, match=message):
        spool(sentences, tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("line", ['"a b"', "[1]", '{"a": "b"}', '["a"'])
def test_a_line_that_is_no_list_of_tokens_is_malformed(tmp_path, line):
    with pytest.raises(SynvecError, match="line 2: the line is not a JSON array of strings"):
        list(corpus("tokens", written(tmp_path, f'["a"]\n{line}\n')).sentences())


@pytest.mark.parametrize("text", ["the owl sleeps", ["the", "owl", "sleeps"]])
def test_a_record_without_any_value_is_a_document_of_its_own(tmp_path, text):
    kind, path = spool([{"text": text, "year": year} for year in (1950, None, 1960)], tmp_path)
    config = compose("train", [f"corpus={kind}", f"corpus.path={literal(str(path))}"])
    documents = build(config.corpus).documents(Store(tmp_path / "store"), threads=1)
    assert list(compress(documents.column("year").values, documents.sizes)) == [1950, None, 1960]
