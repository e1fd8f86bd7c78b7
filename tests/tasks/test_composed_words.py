"""With subwords, a task gets a vector for any word."""

from dataclasses import replace

import numpy as np
import pytest

from synvec.normalize import Normalization
from synvec.tasks.base import restricted
from synvec.vectors.subwords import NGrams, Subwords
from tests.tasks.making import PROTOCOLS, make_task, random_vectors, vectors_of, write


def with_subwords(vectors, buckets=500):
    matrix = np.random.default_rng(1).standard_normal((buckets, vectors.dim), np.float32)
    return replace(vectors, subwords=Subwords(NGrams(3, 5, buckets), np.arange(buckets), matrix))


@pytest.fixture(scope="module")
def some(learnt):
    return restricted(learnt, [word for i, word in enumerate(learnt.words) if i % 3])


@pytest.mark.parametrize("name", PROTOCOLS)
def test_composed_items_are_counted_apart(name, settings, some):
    task = make_task(name, **settings[name])
    composing, plain = task.run(with_subwords(some)), task.run(some)
    assert (plain.composed, composing.covered - composing.composed) == (0, plain.covered)
    assert composing.to_json()["composed"] or composing.metrics["composed_token_share"]
    assert (composing.covered == composing.total) == (name not in ("analogy", "bats"))
    assert composing.protocol_digest == plain.protocol_digest
    assert task.run(with_subwords(some), some.words) == task.run(some, some.words)


@pytest.mark.parametrize("name", ["similarity", "classification", "tagging"])
def test_the_outcomes_are_those_of_a_table_with_every_word(name, settings, some):
    task, vectors = make_task(name, **settings[name]), with_subwords(some)
    result = task.run(vectors)
    words = task.needed_words() or vectors.tokenize("\n".join(task.texts))
    table = vectors_of({word.lower(): vectors[word] for word in words})
    assert result.items == task.run(table).items


def test_a_tagger_reports_its_accuracy_on_composed_words(settings, some):
    result = make_task("tagging", **settings["tagging"]).run(with_subwords(some))
    parts = {"known": result.covered - result.composed, "composed": result.composed}
    hits = sum(result.metrics[f"{kind}_accuracy"] * size for kind, size in parts.items())
    assert hits == pytest.approx(sum(result.items["hits"]))


def test_a_trained_word_in_lower_case_comes_before_a_composed_one(tmp_path):
    cased = with_subwords(random_vectors(["cat", "dog"], normalization=Normalization()))
    task = make_task("similarity", path=write(tmp_path / "p", "Cat dog 1\ncat dog 2\nox cat 3"))
    result = task.run(cased)
    assert (result.composed, len(set(result.items["predicted"]))) == (1, 2)


@pytest.mark.parametrize("method", ["3cosadd", "3cosmul", "lrcos"])
def test_an_analogy_asks_with_composed_words_and_answers_with_trained_ones(tmp_path, method):
    source = with_subwords(random_vectors(["zzz"], dim=40))
    stems = {word: source[word] / np.linalg.norm(source[word]) for word in ("cat", "cow", "yak")}
    offset = np.eye(40)[0]
    rows = {f"{word}s": stem + offset for word, stem in stems.items()}
    vectors = with_subwords(vectors_of(rows | {"cat": stems["cat"], "yak": stems["yak"]}))
    path = write(tmp_path / "q", "cat cats\nyak yaks\ncow cows\nox oxen\n")  # oxen is no candidate
    result = make_task("analogy", path=path, method=method).run(vectors)
    if method == "lrcos":
        assert (result.items["hits"], result.covered, result.composed) == ([1, 1, 1, 0], 3, 1)
    else:
        assert (result.covered, result.composed, result.total) == (9, 7, 12)
        assert result.items["hits"][:2] == [1, 1]  # yak and cow, with cat as the example
