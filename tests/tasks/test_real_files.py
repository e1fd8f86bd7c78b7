"""The real files, with the counts that their authors publish."""

import pytest

from synvec.tasks.datasets.catalogue import catalogue
from tests.tasks.making import make_task, random_vectors

OPEN = [name for name, dataset in catalogue().items() if dataset.files]
TASK_OF = {"ewt": "pos", "conll2000": "chunk"}
TOKENS = {
    "ewt": {"train": 204_577, "dev": 25_147, "test": 25_094},
    "conll2000": {"train": 211_727, "dev": 0, "test": 47_377},
    "wnut17": {"train": 62_730, "dev": 15_733, "test": 23_394},
}


@pytest.mark.parametrize("name", [name for name in OPEN if name != "imdb"])
def test_each_data_set_is_read_whole(real_data, name):
    task = make_task(TASK_OF.get(name, name), real_data)
    task.prepare()
    assert len(task.contents()) == catalogue()[name].size
    for split, tokens in TOKENS.get(name, {}).items():
        assert sum(len(sentence.words) for sentence in task.splits[split]) == tokens


@pytest.mark.parametrize("name", ["ws353", "simlex", "google"])
def test_gensims_copy_has_the_same_items(real_data, tmp_path, name):
    real, bundled = make_task(name, real_data), make_task(name, tmp_path)
    assert real.locate() != bundled.locate()
    assert real.fingerprint() == bundled.fingerprint()


def test_imdb_is_split_in_halves_and_a_subset_is_named(real_data):
    task = make_task("imdb", real_data)
    result = task.run(random_vectors(["zzzzq"]))
    assert 2 * result.total == len(task.texts)
    assert ("subset" in result.notes[0]) == (len(task.texts) < 50_000)


def test_bats_has_four_groups_and_its_odd_rows_are_kept(real_data):
    task = make_task("bats", real_data)
    task.prepare()
    assert (len(task.relations), len({relation.group for relation in task.relations})) == (40, 4)
    assert all(all(pair.answers) for relation in task.relations for pair in relation.pairs())


@pytest.mark.parametrize(
    ("name", "settings"), [("tagging", {}), ("parse", {"steps": 100, "batch_size": 200})]
)
def test_a_treebank_in_another_language(real_data, name, settings):
    task = make_task(name, path=real_data / "treebank" / "UD_Marathi-UFAL", **settings)
    task.prepare()
    result = task.run(random_vectors([w for s in task.splits["train"] for w in s.words], dim=32))
    assert result.total == 412
    assert result.score > 0.5
