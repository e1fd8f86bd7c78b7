import pytest

from synvec.corpus.encode import arrays
from synvec.corpus.tokenize import passages
from synvec.disk import text


@pytest.fixture
def tiny_chunks(monkeypatch):
    """Put the boundaries between chunks everywhere, even in a small file."""
    monkeypatch.setattr(text, "CHUNK_BYTES", 23)
    monkeypatch.setattr(passages, "PASSAGE_CHARACTERS", 31)
    monkeypatch.setattr(arrays, "BLOCK_TOKENS", 16)
