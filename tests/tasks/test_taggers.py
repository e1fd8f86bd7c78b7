import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from synvec.errors import SynvecError
from synvec.tasks.datasets.treebanks import Sentence
from synvec.tasks.tagging.base import windows_of
from tests.corpus.making import write_conllu
from tests.tasks.making import make_task, random_vectors, write

CHUNKS = {"det": "B-NP", "root": "B-VP", "advmod": "B-ADVP", "case": "B-PP", "punct": "O"}


def toy_row(word, tag, relation):
    """Return a word with its chunk tag and its entity tag."""
    if tag == "PROPN":
        place = "I" if relation == "flat" else "B"
        return f"{word} {place}-NP {place}-NAME\n"
    return f"{word} {CHUNKS.get(relation, 'I-NP')} O\n"


def toy_columns(toy, path):
    rows = ("".join(map(toy_row, s.words, s.tags, s.relations)) for s in toy)
    return write(path / "toy.txt", "\n".join(rows))


@given(st.lists(st.integers(1, 5), min_size=1, max_size=5), st.integers(0, 3))
def test_windows_stop_at_the_edges_of_sentences(lengths, window):
    sentences = np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1])
    expected = [
        [s[j] if 0 <= j < len(s) else -2 for j in range(i - window, i + window + 1)]
        for s in sentences
        for i in range(len(s))
    ]
    found = windows_of(np.arange(sum(lengths)), [Sentence(s, s) for s in sentences], window)
    assert found.tolist() == expected


def test_the_linear_tagger_is_plain_logistic_regression(toy_treebank, learnt):
    vectors = random_vectors(learnt.words[::2])
    task = make_task("tagging", path=toy_treebank, tol=1e-6, max_iter=2000)
    result = task.run(vectors)

    def vector(words, at):
        if not 0 <= at < len(words):
            return np.zeros(vectors.dim)
        unit = vectors.unit_matrix
        return unit[vectors.id(words[at])] if words[at] in vectors else unit.mean(axis=0)

    def examples(split):
        places = [(s, i) for s in task.splits[split] for i in range(len(s.words))]
        features = [np.hstack([vector(s.words, i + d) for d in range(-2, 3)]) for s, i in places]
        return features, [s.tags[i] for s, i in places]

    plain = LogisticRegression(C=task.c, tol=1e-8, max_iter=2000).fit(*examples("train"))
    assert result.score == pytest.approx(plain.score(*examples("test")), abs=0.003)
    assert 0 < result.covered < result.total


@pytest.mark.parametrize("column", [2, 3], ids=["chunks", "entities"])
def test_learnt_vectors_beat_random_ones_on_spans(toy, tmp_path, learnt, unlearnt, column):
    task = make_task("tagging", path=toy_columns(toy, tmp_path), column=column)
    good, bad = task.run(learnt), task.run(unlearnt)
    assert (good.metric, good.protocol["scoring"]) == ("f1", "conlleval")
    assert good.interval[0] > bad.interval[1]


@pytest.mark.parametrize("name", ["pos", "mlp_pos"])
def test_learnt_vectors_beat_random_ones_on_tags(toy_treebank, learnt, unlearnt, name):
    task = make_task(name, path=toy_treebank)
    good, bad = task.run(learnt), task.run(unlearnt)
    assert good.metric == "accuracy"
    assert good.score > 0.9
    assert good.interval[0] > bad.interval[1]


def test_a_classifier_that_did_not_converge_says_so(toy_treebank, learnt):
    results = (make_task("pos", path=toy_treebank, max_iter=n).run(learnt) for n in (2, 300))
    assert ["task.pos.max_iter" in " ".join(result.notes) for result in results] == [True, False]


def test_the_mlp_keeps_its_best_dev_epoch(toy, tmp_path, learnt):
    """The dev tags are all wrong, so the dev score falls as the tagger learns."""
    write_conllu(toy[:100], tmp_path / "train.conllu")
    write_conllu(toy[100:150], tmp_path / "test.conllu")
    write_conllu(
        [s._replace(tags=s.tags[1:] + s.tags[:1]) for s in toy[:50]], tmp_path / "dev.conllu"
    )
    result = make_task("mlp_pos", path=tmp_path, epochs=8).run(learnt)
    assert result.metrics["best_epoch"] < 8
    stopped = make_task("mlp_pos", path=tmp_path, epochs=result.metrics["best_epoch"]).run(learnt)
    assert result.items == stopped.items


def test_the_test_set_has_no_say_in_training(toy, tmp_path, learnt):
    write_conllu(toy[:100], tmp_path / "train.conllu")
    weights = []
    for test in (toy[100:120], toy[120:150]):
        write_conllu(test, tmp_path / "test.conllu")
        task = make_task("mlp_pos", path=tmp_path, epochs=3)
        assert "last tenth of the training sentences" in task.run(learnt).notes[0]
        weights.append(task.network[0].weight)
    assert weights[0].equal(weights[1])


def test_a_stray_tag_among_span_tags_is_named(tmp_path):
    path = write(tmp_path / "ner.txt", "a B-X\nb I-X\nc O\n\n" * 12 + "d 0\n")
    with pytest.raises(SynvecError, match=r"the tag '0'.*scoring=accuracy"):
        make_task("tagging", path=path).prepare()
