import resource

import numpy as np
import pytest

import synvec
from tests.models.test_training import same_class_neighbors
from tests.support import text_corpus, toy_overrides, train


def plain_ppmi(data, smoothing, shift):
    counts = np.zeros(data.shape)
    bags = data.extractor.bags(0, data.corpus.n_sentences)
    np.add.at(counts, (bags.pair_words, bags.contexts), 1)
    chances = counts.sum(0) ** smoothing / (counts.sum(0) ** smoothing).sum()
    with np.errstate(divide="ignore"):
        return np.log(counts / counts.sum(1, keepdims=True) / chances / shift).clip(0)


@pytest.mark.parametrize("memory_gb", [2, 1e-5])
def test_the_vectors_are_the_factors_of_smoothed_ppmi(tmp_path, memory_gb):
    job = "model=svd", "representation=bound", "model.shift=2", f"memory_gb={memory_gb}"
    job += ("context.window=5",)
    model, _ = synvec.build(*toy_overrides(tmp_path, *job))
    expected = plain_ppmi(model, smoothing=0.75, shift=2)
    np.testing.assert_allclose(model.ppmi(tmp_path).toarray(), expected, atol=1e-5)
    left, values, _ = np.linalg.svd(expected, full_matrices=False)
    exact, found = left[:, :12] * values[:12] ** 0.5, model.word_vectors().matrix
    np.testing.assert_allclose(found @ found.T, exact @ exact.T, atol=0.02 * values[0])


def test_it_learns_word_classes_and_is_named_by_its_contexts_alone(tmp_path):
    jobs = "context.window=2", "context.window=2 model.epochs=9 optimizer.lr=1", "context=deps"
    run, same, other = (train(tmp_path, "model=svd", *job.split()) for job in jobs)
    assert same_class_neighbors(run.vectors) > 0.6
    assert run.path == same.path != train(tmp_path, "model=svd").path != other.path


def test_more_dimensions_than_words_are_refused(tmp_path):
    with pytest.raises(synvec.SynvecError, match="Set it to 4 at most"):
        train(tmp_path, "model=svd", *text_corpus(tmp_path, "a b\nc d\na b"))


def test_a_disk_without_room_for_the_matrix_is_named(tmp_path):
    model, _ = synvec.build(*toy_overrides(tmp_path, "model=svd"))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(synvec.SynvecError, match="Cannot write"):
            model.word_vectors()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.glob("prepared/.ppmi*"))
