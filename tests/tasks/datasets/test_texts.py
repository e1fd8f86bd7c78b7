import shutil

import pytest

from synvec.errors import SynvecError
from synvec.tasks.datasets.data_files import Encoding
from synvec.tasks.datasets.texts import read_texts
from tests.tasks.making import write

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
