import errno
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import pytest

from synvec.corpus.parsers.shards import ShardFolder, finished_shards
from synvec.corpus.parsers.stanza_parser import StanzaParser, StanzaPipeline
from synvec.disk.store import Store
from synvec.errors import SynvecError
from tests.corpus.parsers.samples import (
    SENTENCES,
    Listed,
    attachment_score,
    is_tree,
    read_trees,
    read_words,
)
from tests.corpus.parsers.tiny_models import as_prose

pytestmark = pytest.mark.slow
CORPUS = Listed(SENTENCES)


def shard_bytes(folder):
    return [path.read_bytes() for path in finished_shards(folder)]


def test_sentences_come_back_in_order_with_good_trees(parser, tmp_path):
    replace(parser, batch_words=60).parse(CORPUS, tmp_path, threads=1)
    trees = read_trees(tmp_path)
    assert len(finished_shards(tmp_path)) == 3
    assert read_words(tmp_path) == SENTENCES
    assert all(map(is_tree, trees))
    assert attachment_score(trees) > 0.8


def test_odd_tokens_keep_their_rows(parser, tmp_path):
    sentences = [["#", "_", "@a", "中文", "1-2", "a|b=c", "new york", "a\tb"], ["."], ["x" * 9000]]
    parser.parse(Listed(sentences), tmp_path, threads=1)
    assert read_words(tmp_path) == [[w.replace("\t", " ") for w in s] for s in sentences]
    assert all(
        is_tree(tree) and {len(row) for row in tree} == {10} for tree in read_trees(tmp_path)
    )


def test_the_parser_can_split_raw_text_itself(parser, tmp_path):
    paragraphs = [" ".join(map(as_prose, SENTENCES[start : start + 4])) for start in (0, 4, 8)]
    replace(parser, tokenize=True).parse(Listed(paragraphs), tmp_path, threads=1)
    found = read_words(tmp_path)
    assert "".join(chain(*found)) == "".join(chain(*SENTENCES[:12]))
    assert sum(sentence in SENTENCES for sentence in found) >= 9


def test_one_long_sentence_is_set_aside_and_counted(stanza_parser, tmp_path, caplog):
    long, short = ["word"] * 1200, SENTENCES[:49]
    stanza_parser.parse(Listed([*short[:9], long, *short[9:]]), tmp_path, threads=1)
    assert read_words(tmp_path) == short
    assert ShardFolder(tmp_path).total_counts().set_aside == 1
    assert (tmp_path / "details/000000.set-aside.txt").read_text().split() == long
    assert "parser.max_length=200: 1" in caplog.text


@pytest.mark.parametrize(
    ("sentences", "message"), [([], "no text"), ([["word"] * 201], "Nothing was parsed")]
)
def test_a_corpus_with_nothing_to_parse_is_an_error(stanza_parser, tmp_path, sentences, message):
    with pytest.raises(SynvecError, match=message):
        stanza_parser.parse(Listed(sentences), tmp_path, threads=1)


def test_after_an_interrupt_only_the_third_shard_is_parsed(
    stanza_parser, tmp_path, batches, monkeypatch
):
    record = StanzaPipeline.parse

    def interrupt_third(pipeline, sentences):
        if len(batches) == 2:
            raise KeyboardInterrupt
        return record(pipeline, sentences)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(StanzaPipeline, "parse", interrupt_third)
        stanza_parser.parse(CORPUS, tmp_path, threads=1)
    with pytest.raises(SynvecError, match="1 of 3 shards are missing"):
        finished_shards(tmp_path)

    monkeypatch.delattr(Listed, "sentences")  # nor is the corpus read again
    stanza_parser.parse(CORPUS, tmp_path, threads=1)
    assert len(batches) == 3
    assert sorted(chain(*batches)) == sorted(SENTENCES)
    assert read_words(tmp_path) == SENTENCES
    assert not list(tmp_path.rglob("*.json.gz"))


def test_a_deleted_shard_is_made_again_the_same(stanza_parser, tmp_path, batches):
    stanza_parser.parse(CORPUS, tmp_path, threads=1)
    before = shard_bytes(tmp_path)
    finished_shards(tmp_path)[1].unlink()
    stanza_parser.parse(CORPUS, tmp_path, threads=1)
    assert len(batches) == 4
    assert shard_bytes(tmp_path) == before


def test_parts_share_the_shards(stanza_parser, tmp_path, batches):
    stanza_parser.parse(CORPUS, tmp_path, threads=1, part=1, parts=2)
    assert ShardFolder(tmp_path).missing(3) == [0, 2]
    stanza_parser.parse(CORPUS, tmp_path, threads=1, part=0, parts=2)
    assert len(batches) == 3
    assert read_words(tmp_path) == SENTENCES


def test_two_jobs_at_once_parse_each_shard_once(stanza_parser, tmp_path, batches):
    def job(_):
        return read_words(stanza_parser.treebank(CORPUS, Store(tmp_path), threads=1))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(job, range(2))) == [SENTENCES, SENTENCES]
    assert len(batches) == 3


def test_worker_processes_write_the_same_shards(stanza_parser, tmp_path, batches):
    replace(stanza_parser, workers=2).parse(CORPUS, tmp_path / "two", threads=2)
    assert not batches
    stanza_parser.parse(CORPUS, tmp_path / "one", threads=1)
    assert shard_bytes(tmp_path / "two") == shard_bytes(tmp_path / "one")


def test_a_cached_parse_is_found_without_the_parser(stanza_parser, tmp_path, monkeypatch):
    store = Store(tmp_path)
    folder = stanza_parser.treebank(CORPUS, store, threads=1)
    assert folder.parent == tmp_path
    assert stanza_parser.treebank(Listed(SENTENCES[:2]), store, threads=1) != folder
    monkeypatch.setattr(StanzaParser, "load", lambda _: pytest.fail("loaded the parser"))
    other_machine = replace(stanza_parser, workers=8, batch_words=9, device="cuda")
    assert other_machine.treebank(CORPUS, store, threads=8) == folder


def test_a_folder_begun_otherwise_is_refused(stanza_parser, tmp_path):
    stanza_parser.parse(CORPUS, tmp_path, threads=1, part=0, parts=3)
    with pytest.raises(SynvecError, match="another corpus"):
        stanza_parser.parse(Listed(SENTENCES[1:]), tmp_path, threads=1)
    with pytest.raises(SynvecError, match=r"another parser\.max_length"):
        replace(stanza_parser, max_length=9).parse(CORPUS, tmp_path, threads=1)
    assert ShardFolder(tmp_path).missing(3) == [1, 2]


def test_a_full_disk_keeps_the_finished_shards(stanza_parser, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    stanza_parser.parse(CORPUS, tmp_path, threads=1, part=0, parts=3)
    with monkeypatch.context() as patch, pytest.raises(SynvecError, match="No space left"):
        patch.setattr(os, "fsync", full_disk)
        stanza_parser.parse(CORPUS, tmp_path, threads=1)
    assert ShardFolder(tmp_path).missing(3) == [1, 2]
    stanza_parser.parse(CORPUS, tmp_path, threads=1)
    assert read_words(tmp_path) == SENTENCES


@pytest.mark.parametrize(
    "setting",
    [{"max_length": 0}, {"workers": "many"}, {"device": "gpu"}, {"tokenize": 1}, {"language": 7}],
)
def test_a_bad_setting_is_named(stanza_parser, setting):
    with pytest.raises(SynvecError, match=f"parser.{next(iter(setting))} must"):
        replace(stanza_parser, **setting)


def test_a_part_beyond_the_last_is_refused(stanza_parser, tmp_path):
    with pytest.raises(SynvecError, match="below parts=2"):
        stanza_parser.parse(CORPUS, tmp_path, threads=1, part=2, parts=2)


def test_a_missing_gpu_is_named(parser):
    with pytest.raises(SynvecError, match="no GPU"):
        replace(parser, device="cuda:99").load()
