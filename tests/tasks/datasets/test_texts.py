import csv
import io
import json
import shutil
import time

import pandas as pd
import pytest

from synvec.errors import SynvecError
from synvec.tasks.datasets.data_files import Encoding
from synvec.tasks.datasets.text_table import TextTable
from synvec.tasks.datasets.texts import read_texts
from tests.tasks.making import make_task, random_vectors, write

TEXTS = [("pos", 'a "fine" film'), ("neg", "dull, long"), ("pos", "so; good"), ("neg", "too bad")]
SAVED = {
    "tabs": 'pos\ta "fine" film\nneg\tdull, long\npos\tso; good\nneg\ttoo bad',
    "spaces": 'pos a "fine" film\nneg dull, long\npos so; good\nneg too bad\n',
    "text first": 'text,label\n"a ""fine"" film",pos\n"dull, long",neg\n'
    "so; good,pos\ntoo bad,neg\n",
    "excel": '\ufeffFilm reviews;\r\n;\r\nClass;Review\r\nPOS;"a ""fine"" film"\r\n'
    'Neg;dull, long\r\n;\r\npos;"so; good"\r\nneg;too bad\r\n',
    "more columns": 'id,set,text,label\n1,x,"a ""fine"" film",pos\n2,x,"dull, long",neg\n'
    "3,x,so; good,pos\n4,x,too bad,neg\n",
    "line break": 'pos,"a ""fine""\nfilm"\nneg,"dull, long"\npos,so; good\nneg,too bad\n',
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_texts(tmp_path, form):
    texts, _ = read_texts(write(tmp_path / "texts.txt", SAVED[form]))
    assert [text[:2] for text in texts] == TEXTS


def table_of(header, *columns):
    stream = io.StringIO()
    csv.writer(stream).writerows([header.split(","), *zip(*columns, strict=True)])
    return stream.getvalue()


LABELS, PROSE = zip(*TEXTS, strict=True)
URLS = [f"https://example.org/a/very/long/address/{n}" for n in range(4)]
NAMED = {
    "count": table_of(
        "tweet_id,airline_sentiment,retweet_count,text", "1234", LABELS, "0001", PROSE
    ),
    "url": table_of("url,text,label", URLS, PROSE, LABELS),
    "camel case": table_of("SentimentText,Source,Sentiment", PROSE, "xxyy", LABELS),
    "label first": table_of("category,label,label_text,body", "xxyy", LABELS, "pnpn", PROSE),
    "two unknown names": table_of("Stimmung,Satz", LABELS, PROSE),
    "text and another": table_of("sentence,mood", PROSE, LABELS),
    "pandas index": table_of(",Stimmung,text", "0123", LABELS, PROSE),
    "token lists": table_of("text,label", [text.split() for text in PROSE], LABELS),
    "json": "".join(json.dumps({"n": None, "text": t, "label": k}) + "\n\n" for k, t in TEXTS),
}


@pytest.mark.parametrize("form", NAMED)
def test_the_header_decides(tmp_path, form):
    assert [text[:2] for text in read_texts(write(tmp_path / "t", NAMED[form]))[0]] == TEXTS


def test_parquet_is_read_without_its_other_columns(tmp_path):
    frame = pd.DataFrame({"image": [b"\xff"] * 4, "text": PROSE, "label": LABELS})
    frame.to_parquet(tmp_path / "t")
    assert [text[:2] for text in read_texts(tmp_path / "t")[0]] == TEXTS


@pytest.mark.parametrize(
    "content",
    [
        table_of("id,label", "1234", LABELS),
        table_of("label,file", LABELS, ["one.jpg", "two.jpg", "six.jpg", "ten.jpg"]),
        table_of("nr,Stimmung,Satz", "1234", LABELS, PROSE),
        "a1,pos\na2,neg\na3,pos\na4,neg\n",
        "pos,a1\nneg,a2\npos,a3\nneg,a4\n",
    ],
)
def test_no_column_is_taken_for_the_texts_by_its_contents(tmp_path, content):
    with pytest.raises(SynvecError, match=r"[Ss]et .*task\.text"):
        read_texts(write(tmp_path / "t.csv", content))


def test_long_texts_of_many_lines_are_read_quickly(tmp_path):
    speech = "\tFriends; Romans, lend me your ears.\n" * 1000
    path = write(tmp_path / "t.csv", table_of("text,label", [speech] * 90, "ab" * 45))
    start = time.process_time()
    assert {text.text for text in read_texts(path)[0]} == {" ".join(speech.split())}
    assert time.process_time() - start < 5


def test_doubt_names_the_key_that_settles_it(tmp_path):
    titles = [f"the {n}th of the titles" for n in range(4)]
    path = write(
        tmp_path / "t",
        table_of("mood,stars,head,words", LABELS, "5151", titles, [f"{p} I say" for p in PROSE]),
    )
    for settings, key in (({}, "text"), ({"text": 3}, "label")):
        with pytest.raises(SynvecError, match=f"task.classification.{key}"):
            make_task("classification", path=path, **settings).prepare()
    for table in (TextTable("head", "Stars"), TextTable(3, 2)):
        assert [t[:2] for t in read_texts(path, table=table)[0]] == list(
            zip("5151", titles, strict=True)
        )


@pytest.mark.parametrize("order", [1, -1], ids=["label first", "text first"])
def test_stray_quotation_marks_swallow_no_rows(tmp_path, order):
    texts = ["one two", '"great, he said', "three four", "five six", 'a screen of 12"', "the end"]
    rows = list(zip("ababab", texts, strict=True))
    path = write(tmp_path / "t.tsv", "".join("\t".join(row[::order]) + "\n" for row in rows))
    with pytest.raises(SynvecError, match=r"line 2.*task.classification.quoted=false"):
        make_task("classification", path=path).prepare()
    label, text = (1, 2)[::order]
    task = make_task("classification", path=path, quoted=False, label=label, text=text)
    task.prepare()
    assert [text[:2] for text in task.contents()] == rows


@pytest.mark.parametrize("held_out", ["dev", "test"])
@pytest.mark.parametrize("header", ["", "label,text\n"])
@pytest.mark.parametrize("packing", [None, "zip", "zip of the folder"])
def test_tables_named_by_split_with_one_example_of_a_class(tmp_path, held_out, header, packing):
    path = tmp_path / "set"
    write(path / "train.csv", header + "a,up up\nb,down down\na,up there\nb,down there\n")
    write(path / f"{held_out}.csv", header + "b,go down\na,go up\n")
    if packing:
        inside = (path,) if packing == "zip" else (tmp_path, "set")
        path = shutil.make_archive(str(path), "zip", *inside)
    result = make_task("classification", path=path).run(random_vectors(["up", "down"]))
    assert (result.score, result.total, set(result.categories)) == (1, 2, {"a", "b"})
    assert ("the dev split is scored" in " ".join(result.notes)) == (held_out == "dev")


def test_a_file_for_each_class_is_split_at_line_feeds_only(tmp_path):
    (tmp_path / "x.neg").write_bytes(b"bad \x85 film\n \nworse\n")
    (tmp_path / "x.pos").write_bytes(b"good\n")
    (tmp_path / "x.README.1.0.txt").write_bytes(b"not a class\n")
    texts, _ = read_texts(tmp_path, Encoding("latin-1"))
    assert [text.label for text in texts] == ["x.neg", "x.neg", "x.pos"]


@pytest.mark.parametrize("archive", [None, "zip", "gztar"])
def test_imdbs_layout_is_read_from_a_folder_or_an_archive(tmp_path, archive):
    for name in ("train/pos/1_9", "test/neg/2_1", "train/unsup/3_0", "train/urls_pos", "vocab"):
        write(tmp_path / "all" / "aclImdb" / f"{name}.txt", f"about\n{name}\n")
    write(tmp_path / "all" / "aclImdb" / "train" / "pos" / ".DS_Store", "junk")
    path = tmp_path / "all"
    path = tmp_path / shutil.make_archive(str(path), archive, path) if archive else path
    assert read_texts(path)[0] == [
        ("neg", "about test/neg/2_1", "test"),
        ("pos", "about train/pos/1_9", "train"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "a,one two\nb,two three\na,six, ten\nb,four\n", "line 3.*quotation marks"),
        ("t.csv", "a,one two\nb,two three\na,\nb,four\na,five\n", "line 3.*a text in column 2"),
        ("t.csv", "a,one two\na,two three\nb,six\na,four\n", "line 3.*no other row has this label"),
        ("t.csv", "label,text\nb,six\na,two three\na,four\n", "line 2.*no other row has this"),
        ("t.zip", "no archive", "cut off or damaged"),
    ],
)
def test_a_bad_file_is_refused_with_line_and_cause(tmp_path, name, text, message):
    with pytest.raises(SynvecError, match=f"{name}.*{message}"):
        read_texts(write(tmp_path / name, text))
