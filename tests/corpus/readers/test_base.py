import os

import pytest

from synvec.errors import SynvecError
from tests.corpus.making import corpus, tokenized, written


@pytest.fixture
def folder(tmp_path):
    for name in ["b.txt", "a [1].txt", "sub/c.md", ".hidden", ".git/x", "Thumbs.db"]:
        written(tmp_path, name[-1], name)
    return tmp_path


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("", ["a [1].txt", "b.txt", "c.md"]),
        ("*.txt", ["a [1].txt", "b.txt"]),
        ("**/*.md", ["c.md"]),
        ("a [1].txt", ["a [1].txt"]),
        ("sub/**", ["c.md"]),
    ],
)
def test_a_file_a_folder_or_a_glob(folder, pattern, names):
    assert [path.name for path in tokenized(f"{folder}/{pattern}").files()] == names


def test_home_is_expanded(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    assert tokenized("~/b.txt").files() == [folder / "b.txt"]


def test_the_end_of_a_file_ends_a_sentence(folder):
    assert list(corpus("text", folder, tokenizer="wrapped").sentences()) == [["t"], ["t"], ["d"]]


def test_a_treebank_folder_is_read_for_its_treebanks_only(folder):
    treebank = written(folder, "", "en-train.conllu.gz")
    assert corpus("conllu", folder).files() == [treebank]


def test_what_is_not_there_or_not_a_file_is_named(tmp_path):
    with pytest.raises(SynvecError, match=r"no file at .*missing\*.txt.*corpus.path"):
        tokenized(tmp_path / "missing*.txt").files()
    with pytest.raises(SynvecError, match="no files in"):
        tokenized(tmp_path).files()
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SynvecError, match="not a regular file"):
        tokenized(tmp_path / "pipe").files()


@pytest.mark.parametrize(
    ("path", "name"),
    [("data/My Novels/*.txt.gz", "my-novels"), ("en_ewt.conllu.xz", "en-ewt"), (".", "corpus")],
)
def test_names_are_short_and_readable(path, name):
    assert tokenized(path).name == name
