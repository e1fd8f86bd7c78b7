import json
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import Word2Vec

from synvec.errors import SynvecError
from synvec.normalize import Normalization
from synvec.vectors.word_vectors import WordVectors, digest_vectors
from synvec.vocabulary import UNKNOWN, Vocabulary

WORDS = ["the", "new york", "tab\tand\nline", "#", "@user", "中" * 60, "मराठी"]


@pytest.fixture
def folder(tmp_path, vectors_of):
    vectors_of(WORDS).save(tmp_path / "vectors")
    return tmp_path / "vectors"


def test_the_native_format_keeps_everything(tmp_path):
    vocabulary = Vocabulary(WORDS, [2**40] * len(WORDS))
    saved = WordVectors(vocabulary, np.eye(len(WORDS)), Normalization(True, "7"), ("a note",))
    saved.save(tmp_path / "vectors")
    for path in (tmp_path / "vectors", str(tmp_path)):  # the folder, and the run around it
        loaded = WordVectors.load(path)
        assert (loaded.words, loaded.notes) == (WORDS, saved.notes)
        assert loaded.normalization == saved.normalization
        np.testing.assert_array_equal(loaded.vocabulary.counts, vocabulary.counts)
        np.testing.assert_array_equal(loaded.matrix, saved.matrix)


def test_look_ups_apply_the_rule_and_fall_back_on_the_exact_word():
    vectors = WordVectors(Vocabulary(["b77", "<UNK>"]), np.eye(2), Normalization(True, "7"))
    assert vectors.ids(["B52", "<UNK>", "other"]).tolist() == [0, 1, UNKNOWN]
    with pytest.raises(KeyError):
        vectors["other"]


def test_the_matrix_cannot_be_altered(vectors_of):
    with pytest.raises(ValueError, match="read-only"):
        vectors_of(WORDS)["the"][0] = 1


@pytest.mark.parametrize("part", ["vectors.json", "vocabulary.json", "matrix.npy"])
@pytest.mark.parametrize("kept", [None, 0, 0.9])
def test_a_missing_or_cut_off_part_is_called_damaged(folder, part, kept):
    content = (folder / part).read_bytes()
    (folder / part).unlink()
    if kept is not None:
        (folder / part).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(SynvecError, match="damaged"):
        WordVectors.load(folder)


@pytest.mark.parametrize("matrix", [np.zeros((2, 4)), np.full((len(WORDS), 4), None)])
def test_a_matrix_of_other_rows_or_of_pickled_objects_is_refused(folder, matrix):
    np.save(folder / "matrix.npy", matrix)
    with pytest.raises(SynvecError, match="damaged"):
        WordVectors.load(folder)


@pytest.mark.parametrize("version", [1, 2])
def test_the_current_version_is_written_and_earlier_ones_open(folder, vectors_of, version):
    header = json.loads((folder / "vectors.json").read_text())
    assert header["format_version"] == 4
    (folder / "vectors.json").write_text(json.dumps(header | {"format_version": version}))
    assert digest_vectors(WordVectors.load(folder)) == digest_vectors(vectors_of(WORDS))


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "vectors.json").write_text('{"format_version": 99}')
    with pytest.raises(SynvecError, match="Upgrade"):
        WordVectors.load(folder)


def test_a_run_without_vectors_names_the_remedy(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"status": "running"}))
    with pytest.raises(SynvecError, match=r"holds no vectors.*not finished, wait for it"):
        WordVectors.load(tmp_path)


def test_a_missing_path_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(SynvecError, match="nowhere does not exist"):
        WordVectors.load(tmp_path / "nowhere")
    with pytest.raises(SynvecError, match="holds no vectors"):
        WordVectors.load(tmp_path)


def test_to_gensim_and_back_keeps_words_counts_and_neighbours(vectors_of):
    vectors = vectors_of(WORDS)
    keyed = vectors.to_gensim()
    assert keyed.get_vecattr("new york", "count") == len(WORDS) - 1
    theirs, ours = dict(keyed.most_similar("the", topn=3)), dict(vectors.neighbors("the", 3))
    assert ours == pytest.approx(theirs, abs=1e-6)
    back = WordVectors.from_gensim(keyed)
    keyed.vectors[:] = 0  # both sides have their own copy
    assert back.words == WORDS
    np.testing.assert_array_equal(back.vocabulary.counts, vectors.vocabulary.counts)
    np.testing.assert_array_equal(back.matrix, vectors.matrix)
    assert back.matrix.all()


def test_from_a_model_that_gensim_trained():
    model = Word2Vec([["Rome", "is", "old"], ["it", "is"]], vector_size=3, min_count=1, workers=1)
    vectors = WordVectors.from_gensim(model.wv)
    np.testing.assert_array_equal(vectors["Rome"], model.wv["Rome"])
    assert vectors.vocabulary.counts[vectors.id("is")] == 2
    assert not vectors.normalization.lowercase


@pytest.mark.slow
def test_loading_imports_no_heavy_library(folder):
    script = (
        "import sys; from synvec.vectors.word_vectors import WordVectors;"
        "WordVectors.load(sys.argv[1]); print({'torch', 'gensim', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "set()\n"


def test_subwords_are_saved_and_enter_the_digest(folder, tmp_path, with_subwords):
    saved = with_subwords(WORDS)
    saved.save(tmp_path / "new")
    loaded = WordVectors.load(tmp_path / "new")
    assert loaded["Yorkshire"].any()
    np.testing.assert_array_equal(loaded["Yorkshire"], saved["yorkshire"])
    assert digest_vectors(saved) == digest_vectors(loaded)
    assert digest_vectors(saved) != digest_vectors(WordVectors.load(folder))


@pytest.mark.parametrize("part", ["buckets.npy", "subwords.npy"])
@pytest.mark.parametrize("damage", [lambda array: array[1:], lambda array: array[..., :0:-1]])
def test_damaged_subwords_are_refused(tmp_path, with_subwords, part, damage):
    with_subwords(WORDS).save(tmp_path / "v")
    np.save(tmp_path / "v" / part, damage(np.load(tmp_path / "v" / part)))
    with pytest.raises(SynvecError, match="damaged"):
        WordVectors.load(tmp_path / "v")


@pytest.mark.parametrize("word", ["", "qqq", "\ud800"])
def test_a_word_with_no_trained_ngram_has_zeros_and_no_neighbours(with_subwords, word):
    vectors = with_subwords(["the", "york"])
    assert (vectors[word].tolist(), vectors.neighbors(word)) == ([0] * 4, [])
    assert len(vectors.neighbors("yorkshire")) == 2
    assert "yorkshire" not in vectors


def test_a_languages_own_case_rule_is_saved(tmp_path):
    rule = Normalization(lowercase=True, language="tr")
    WordVectors(Vocabulary(["ırmak", "iki"]), np.eye(2), rule).save(tmp_path / "v")
    assert WordVectors.load(tmp_path / "v").embed(["»Irmak«", "İki"]).tolist() == [[1, 0], [0, 1]]
