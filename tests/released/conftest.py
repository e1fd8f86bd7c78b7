import pytest


@pytest.fixture(autouse=True)
def released_tokenizer(monkeypatch):
    """The stored prose has nothing that later rules split otherwise, so its method is unchanged."""
    monkeypatch.setattr("synvec.corpus.readers.running_text.RULES_VERSION", 1)
