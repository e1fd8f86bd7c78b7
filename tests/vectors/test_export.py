import resource
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from synvec.errors import SynvecError
from synvec.normalize import Normalization
from synvec.vectors.export import FORMATS, export
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary

WORDS = ["the", "#", "@user", "中" * 60, "मराठी", "😀", "a\xa0b", "50%s", '"', "1"]
EACH_FORMAT = [pytest.param(f, marks=pytest.mark.slow) if f == "spacy" else f for f in FORMATS]
GENSIM_OPTIONS = {"word2vec": {}, "word2vec_binary": {"binary": True}, "glove": {"no_header": True}}


@pytest.mark.parametrize("ending", ["", ".gz", ".bz2", ".xz"])
@pytest.mark.parametrize("format", GENSIM_OPTIONS)
def test_we_and_gensim_read_back_exactly_what_was_written(tmp_path, vectors_of, format, ending):
    vectors, out = vectors_of(WORDS), tmp_path / "new" / f"vectors{ending}"
    assert export(vectors, format, out) == []
    ours = WordVectors.load(out)
    theirs = KeyedVectors.load_word2vec_format(str(out), **GENSIM_OPTIONS[format])
    assert ours.words == theirs.index_to_key == WORDS
    np.testing.assert_array_equal(ours.matrix, vectors.matrix)
    np.testing.assert_array_equal(theirs.vectors, vectors.matrix)


@pytest.mark.parametrize("format", GENSIM_OPTIONS)
@given(data=st.data())
def test_any_words_and_values_survive_or_the_change_is_reported(tmp_path, format, data):
    words = data.draw(st.lists(st.text().map(Normalization()), min_size=1, max_size=6, unique=True))
    shape = len(words), data.draw(st.integers(1, 4))
    values = st.floats(width=32, allow_nan=False, allow_infinity=False)
    matrix = data.draw(arrays(np.float32, shape, elements=values))
    assume(matrix.any(axis=1).all())  # a row of zeros is a missing word
    # A binary file of one or two values may by chance be text too: 0.7 is the bytes "333?".
    assume(format != "word2vec_binary" or not matrix.tobytes().isascii() or not matrix.all())
    notes = export(WordVectors(Vocabulary(words), matrix, Normalization()), format, tmp_path / "v")
    loaded = WordVectors.load(tmp_path / "v")
    assert any("white space" in note for note in notes) == (loaded.words != words)
    np.testing.assert_array_equal(loaded.matrix, matrix)


def test_a_glove_row_of_whole_numbers_is_not_taken_for_a_header(tmp_path):
    export(WordVectors(Vocabulary(["3"]), [[1]], Normalization()), "glove", tmp_path / "v")
    assert WordVectors.load(tmp_path / "v")["3"].tolist() == [1]


@pytest.mark.parametrize("name", ["v", "v.gz", "v.zst"])
def test_a_binary_file_longer_than_one_read_survives(tmp_path, vectors_of, name):
    vectors = vectors_of([f"word{n}" for n in range(20_000)] + ["long" * 9000], dim=2)
    export(vectors, "word2vec_binary", tmp_path / name)
    loaded = WordVectors.load(tmp_path / name)
    assert loaded.words == vectors.words
    np.testing.assert_array_equal(loaded.matrix, vectors.matrix)


def test_spaces_become_underscores_without_merging_words(tmp_path, vectors_of):
    [note] = export(vectors_of(["new york", "new_york"]), "word2vec", tmp_path / "v")
    assert "new york -> new_york_" in note
    assert WordVectors.load(tmp_path / "v").words == ["new_york_", "new_york"]


def test_a_word_with_spaces_is_found_again_after_its_export(tmp_path, vectors_of):
    vectors = vectors_of(["học sinh", "học"])
    export(vectors, "word2vec", tmp_path / "v")
    assert WordVectors.load(tmp_path / "v").ids(["Học sinh", "học"]).tolist() == [0, 1]


@pytest.mark.parametrize("format", EACH_FORMAT)
def test_letters_that_nfc_splits_are_reported(tmp_path, vectors_of, format):
    split = ["\u09b9\u09df", "\u095b\u0930\u093e", "\ufb2a\u05dd"]  # Bengali, Hindi, Hebrew
    vectors = vectors_of([*map(Normalization(), split), "বাংলা", "café"])
    notes = export(vectors, format, tmp_path / "v")
    if format in ("native", "hub"):  # which compose the letters of a text themselves
        assert notes == []
    else:
        [note] = notes
        assert "U+09DF: 3 (" in note


@pytest.mark.slow
def test_the_next_export_removes_what_a_killed_one_left(tmp_path, vectors_of):
    killed = """if True:
        import os, pathlib, sys
        from synvec.disk.files import replacing
        with replacing(pathlib.Path(sys.argv[1])) as draft:
            draft.touch()
            os._exit(9)"""
    for name in ("v", "v.gz"):
        subprocess.run([sys.executable, "-c", killed, tmp_path / name])
    assert list(tmp_path.glob("*.partial"))
    export(vectors_of(WORDS), "glove", tmp_path / "v")
    assert [path.name for path in tmp_path.iterdir()] == ["v"]


def test_projector_files_keep_spaces_but_not_tabs(tmp_path, vectors_of):
    vectors = vectors_of(["new york", "a\tb", "中"])
    [note] = export(vectors, "projector", tmp_path / "p")
    assert ": 1 (" in note
    assert (tmp_path / "p/metadata.tsv").read_text("utf-8") == "new york\na_b\n中\n"
    tensors = np.loadtxt(tmp_path / "p/tensors.tsv", np.float32, delimiter="\t")
    np.testing.assert_array_equal(tensors, vectors.matrix)
    config = (tmp_path / "p/projector_config.pbtxt").read_text()
    assert 'tensor_path: "tensors.tsv"' in config
    assert 'metadata_path: "metadata.tsv"' in config


@pytest.mark.parametrize("format", FORMATS)
def test_a_folder_with_files_is_never_replaced(tmp_path, vectors_of, format):
    (tmp_path / "mine").write_text("precious")
    with pytest.raises(SynvecError, match="Set out to"):
        export(vectors_of(WORDS), format, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@contextmanager
def room_for(n_bytes):
    """The system then refuses the rest of a longer file, as it does on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("format", EACH_FORMAT)
def test_a_full_disk_gives_the_usual_message_and_leaves_nothing(tmp_path, vectors_of, format):
    vectors = vectors_of(WORDS, dim=30_000)
    message = r"Cannot write \S+/out: .* or write to another disk"
    with pytest.raises(SynvecError, match=message), room_for(500_000):
        export(vectors, format, tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_leaves_the_earlier_file(tmp_path, vectors_of):
    (tmp_path / "v").write_text("earlier")
    with pytest.raises(SynvecError, match="Cannot write"), room_for(500_000):
        export(vectors_of(WORDS, dim=30_000), "word2vec_binary", tmp_path / "v")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_place_that_cannot_be_written_is_named(tmp_path, vectors_of):
    (tmp_path / "file").touch()
    with pytest.raises(SynvecError, match="Cannot write"):
        export(vectors_of(WORDS), "glove", tmp_path / "file" / "v")
