import shutil

import numpy as np
import pytest

from synvec.api import run
from synvec.errors import SynvecError
from synvec.vectors.word_vectors import WordVectors
from tests.support import REPOSITORY


def test_a_run_is_exported_as_word2vec_text_with_a_warning(tmp_path, vectors_of, caplog):
    vectors = vectors_of(["the", "new york"])
    vectors.save(tmp_path / "run" / "vectors")
    run("export", f"vectors={tmp_path / 'run'}", "format=word2vec", f"out={tmp_path / 'v.txt'}")
    header, *rows = (line.split() for line in (tmp_path / "v.txt").read_text().splitlines())
    assert header == ["2", "4"]
    assert [row[0] for row in rows] == ["the", "new_york"]
    np.testing.assert_array_equal(np.float32([row[1:] for row in rows]), vectors.matrix)
    assert "new york -> new_york" in caplog.text


@pytest.mark.parametrize(
    ("setting", "word"), [("lenient=true", "caf\ufffd"), ("encoding=cp1252", "café")]
)
def test_an_outside_file_that_is_not_utf_8_is_converted(tmp_path, setting, word):
    (tmp_path / "old").write_bytes(b"caf\xe9 0.5\n")
    paths = f"vectors={tmp_path / 'old'}", f"out={tmp_path / 'new'}", "format=native"
    with pytest.raises(SynvecError, match=setting):
        run("export", *paths)
    run("export", *paths, setting)
    assert WordVectors.load(tmp_path / "new").words == [word]


@pytest.mark.parametrize(
    ("format", "message"), [("csv", "format must be one of word2vec,"), ("glove", "would destroy")]
)
def test_a_mistake_leaves_the_input_as_it_was(tmp_path, format, message):
    (file := tmp_path / "v").write_text("1 1\nword 0.5\n")
    with pytest.raises(SynvecError, match=message):
        run("export", f"vectors={file}", f"out={file}", f"format={format}")
    assert file.read_text() == "1 1\nword 0.5\n"


def test_post_processing_reaches_the_file(tmp_path, vectors_of):
    vectors_of(list("abcdefg")).save(tmp_path / "v")
    steps = "postprocess.center=true", "postprocess.remove_components=1"
    run("export", f"vectors={tmp_path / 'v'}", f"out={tmp_path / 'out'}", *steps)
    matrix = WordVectors.load(tmp_path / "out").matrix
    np.testing.assert_allclose(matrix.mean(axis=0), 0, atol=1e-6)
    assert np.linalg.matrix_rank(matrix, tol=1e-5) == 3


def test_neighbors_serves_unseen_words_from_subwords(tmp_path, with_subwords, capsys):
    with_subwords(["walking"]).save(tmp_path / "v")
    with pytest.raises(SynvecError, match=r"do not have: zzz\. .* n-gram"):
        run("neighbors", f"vectors={tmp_path / 'v'}", "words=[zzz,walked]")
    assert "composed from its spelling): walking (" in capsys.readouterr().out


def test_neighbors_escapes_what_a_terminal_would_obey(tmp_path, vectors_of, capsys):
    vectors_of(["a", "\x1b[2J\x9b\nمی\u200cرود"]).save(tmp_path / "v")
    run("neighbors", f"vectors={tmp_path / 'v'}", "words=[a]")
    assert capsys.readouterr().out.startswith("a: \\x1b[2J\\x9b\\nمی\u200cرود (")


def test_the_best_run_of_a_task_is_exported_and_asked(tmp_path, capsys):
    stored = REPOSITORY / "tests/released/411c012/finished/runs"
    (folder,) = stored.glob("glove-*")
    shutil.copytree(folder, tmp_path / "runs" / folder.name)
    best = "vectors=best:similarity", f"output_dir={tmp_path}"
    run("export", *best, f"out={tmp_path / 'best.txt'}")
    exported = WordVectors.load(tmp_path / "best.txt")
    np.testing.assert_array_equal(exported.matrix, WordVectors.load(folder).matrix)
    run("neighbors", *best, "words=[dog]")
    assert capsys.readouterr().out.startswith(f"dog: {exported.neighbors('dog')[0][0]} (")
