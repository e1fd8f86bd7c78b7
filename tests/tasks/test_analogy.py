import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from synvec.normalize import Normalization
from synvec.tasks.analogy.lrcos import answer_by_lrcos
from synvec.tasks.analogy.offsets import answer_by_offset
from tests.tasks.making import make_task, random_vectors, vectors_of, write

METHODS = ["3cosadd", "3cosmul", "lrcos"]


def related(pairs, noise=0.0, dim=24, **keywords):
    """Vectors in which each pair's second word is its first plus one common offset."""
    rng = np.random.default_rng(0)
    offset, rows = rng.standard_normal(dim), {}
    for word, answer in pairs:
        stem = rows.setdefault(word, rng.standard_normal(dim) - offset / 2)
        rows.setdefault(answer, stem + offset + noise * rng.standard_normal(dim))
    return vectors_of(rows, **keywords)


def plain_answer(unit, question, multiply):
    a, b, c = (unit @ unit[row] for row in question)
    scores = (b + 1) * (c + 1) / 4 / ((a + 1) / 2 + 0.001) if multiply else b - a + c
    scores[question] = -np.inf
    return scores


@given(st.integers(4, 2500), st.booleans(), st.integers(0, 99))
def test_the_blocked_search_equals_the_formula(size, multiply, seed):
    unit = random_vectors(map(str, range(size)), 8, seed).unit_matrix
    questions = np.random.default_rng(seed).integers(size, size=(20, 3))
    for question, answer in zip(
        questions, answer_by_offset(unit, questions, multiply), strict=True
    ):
        scores = plain_answer(unit.astype(np.float64), question, multiply)
        assert scores[answer] == pytest.approx(scores.max(), rel=1e-4, abs=1e-6)


def test_lrcos_equals_a_plain_leave_one_out_loop():
    unit = random_vectors(map(str, range(300))).unit_matrix
    pairs = np.arange(140).reshape(70, 2)
    noise = np.random.default_rng(5).integers(300, size=(70, 69))
    expected = []
    for out, (word, _) in enumerate(pairs):
        rest = [pair for index, pair in enumerate(pairs) if index != out]
        negatives = [source for source, _ in rest] * 4 + list(noise[out])
        model = LogisticRegression(solver="liblinear", class_weight="balanced")
        model.fit(unit[[answer for _, answer in rest] + negatives], [1] * 69 + [0] * len(negatives))
        scores = model.predict_proba(unit)[:, 1] * (unit @ unit[word])
        expected.append(max(set(range(300)) - {word}, key=scores.__getitem__))
    assert answer_by_lrcos(unit, pairs, seed=5)[0].tolist() == expected


def test_google_agrees_with_gensim_in_every_section():
    from gensim.models import KeyedVectors

    task = make_task("google", max_words=800, unknown="skip")
    task.prepare()
    pairs = [(p.word.lower(), p.answers[0].lower()) for r in task.relations for p in r.pairs()]
    vectors = related(pairs, noise=1.2)
    keyed = KeyedVectors(vectors.dim)
    keyed.add_vectors(vectors.words, vectors.matrix)
    accuracy, sections = keyed.evaluate_word_analogies(task.locate(), restrict_vocab=800)
    result = task.run(vectors)
    assert 0.05 < accuracy < 0.95
    assert result.score == pytest.approx(accuracy, abs=2e-4)  # float32 may break a tie otherwise
    for section in sections[:-1]:
        asked = len(section["correct"]) + len(section["incorrect"])
        assert result.categories[section["section"]].covered == asked
    semantic, syntactic = result.categories["semantic"], result.categories["syntactic"]
    assert (len(result.categories), semantic.total, syntactic.total) == (16, 8869, 10675)
    assert "first 800 words" in result.notes[0]


def test_case_and_digits_follow_the_vectors(tmp_path):
    path = write(tmp_path / "q.txt", "Athens Greece Oslo Norway\nAthens Greece A12 B34\n")
    pairs = [("athens", "greece"), ("oslo", "norway"), ("a77", "b77")]
    vectors = related(pairs, normalization=Normalization(lowercase=True, digits="7"))
    result = make_task("analogy", path=path).run(vectors)
    assert (result.covered, result.total, result.score) == (2, 2, 1)


@pytest.mark.parametrize("method", METHODS)
def test_a_bats_folder_gives_each_relation_and_either_answer_counts(tmp_path, method):
    write(tmp_path / "1_Forms/I01 [plural].txt", "cat\tcats\ndog\tdogs\nox\toxen\ncow\tkine/cows")
    write(tmp_path / "2_Other/L01 [unknown].txt", "up\tdown\nin\tout")
    pairs = [("cat", "cats"), ("dog", "dogs"), ("ox", "oxen"), ("cow", "cows")]
    result = make_task("bats", path=tmp_path, method=method).run(related(pairs))
    assert result.categories["I01 [plural]"].score == result.metrics["1_Forms"] == 1
    assert result.categories["L01 [unknown]"].score == 0 and result.metrics["macro_accuracy"] == 0.5
    assert result.score == result.covered / result.total
    assert (result.covered, result.total) == ((4, 6) if method == "lrcos" else (12, 14))


def test_a_later_answer_counts_though_the_first_is_known_too(tmp_path):
    path = write(tmp_path / "q.txt", "cat cats cow dog/cows\ncat cats cow dog\n")
    vectors = related([("cat", "cats"), ("dog", "dogs"), ("cow", "cows")])
    assert make_task("analogy", path=path).run(vectors).items["hits"] == [1, 0]


def test_unknown_words_can_count_as_wrong(tmp_path):
    path = write(tmp_path / "q.txt", "cat cats cow cows\ncat cats ox oxen\n")
    vectors = related([("cat", "cats"), ("cow", "cows")])
    scores = [make_task("analogy", path=path, unknown=u).run(vectors) for u in ("skip", "wrong")]
    assert [(result.score, result.covered) for result in scores] == [(1, 1), (0.5, 1)]


def test_the_seed_is_recorded_only_where_it_is_used():
    tasks = (make_task("google", method=method, seed=2) for method in ("3cosadd", "lrcos"))
    assert [task.protocol().get("seed") for task in tasks] == [None, 2]
