from itertools import pairwise

import numpy as np
import pytest

from synvec.corpus.readers.toy import toy_sentences, write_conllu
from tests.tasks.making import random_vectors, vectors_of


@pytest.fixture(scope="session")
def toy():
    return list(toy_sentences(4000, seed=1))


@pytest.fixture(scope="session")
def toy_treebank(toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("synthetic") / "toy.conllu"
    write_conllu(toy, path)
    return path


@pytest.fixture(scope="session")
def learnt():
    """Vectors from the synthetic corpus's text alone: an SVD of left and right neighbours."""
    sentences = [[word.lower() for word in s.words] for s in toy_sentences(60_000, seed=2)]
    ids = {word: i for i, word in enumerate(dict.fromkeys(w for s in sentences for w in s))}
    counts = np.zeros((len(ids), len(ids)))
    for first, second in (pair for sentence in sentences for pair in pairwise(sentence)):
        counts[ids[first], ids[second]] += 1
    profiles = np.hstack([counts, counts.T])
    profiles = np.sqrt(profiles / profiles.sum(axis=1, keepdims=True))
    left, values, _ = np.linalg.svd(profiles, full_matrices=False)
    return vectors_of(dict(zip(ids, left[:, :16] * values[:16], strict=True)))


@pytest.fixture(scope="session")
def unlearnt(learnt):
    return random_vectors(learnt.words)
