import numpy as np
import pytest

from tests.models.test_training import same_class_neighbors
from tests.support import prepared, text_corpus, train


def plain_ppmi(data, smoothing, shift):
    counts = np.zeros((len(data.vocabulary), data.extractor.n_contexts))
    bags = data.extractor.bags(0, data.corpus.n_sentences)
    np.add.at(counts, (bags.pair_words, bags.contexts), 1)
    chances = counts.sum(0) ** smoothing / (counts.sum(0) ** smoothing).sum()
    with np.errstate(divide="ignore"):
        return np.log(counts / counts.sum(1, keepdims=True) / chances / shift).clip(0)


@pytest.mark.parametrize("memory_gb", [2, 1e-5])
def test_the_vectors_are_the_factors_of_smoothed_ppmi(tmp_path, memory_gb):
    job = "model=svd", "representation=bound", "model.shift=2", f"memory_gb={memory_gb}"
    model = prepared(tmp_path, *job).model
    expected = plain_ppmi(model.data, smoothing=0.75, shift=2)
    np.testing.assert_allclose(model.ppmi(tmp_path).toarray(), expected, atol=1e-5)
    left, values, _ = np.linalg.svd(expected, full_matrices=False)
    exact, found = left[:, :12] * values[:12] ** 0.5, model.word_vectors().matrix
    np.testing.assert_allclose(found @ found.T, exact @ exact.T, atol=0.02 * values[0])


def test_it_learns_word_classes_and_is_named_by_its_contexts_alone(tmp_path):
    jobs = "context.window=2", "context.window=2 model.epochs=9 optimizer.lr=1", "context=deps"
    run, same, other = (train(tmp_path, "model=svd", *job.split()) for job in jobs)
    assert same_class_neighbors(run.vectors) > 0.6
    assert run.path == same.path != train(tmp_path, "model=svd").path != other.path


def test_a_vocabulary_smaller_than_the_width_is_padded(tmp_path):
    vectors = train(tmp_path, "model=svd", *text_corpus(tmp_path, "a b\nc d\na b")).vectors
    assert vectors.matrix.shape == (4, 12) and vectors.matrix[:, :4].any()
