import gzip
import os
import resource
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from synvec.corpus import base
from synvec.disk import store
from synvec.errors import SynvecError
from tests.corpus.making import corpus, decoded, prepare, tokenized, written


@pytest.fixture
def readings(monkeypatch):
    """Grows by one whenever a corpus is read through."""
    calls, real = [], base.transcribe
    monkeypatch.setattr(base, "transcribe", lambda *given: calls.append(1) or real(*given))
    return calls


def stored(folder):
    return {path: path.read_bytes() for path in (folder / "prepared").glob("*/*")}


def test_the_key_follows_content_and_not_path_or_threads(tmp_path, readings):
    first = prepare(tokenized(written(tmp_path, "a b")), tmp_path)
    moved = prepare(tokenized(written(tmp_path, "a b", "other.txt")), tmp_path, threads=2)
    assert (moved.key, len(readings)) == (first.key, 1)
    assert decoded(prepare(tokenized(written(tmp_path, "a c")), tmp_path)) == [["a", "c"]]


@pytest.mark.parametrize(
    "change",
    [{"min_count": 2}, {"max_words": 1}, {"lowercase": False}, {"digits": 7}, {"eos": True}],
)
def test_a_new_word_rule_encodes_again_without_reading_again(tmp_path, readings, change):
    path = written(tmp_path, "a A 1")
    before, after = (prepare(tokenized(path, **rule), tmp_path) for rule in ({}, change))
    assert decoded(before) != decoded(after)
    assert len(readings) == 1


def test_every_reader_setting_changes_the_source_key(tmp_path):
    path = written(tmp_path, "a")
    changes = [
        {},
        {"tokenizer": "wrapped"},
        {"language": "de"},
        {"encoding": "cp1252"},
        {"max_sentences": 1},
        {"skip_malformed": True},
        {"field": "body"},
    ]
    sources = [corpus("jsonl", path, **change) for change in changes]
    sources += [corpus(kind, path) for kind in ("text", "conllu", "wikipedia")]
    assert len({source.source_key(store.Store(tmp_path)) for source in sources}) == len(sources)


def test_transcripts_may_be_deleted(tmp_path, readings):
    source = tokenized(written(tmp_path, "a b"))
    prepare(source, tmp_path)
    shutil.rmtree(next((tmp_path / "prepared").glob("transcript-*")))
    assert decoded(prepare(source, tmp_path)) == [["a", "b"]]
    assert len(readings) == 1


def test_jobs_that_start_together_read_once(tmp_path, readings):
    path, start = written(tmp_path, "a b c\n" * 100_000), Barrier(3)

    def job(min_count):
        start.wait()
        return prepare(tokenized(path, min_count=min_count), tmp_path).key

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(job, [1, 1, 2]))) == 2
    assert len(readings) == 1


@pytest.mark.parametrize("threads", [1, 2])
def test_a_cut_off_archive_leaves_earlier_work_and_nothing_else(tmp_path, threads):
    prepare(tokenized(written(tmp_path, "a b")), tmp_path)
    before, archive = stored(tmp_path), gzip.compress(b"many words\n" * 200_000)
    with pytest.raises(SynvecError, match=r"corpus.txt is cut off"):
        prepare(tokenized(written(tmp_path, archive[:-100])), tmp_path, threads=threads)
    assert stored(tmp_path) == before


def test_a_disk_that_fills_up_leaves_earlier_work_and_nothing_else(tmp_path):
    prepare(tokenized(written(tmp_path, "a b")), tmp_path)
    before, source = stored(tmp_path), tokenized(written(tmp_path, "a b c d\n" * 300_000))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
    try:
        with pytest.raises(SynvecError, match=r"Cannot write .*another disk"):
            prepare(source, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert stored(tmp_path) == before
    assert prepare(source, tmp_path).n_tokens == 1_200_000


def test_a_store_that_cannot_be_made_is_named(tmp_path):
    path = written(tmp_path, "a b")
    with pytest.raises(SynvecError, match=r"Cannot write .*choose another path"):
        prepare(tokenized(path), path)


@pytest.mark.parametrize("kind", ["text", "conllu", "jsonl"])
@pytest.mark.parametrize("content", ["", " \n\r\n", "\ufeff"])
def test_an_empty_corpus_is_named(tmp_path, kind, content):
    with pytest.raises(SynvecError, match=r"empty: there are no words in .*corpus.txt"):
        prepare(corpus(kind, written(tmp_path, content)), tmp_path)


def test_max_sentences_stops_the_reading(tmp_path, tiny_chunks):
    path = written(tmp_path, b"a b\n" * 50 + b"\xff")
    assert decoded(prepare(tokenized(path, max_sentences=11), tmp_path)) == [["a", "b"]] * 11
    assert len(list(tokenized(path, max_sentences=11).sentences())) == 11


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("min_count", -1),
        ("min_count", "many"),
        ("max_words", 0),
        ("max_sentences", 0),
        ("lowercase", "yes"),
        ("digits", 77),
        ("unk", 1),
        ("eos", None),
        ("skip_malformed", "maybe"),
        ("encoding", "klingon"),
        ("tokenizer", "bert"),
        ("language", None),
        ("field", 3),
        ("path", None),
    ],
)
def test_a_bad_setting_is_named(key, value):
    with pytest.raises(SynvecError, match=rf"corpus\.{key}"):
        corpus("jsonl", **{"path": "some.jsonl", key: value})


@pytest.mark.parametrize(("limit", "sentences"), [(2, 1), (4, 1), (5, 2), (99, 3)])
def test_max_tokens_takes_whole_sentences_from_the_start(tmp_path, limit, sentences):
    text = tokenized(written(tmp_path, "a b\nc d e\nf"), max_tokens=limit)
    assert decoded(prepare(text, tmp_path)) == [["a", "b"], ["c", "d", "e"], ["f"]][:sentences]


def test_an_interrupted_reading_leaves_nothing_and_starts_again(tmp_path, monkeypatch):
    def interrupted(batches, folder, real=base.transcribe):
        real(batches, folder)
        raise KeyboardInterrupt

    source = corpus("text", written(tmp_path, "Owls hunt."))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(base, "transcribe", interrupted)
        prepare(source, tmp_path)
    assert {path.suffix for path in (tmp_path / "prepared").iterdir()} <= {".lock"}
    assert decoded(prepare(source, tmp_path)) == [["owls", "hunt", "."]]


def test_text_that_changes_while_it_is_read_is_never_kept(tmp_path, monkeypatch):
    def transcribe_an_edit(batches, folder, real=base.transcribe):
        written(tmp_path, "an edit")
        try:
            return real(batches, folder)
        finally:
            written(tmp_path, "the original")

    os.utime(path := written(tmp_path, "the original"), (0, 0))
    with monkeypatch.context() as patch, pytest.raises(SynvecError, match="changed while"):
        patch.setattr(base, "transcribe", transcribe_an_edit)
        prepare(tokenized(path), tmp_path)
    assert decoded(prepare(tokenized(path), tmp_path)) == [["the", "original"]]


def test_jobs_hash_a_corpus_once_until_it_changes(tmp_path, monkeypatch):
    hashed, real = [], store.digest_files
    monkeypatch.setattr(store, "digest_files", lambda paths: hashed.append(1) or real(paths))
    monkeypatch.setattr(store, "SETTLED_SECONDS", -1)
    os.utime(path := written(tmp_path, "a b"), (0, 0))
    for min_count in (0, 1):
        prepare(tokenized(path, min_count=min_count), tmp_path)
    assert len(hashed) == 1
    assert decoded(prepare(tokenized(written(tmp_path, "a c")), tmp_path)) == [["a", "c"]]
