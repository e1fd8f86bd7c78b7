"""Downloads, against a server on this machine."""

import gzip
import hashlib
import logging
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from synvec import api
from synvec.errors import SynvecError
from synvec.tasks.datasets.catalogue import DataFile, Dataset, catalogue, stored_copy
from synvec.tasks.datasets.download import obtain
from tests.tasks.making import make_task, write

PAIRS = "a b 1\na c 2\n"
SHA256 = hashlib.sha256(PAIRS.encode()).hexdigest()


class Handler(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.requests.append(self.path)

    def log_error(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Every data set of the catalogue points here, so no test can reach another host."""
    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served"))
    server.folder, server.requests = tmp_path / "served", []
    server.url = f"http://127.0.0.1:{server.server_port}/"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, dataset in catalogue().items():
        files = tuple(replace(file, sha256=None) for file in dataset.files)
        local = replace(dataset, url=dataset.url and server.url, files=files)
        monkeypatch.setitem(catalogue(), name, local)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def sample(server, remote="R 1 [a+b].txt", **changes):
    files = (DataFile("pairs.txt", remote, SHA256),)
    return Dataset(
        **{"title": "Sample", "licence": "CC0", "citation": "Someone 2020", "folder": "sample"},
        **{"files": files, "url": server.url} | changes,
    )


def test_a_file_is_fetched_once_with_its_licence_shown(server, tmp_path, caplog):
    caplog.set_level(logging.INFO, "synvec")
    write(server.folder / "R 1 [a+b].txt", PAIRS)
    for _ in range(2):
        assert obtain(sample(server), tmp_path / "data").read_text() == PAIRS
    assert len(server.requests) == 1
    assert "Licence: CC0. Please cite Someone 2020" in caplog.text


def test_a_member_of_an_archive_is_taken_out_and_checked(server, tmp_path):
    server.folder.mkdir()
    with zipfile.ZipFile(server.folder / "all.zip", "w") as archive:
        archive.writestr("inner/p.txt", PAIRS)
    dataset = sample(server, "inner/p.txt", url=server.url + "all.zip", zipped=True)
    assert obtain(dataset, tmp_path / "data").read_text() == PAIRS


@pytest.mark.parametrize("member", [None, "other.txt", "inner/p.txt"])
def test_an_archive_without_the_right_member_leaves_no_file(server, tmp_path, member):
    path = write(server.folder / "all.zip", "<html>")
    if member:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(member, PAIRS[:-3])
    with pytest.raises(SynvecError, match="wrong checksum or contents"):
        obtain(sample(server, "inner/p.txt", url=server.url + "all.zip", zipped=True), tmp_path)
    assert not list((tmp_path / "sample").iterdir())


@pytest.mark.parametrize(
    ("served", "cause"),
    [(None, "answered 404"), (PAIRS[:-3], "wrong checksum"), ("<html>Log in", "wrong checksum")],
)
def test_a_bad_answer_leaves_no_file(server, tmp_path, served, cause):
    if served is not None:
        write(server.folder / "p.txt", served)
    with pytest.raises(SynvecError, match=f"{cause}.*Put pairs.txt in .*data/sample"):
        obtain(sample(server, "p.txt"), tmp_path / "data")
    assert not list((tmp_path / "data" / "sample").iterdir())


def test_a_dropped_connection_says_what_to_put_where(server, tmp_path):
    server.verify_request = lambda *_: False
    with pytest.raises(SynvecError, match=r"no connection.*Put EN-MC-30.txt in .*similarity/mc30"):
        make_task("mc", tmp_path).prepare()


def test_a_task_fetches_only_what_is_missing(server, tmp_path):
    write(tmp_path / "analogy/msr/word_relationship.questions", "p q r\n")
    write(server.folder / "word_relationship.answers", "KIND s\n")
    make_task("msr", tmp_path).prepare()
    assert server.requests == ["/word_relationship.answers"]


@pytest.mark.parametrize("name", ["ws353", "simlex", "google"])
def test_gensims_copies_need_no_network(server, tmp_path, name):
    task = make_task(name, tmp_path / "empty")
    task.prepare()
    assert (len(task.contents()), server.requests) == (catalogue()[name].size, [])


def test_the_command_goes_on_after_a_failure(server, tmp_path):
    write(server.folder / "EN-RG-65.txt", PAIRS)
    with pytest.raises(SynvecError, match=r"(?s)2 of 4 data sets.*MC-30.*LDC"):
        api.run("download", "task=[mc,rg,ws353,parse_ptb]", f"data_dir={tmp_path}")
    assert (tmp_path / "similarity/rg65/EN-RG-65.txt").read_text() == PAIRS


def test_ewt_is_fetched_as_a_parsed_corpus(server, tmp_path, capsys):
    rows = "1\tDogs\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tbark\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    for split in ("train", "dev", "test"):
        write(server.folder / f"en_ewt-ud-{split}.conllu", rows.replace("Dogs", split))
    folders = f"data_dir={tmp_path}", f"output_dir={tmp_path / 'out'}"
    api.run("contexts", "corpus=ewt", "corpus.min_count=1", "context=deps", *folders)
    assert sorted(capsys.readouterr().out.splitlines()) == ["bark\ttrain", "train\tbark"]


def test_pinned_checksums_are_those_of_the_real_files(real_data):
    pinned = [(d.folder, file) for d in catalogue().values() for file in d.files if file.sha256]
    assert len(pinned) > 60
    for folder, file in pinned:
        path = stored_copy(real_data / folder / file.name)
        if path is None:  # a substitute may stand in for these two archives
            assert folder in ("classification/rt2k", "classification/imdb")
            continue
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if file.name == "Mtruk.csv":  # the address serves it with tabs
            content = content.replace(b",", b"\t")
        assert hashlib.sha256(content).hexdigest() == file.sha256, path


def test_a_terminal_shows_a_progress_bar(server, tmp_path, capsys, monkeypatch):
    write(server.folder / "p.txt", PAIRS)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    obtain(sample(server, "p.txt"), tmp_path / "data")
    assert "100%" in capsys.readouterr().err
