import tracemalloc
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.corpus.parsers.shards import Plan, ShardFolder, finished_shards
from synvec.errors import SynvecError

PLAN = Plan({"corpus": "one"}, model_digest="model", shards=None)


@given(st.lists(st.lists(st.text(), min_size=1), min_size=1), st.integers(1, 20))
def test_the_shards_together_are_the_corpus(tmp_path_factory, sentences, shard_words):
    folder = ShardFolder(tmp_path_factory.mktemp("parse"))
    count = folder.prepare(PLAN, sentences, shard_words)
    shards = [folder.read_waiting_text(index) for index in range(count)]
    assert list(chain(*shards)) == sentences
    assert all(sum(map(len, shard[:-1])) < shard_words for shard in shards)


def test_memory_does_not_grow_with_the_corpus(tmp_path):
    def peak(shards):
        sentences = ([f"word{n}-{place}" for place in range(20)] for n in range(100 * shards))
        tracemalloc.start()
        assert ShardFolder(tmp_path / str(shards)).prepare(PLAN, sentences, 2000) == shards
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(30) < 1.5 * peak(3)


def test_a_mended_corpus_starts_afresh_if_the_broken_one_was_never_parsed(tmp_path):
    def broken():
        yield from [["old"], ["old"]]
        raise SynvecError("cut off")

    folder = ShardFolder(tmp_path)
    with pytest.raises(SynvecError, match="cut off"):
        folder.prepare(PLAN, broken(), 1)
    with pytest.raises(SynvecError, match="all shards are missing"):
        finished_shards(tmp_path)
    assert folder.prepare(Plan({"corpus": "mended"}, "model", None), [["new"]], 1) == 1
    assert folder.read_waiting_text(0) == [["new"]]


def test_a_changed_model_cannot_join_a_parse(tmp_path):
    ShardFolder(tmp_path).prepare(PLAN, [["word"]], 1)
    with pytest.raises(SynvecError, match="other model files"):
        ShardFolder(tmp_path).prepare(Plan(PLAN.settings, "retrained", None), [["word"]], 1)


def test_a_folder_of_other_files_and_a_file_are_refused(tmp_path):
    (tmp_path / "mine.conllu").touch()
    with pytest.raises(SynvecError, match="holds other files"):
        ShardFolder(tmp_path).check_not_foreign()
    with pytest.raises(SynvecError, match="Cannot write"):
        ShardFolder(tmp_path / "mine.conllu").check_not_foreign()


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "damaged"), ('{"format_version": 1}', "damaged"), ('{"format_version": 9}', "Upgrade")],
)
def test_a_plan_that_cannot_be_read_is_named(tmp_path, content, message):
    (tmp_path / "parse.json").write_text(content)
    with pytest.raises(SynvecError, match=message):
        finished_shards(tmp_path)
