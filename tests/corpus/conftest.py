import pytest

from synvec.corpus import encoded
from synvec.corpus.tokenize import passages
from synvec.disk import text


@pytest.fixture
def tiny_chunks(monkeypatch):
    """Put the boundaries between chunks everywhere, even in a small file."""
    monkeypatch.setattr(text, "CHUNK_BYTES", 23)
    monkeypatch.setattr(passages, "PASSAGE_CHARACTERS", 31)
    monkeypatch.setattr(encoded, "BLOCK_TOKENS", 16)
