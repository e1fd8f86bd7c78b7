import os

import pytest

from synvec.corpus import base
from synvec.corpus.readers import running_text, wikitext
from synvec.corpus.tokenize.prose import tokenize_prose
from synvec.disk import store
from synvec.errors import SynvecError
from tests.corpus.making import corpus, decoded, prepare, tokenized, written

LINES = [f"Owl no{number} can't sleep. It hunts!" for number in range(60)]
PAGES = "".join(f"<page><revision><text>{line}</text></revision></page>" for line in LINES)
CONTENTS = {"text": "\n".join(LINES), "wikipedia": f"<mediawiki>{PAGES}</mediawiki>"}


@pytest.fixture
def watch(monkeypatch, tiny_chunks):
    """Gives the list of passages that are tokenised from now on; the reading dies at `limit`."""

    def start(limit=None):
        def tokenize(text, language):
            if len(seen) == limit:
                raise KeyboardInterrupt
            seen.append(text)
            return tokenize_prose(text, language)

        seen = []
        for module in (running_text, wikitext):
            monkeypatch.setattr(module, "tokenize_prose", tokenize)
        return seen

    return start


def interrupted(source, folder, watch):
    watch(limit=25)
    with pytest.raises(KeyboardInterrupt):
        prepare(source, folder)
    (journal,) = folder.glob("prepared/.*.journal")
    return journal


@pytest.mark.parametrize("kind", CONTENTS)
@pytest.mark.parametrize(
    ("spoil", "n_kept"),
    [(bytes, 25), (lambda b: b[:-3], 24), (lambda b: b + bytes(40), 25), (lambda b: b[1:], 0)],
)
def test_an_interrupted_reading_goes_on(tmp_path, watch, kind, spoil, n_kept):
    source, passages = corpus(kind, written(tmp_path, CONTENTS[kind])), watch()
    whole = decoded(prepare(source, tmp_path / "whole"))
    journal = interrupted(source, tmp_path, watch)
    journal.write_bytes(spoil(journal.read_bytes()))
    resumed = watch()
    assert decoded(prepare(source, tmp_path)) == whole
    assert resumed == passages[n_kept:]
    assert not journal.exists()


def test_a_file_that_was_written_meanwhile_is_read_from_its_start(tmp_path, watch):
    source = corpus("text", path := written(tmp_path, CONTENTS["text"]))
    journal = interrupted(source, tmp_path, watch)
    os.utime(path, (0, 0))
    resumed = watch()
    prepare(source, tmp_path)
    assert "no0 " in resumed[0] and not journal.exists()


def test_text_that_changes_while_it_is_read_is_never_kept(tmp_path, monkeypatch):
    def transcribe_an_edit(batches, folder, real=base.transcribe):
        written(tmp_path, "an edit")
        facts = real(batches, folder)
        written(tmp_path, "the original")
        return facts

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
