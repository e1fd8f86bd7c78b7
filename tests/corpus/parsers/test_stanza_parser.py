import hashlib
import json
import shutil
import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from unittest.mock import Mock

import pytest
from stanza.resources import common

from synvec.corpus.parsers import stanza_parser as module
from synvec.errors import SynvecError
from tests.corpus.parsers.samples import SENTENCES, Listed, read_words

pytestmark = pytest.mark.slow


@pytest.fixture
def download_from(monkeypatch):
    """Point stanza's downloads at a port of this test's own."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def point_at(port):
        monkeypatch.setattr(common, "DEFAULT_RESOURCES_URL", f"http://127.0.0.1:{port}")
        return common.DEFAULT_RESOURCES_URL

    return point_at


@pytest.fixture
def without_models(stanza_parser, tmp_path):
    return replace(stanza_parser, model_dir=str(tmp_path / "models"), download=True)


@pytest.fixture
def model_server(stanza_parser, tmp_path, download_from):
    site = Path(shutil.copytree(stanza_parser.model_dir, tmp_path / "site"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        resources = json.loads((site / "resources.json").read_text())
        resources["url"] = download_from(server.server_port) + "/{lang}/{filename}"
        for file in site.glob("en/*/tiny.pt"):
            md5 = hashlib.md5(file.read_bytes()).hexdigest()
            resources["en"][file.parent.name]["tiny"]["md5"] = md5
        index = site / f"resources_{common.DEFAULT_RESOURCES_VERSION}.json"
        index.write_text(json.dumps(resources))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield site
        server.shutdown()


@pytest.mark.parametrize("tokenize", [False, True])
def test_cached_models_need_no_network(stanza_parser, monkeypatch, tokenize):
    downloader = Mock(side_effect=AssertionError("went to the network"))
    monkeypatch.setattr(common, "download_file", downloader)
    monkeypatch.setattr(socket, "getaddrinfo", downloader)
    monkeypatch.setattr(socket.socket, "connect", downloader)
    pipeline = replace(stanza_parser, download=True, tokenize=tokenize).load()
    assert len(pipeline.parse(SENTENCES[:2])) == 2
    downloader.assert_not_called()


def test_missing_models_are_downloaded(without_models, model_server, tmp_path):
    without_models.parse(Listed(SENTENCES[:2]), tmp_path / "parsed", threads=1)
    assert read_words(tmp_path / "parsed") == SENTENCES[:2]


def test_a_failed_download_does_not_spoil_the_next(without_models, model_server):
    model = model_server / "en/depparse/tiny.pt"
    hidden = model.rename(model.with_name("hidden"))
    with pytest.raises(SynvecError, match="md5"):
        without_models.load()
    hidden.rename(model)
    assert len(without_models.load().parse(SENTENCES[:1])) == 1


def test_an_unknown_language_is_not_blamed_on_the_network(without_models, model_server):
    with pytest.raises(SynvecError, match=r"parser\.language=xx"):
        replace(without_models, language="xx").load()


@pytest.mark.parametrize("silent", [False, True], ids=["refused", "silent"])
def test_offline_the_remedies_come_before_any_work(
    without_models, download_from, tmp_path, monkeypatch, silent
):
    monkeypatch.setattr(module, "_PATIENCE_SECONDS", 0.1)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if silent:
            port.listen()
        download_from(port.getsockname()[1])
        with pytest.raises(SynvecError, match=r"(?s)model_dir=DIR.*parser=spacy.*corpus=conllu"):
            without_models.parse(Listed(SENTENCES), tmp_path / "parsed", threads=1)
    assert not (tmp_path / "parsed").exists()


def test_downloads_can_be_forbidden(without_models):
    with pytest.raises(SynvecError, match=r"parser\.download is false"):
        replace(without_models, download=False).load()


@pytest.mark.parametrize("setting", [{"language": "xx"}, {"package": "other"}])
def test_an_unknown_language_or_package_is_named(stanza_parser, setting):
    with pytest.raises(SynvecError, match=r"cannot load a parser for parser\.language"):
        replace(stanza_parser, **setting).load()


def test_a_damaged_model_is_named(stanza_parser, tmp_path):
    folder = Path(shutil.copytree(stanza_parser.model_dir, tmp_path / "models"))
    (folder / "en/pos/tiny.pt").write_bytes(b"")
    with pytest.raises(SynvecError, match="damaged"):
        replace(stanza_parser, model_dir=str(folder)).load()
