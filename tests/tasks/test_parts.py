"""The dev and test parts of similarity, analogy and classification sets."""

import pytest

from synvec.errors import SynvecError
from synvec.tasks.datasets.hash_split import in_split
from tests.tasks.making import make_task, random_vectors, write
from tests.tasks.test_analogy import related

SPLITS = ("all", "dev", "test")


def test_the_parts_never_move():
    """Stored dev and test scores would stop being comparable."""
    assert in_split("dev", "abcdef").tolist() == [False, False, True, True, False, True]


def test_similarity_has_two_halves_whatever_the_order_of_rows_and_words(tmp_path):
    rows = [f"a{i} b{i} {i}" for i in range(20)] + [f"b{i} a{i} {20 + i}" for i in range(20)]
    paths = write(tmp_path / "1", "\n".join(rows)), write(tmp_path / "2", "\n".join(rows[::-1]))
    vectors = random_vectors(" ".join(rows).split())
    (dev, again), (test, _) = (
        [set(make_task("similarity", path=p, split=s).run(vectors).items["gold"]) for p in paths]
        for s in ("dev", "test")
    )
    assert (dev, len(dev), len(test), dev | test) == (again, 20, 20, set(range(40)))
    assert dev == {(rating + 20) % 40 for rating in dev}


@pytest.mark.parametrize("name", ["analogy", "bats"])
def test_an_analogys_parts_share_out_its_outcomes(name, tmp_path):
    pairs = [(f"a{i}", f"b{i}") for i in range(20)]
    path = write(tmp_path / "pairs", "\n".join(map(" ".join, pairs)))
    tasks = [make_task(name, split=part, path=path) for part in SPLITS]
    whole, dev, test = (task.run(related(pairs, noise=2)) for task in tasks)
    assert dev.total == test.total == whole.total / 2 == len(dev.items["hits"])
    assert sum(dev.items["hits"]) + sum(test.items["hits"]) == sum(whole.items["hits"]) > 0
    assert tasks[1].asked_words.isdisjoint(tasks[2].asked_words)


def table(path, first, size=20):
    return write(path, "".join(f"{'ab'[i % 2]}\tw{i} up\n" for i in range(first, first + size)))


def trained_and_scored(path, split, seed=1):
    task = make_task("classification", path=path, split=split, seed=seed)
    assert task.run(random_vectors(["up"])).total == task.tested.sum()
    numbers = [int(text.split()[0][1:]) for text in task.texts]
    return [{n for n, t in zip(numbers, task.tested, strict=True) if t == k} for k in (False, True)]


def test_texts_without_a_split_are_halved_by_class_under_any_seed(tmp_path):
    path = table(tmp_path / "t.tsv", 0)
    (_, dev), (_, test) = (trained_and_scored(path, split) for split in ("dev", "test"))
    assert (dev | test, len(dev), sum(n % 2 for n in dev)) == (set(range(20)), 10, 5)
    assert trained_and_scored(path, "dev", seed=2) == [set(), dev]


def test_dev_comes_from_the_training_texts_unless_there_is_a_dev_split(tmp_path):
    table(tmp_path / "train.tsv", 0)
    table(tmp_path / "test.tsv", 20)
    train, test, own_dev = (set(range(first, first + 20)) for first in (0, 20, 40))
    rest, dev = trained_and_scored(tmp_path, "dev")
    assert (rest | dev, len(rest), len(dev)) == (train, 16, 4)
    before = make_task("classification", path=tmp_path).fingerprint()
    table(tmp_path / "dev.tsv", 40)
    found = [trained_and_scored(tmp_path, split) for split in SPLITS]
    assert found == [[train, test], [train, own_dev], [train, test]]
    assert make_task("classification", path=tmp_path).fingerprint() == before


def test_too_few_texts_for_a_part_name_the_key(tmp_path):
    with pytest.raises(SynvecError, match=r"two or more texts.*task.classification.split=dev"):
        trained_and_scored(table(tmp_path / "t.tsv", 0, size=4), "dev")
