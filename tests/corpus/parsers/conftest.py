import pytest

from synvec.corpus.parsers.spacy_parser import SpacyParser
from synvec.corpus.parsers.stanza_parser import StanzaParser, StanzaPipeline
from tests.corpus.parsers import tiny_models
from tests.corpus.parsers.samples import SHARED_SETTINGS


@pytest.fixture(scope="session")
def stanza_parser():
    folder = str(tiny_models.cached("stanza"))
    own = {"language": "en", "package": "default", "model_dir": folder, "download": False}
    return StanzaParser(**own, **SHARED_SETTINGS)


@pytest.fixture(scope="session")
def spacy_parser():
    pytest.importorskip("spacy")
    return SpacyParser(model=str(tiny_models.cached("spacy")), **SHARED_SETTINGS)


@pytest.fixture(params=["stanza_parser", "spacy_parser"])
def parser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def batches(monkeypatch):
    """Every batch of sentences that stanza is given in this process."""
    seen, parse = [], StanzaPipeline.parse

    def record(pipeline, sentences):
        seen.append(sentences)
        return parse(pipeline, sentences)

    monkeypatch.setattr(StanzaPipeline, "parse", record)
    return seen
