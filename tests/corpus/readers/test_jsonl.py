import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.errors import SynvecError
from tests.corpus.making import corpus, written


def sentences(folder, content, **settings):
    return list(corpus("jsonl", written(folder, content), **settings).sentences())


@given(st.lists(st.text('ab"\\中😀 \n\u2028', max_size=25)), st.booleans())
def test_the_text_of_every_record_comes_through(tmp_path, tiny_chunks, texts, escaped):
    lines = [json.dumps({"id": 1, "text": text}, ensure_ascii=escaped) for text in texts]
    expected = [line.split() for text in texts for line in text.split("\n") if line.split()]
    assert sentences(tmp_path, "\r\n\n".join(lines), tokenizer="whitespace") == expected


@pytest.mark.parametrize("record", [{"doc": {"body": "It's a. B"}}, {"doc.body": "It's a. B"}])
def test_a_field_may_lie_deeper(tmp_path, record):
    assert sentences(tmp_path, json.dumps(record), field="doc.body")[0][:2] == ["It", "'s"]


def test_unwrapping_never_joins_records(tmp_path):
    content = '{"text": "a\\r\\nb"}\n{"text": "c"}'
    assert sentences(tmp_path, content, tokenizer="wrapped") == [["a", "b"], ["c"]]


@pytest.mark.parametrize("tokenizer", ["prose", "whitespace"])
def test_half_an_emoji_or_a_zero_stops_nothing(tmp_path, tokenizer):
    content = '{"text": "a \\ud83d \\u0000 b"}'
    assert sentences(tmp_path, content, tokenizer=tokenizer) == [["a", "\ufffd", "b"]]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('{"text": "cut', "not one whole JSON object"),
        ("[" * 100_000, "not one whole JSON object"),
        ('[{"text": "a"}]', "not a JSON object"),
        ('{"body": "a"}', r"corpus.field=text \(the keys are 'body'"),
        ('{"text": null}', "no text at"),
        (json.dumps({"text": "x" * 10_001}), "limit of 10,000"),
    ],
    ids=lambda value: value[:16],
)
def test_a_malformed_line_is_named_or_skipped(tmp_path, caplog, line, problem):
    content = f'{{"text": "a"}}\n\n{line}\n{{"text": "b"}}'
    with pytest.raises(SynvecError, match=f"corpus.txt, line 3: .*{problem}"):
        sentences(tmp_path, content)
    assert sentences(tmp_path, content, skip_malformed=True) == [["a"], ["b"]]
    assert "skipped: 1 " in caplog.text
