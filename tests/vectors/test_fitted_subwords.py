import numpy as np
import pytest

from synvec.api import run
from synvec.errors import SynvecError
from synvec.vectors import postprocessing
from synvec.vectors.word_vectors import WordVectors
from tests.vectors.test_subwords import plain_buckets

WORDS = ["walk", "walked", "talked", "talking", "größe", "größer", "日本語", "aaaaaaa", "a", "</s>"]


def plain_fit(words, matrix, ngrams):
    """The normal equations of ridge regression, on a dense table."""
    buckets = sorted({bucket for word in words for bucket in plain_buckets(word, ngrams)})
    means = np.zeros((len(words), len(buckets)))
    for row, word in enumerate(words):
        own = plain_buckets(word, ngrams)
        for bucket in own:
            means[row, buckets.index(bucket)] += 1 / len(own)
    penalty = postprocessing._RIDGE_PENALTY * np.eye(len(buckets))
    return buckets, np.linalg.solve(means.T @ means + penalty, means.T @ matrix)


@pytest.mark.parametrize(("dim", "center"), [(1, False), (4, True)])
def test_the_fit_is_a_plain_ridge_regression_on_the_finished_vectors(
    vectors_of, dim, center, monkeypatch
):
    monkeypatch.setattr(postprocessing, "_TOLERANCE", 1e-6)
    plain = vectors_of(WORDS, dim).postprocessed(center)
    fitted = vectors_of(WORDS, dim).postprocessed(center, subwords=True)
    buckets, weights = plain_fit(WORDS, plain.matrix, fitted.subwords.ngrams)
    assert fitted.subwords.buckets.tolist() == buckets
    np.testing.assert_allclose(fitted.subwords.matrix, weights, atol=0.01)
    np.testing.assert_array_equal([fitted[word] for word in WORDS], plain.matrix)


def test_trained_subwords_are_kept(with_subwords):
    vectors = with_subwords(WORDS)
    assert vectors.postprocessed(subwords=True).subwords is vectors.subwords


def test_words_without_any_ngram_are_refused(vectors_of):
    with pytest.raises(SynvecError, match="no n-grams"):
        vectors_of(["</s>"]).postprocessed(subwords=True)


def test_the_key_gives_a_glove_file_unknown_words(tmp_path):
    (tmp_path / "glove").write_text("walking 1 0\nzebra 0 1\n")
    paths = f"vectors={tmp_path / 'glove'}", f"out={tmp_path / 'out'}"
    run("export", *paths, "format=native", "postprocess.subwords=true")
    vectors = WordVectors.load(tmp_path / "out")
    assert vectors.similarity("Walked", "walking") == pytest.approx(1)
    assert vectors.similarity("zebras", "zebra") == pytest.approx(1)
