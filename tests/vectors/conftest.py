import numpy as np
import pytest

from synvec.normalize import Normalization
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary


@pytest.fixture(scope="session")
def vectors_of():
    def make(words, dim=4):
        matrix = np.random.default_rng(0).normal(size=(len(words), dim))
        counts = np.arange(len(words), 0, -1)
        return WordVectors(Vocabulary(words, counts), matrix, Normalization(lowercase=True))

    return make


@pytest.fixture
def load(tmp_path):
    """Load bytes from a file whose name gives no hint of their format."""

    def load_bytes(content, **options):
        (tmp_path / "file").write_bytes(content)
        return WordVectors.load(tmp_path / "file", **options)

    return load_bytes
