from dataclasses import replace

import numpy as np
import pytest

from synvec.normalize import Normalization
from synvec.vectors.subwords import NGrams, Subwords
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary


@pytest.fixture(scope="session")
def vectors_of():
    def make(words, dim=4):
        matrix = np.random.default_rng(0).normal(size=(len(words), dim))
        counts = np.arange(len(words), 0, -1)
        return WordVectors(Vocabulary(words, counts), matrix, Normalization(lowercase=True))

    return make


@pytest.fixture(scope="session")
def with_subwords(vectors_of):
    """As training leaves them: only the buckets that the words touch have a vector."""

    def make(words, dim=4, buckets=5000):
        ngrams = NGrams(3, 6, buckets)
        in_use = np.unique(ngrams.of(words)[1])
        rows = np.random.default_rng(1).normal(size=(len(in_use), dim))
        return replace(vectors_of(words, dim), subwords=Subwords(ngrams, in_use, rows))

    return make


@pytest.fixture
def load(tmp_path):
    """Load bytes from a file whose name gives no hint of their format."""

    def load_bytes(content, **options):
        (tmp_path / "file").write_bytes(content)
        return WordVectors.load(tmp_path / "file", **options)

    return load_bytes
