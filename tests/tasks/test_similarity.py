import numpy as np
import pytest
from scipy.stats import spearmanr

from synvec.errors import SynvecError
from synvec.normalize import Normalization
from tests.tasks.making import make_task, random_vectors, write

FIVE = "a b 1\na c 5\nb c 3\nd e 2\na e 4\n"


@pytest.fixture
def five(tmp_path):
    return write(tmp_path / "five.txt", FIVE)


def test_agrees_with_scipy_and_gensim():
    from gensim.models import KeyedVectors

    task = make_task("ws353", unknown="skip")
    task.prepare()
    words = sorted({word.lower() for pair in task.pairs for word in pair[:2]})
    vectors = random_vectors(words[30:])
    keyed = KeyedVectors(vectors.dim)
    keyed.add_vectors(vectors.words, vectors.matrix)
    _, theirs, unknown_percent = keyed.evaluate_word_pairs(task.locate())
    result = task.run(vectors)
    assert result.score == pytest.approx(theirs.statistic, abs=1e-6)
    assert result.covered == round(353 * (1 - unknown_percent / 100)) < result.total == 353
    pairs = zip(result.items["gold"], result.items["predicted"], strict=True)
    kept = np.array([pair for pair in pairs if pair[1] is not None])
    assert result.score == pytest.approx(spearmanr(*kept.T).statistic, abs=1e-12)
    assert result.interval[0] < result.score < result.interval[1]


def test_coverage_of_each_model_and_both_scores_on_the_shared_words(five):
    task, knows_all = make_task("similarity", path=five), random_vectors("abcde")
    knows_three = random_vectors("abc")  # the same seed, so the same first rows
    assert (task.run(knows_all).covered, task.run(knows_three).covered) == (5, 3)
    first, second = (task.run(v, shared={"a", "b", "c"}) for v in (knows_all, knows_three))
    assert (first.covered, second.covered, first.total) == (3, 3, 5)
    assert (first.metrics["own_covered"], second.metrics["own_covered"]) == (5, 3)
    assert first.score == second.score == task.run(knows_three).score
    assert first.shared_digest == second.shared_digest is not None


def test_unknown_words_count_as_wrong(five):
    result = make_task("similarity", path=five).run(random_vectors("abc"))
    assert result.items["predicted"][3:] == [0, 0]
    expected = spearmanr(result.items["predicted"], [1, 5, 3, 2, 4]).statistic
    assert (result.covered, result.score) == (3, pytest.approx(expected))


@pytest.mark.parametrize(("words", "covered"), [("xy", 0), ("de", 1)])
def test_too_few_covered_pairs_give_no_score(five, words, covered):
    result = make_task("similarity", path=five, unknown="skip").run(random_vectors(words))
    assert (result.score, result.interval, result.covered) == (None, None, covered)
    assert "No score" in result.notes[0]


def test_capitals_fall_back_to_lower_case_for_cased_vectors(five, tmp_path):
    cased = random_vectors("abcde", normalization=Normalization())
    shouted = make_task("similarity", path=write(tmp_path / "upper.txt", FIVE.upper()))
    assert shouted.run(cased).score == make_task("similarity", path=five).run(cased).score


@pytest.mark.parametrize("lowercase", [False, True])
def test_case_is_lowered_by_the_vectors_language(tmp_path, lowercase):
    rule = Normalization(lowercase=lowercase, language="tr")
    vectors = random_vectors(["ırmak", "iki", "ilik"], normalization=rule)
    task = make_task(
        "similarity",
        path=write(tmp_path / "tr.txt", "Irmak İki 1\nIlık iki 2\nILIK iki 3"),
        unknown="skip",
    )
    assert [cosine is not None for cosine in task.run(vectors).items["predicted"]] == [
        True,
        False,
        False,
    ]


def test_an_encoding_is_asked_for_and_then_used(tmp_path):
    path = tmp_path / "excel.csv"
    path.write_bytes("a;b;1\nthé;café;7,5\n".encode("cp1252"))
    with pytest.raises(SynvecError, match=r"line 2.*task.similarity.encoding=cp1252"):
        make_task("similarity", path=path).prepare()
    task = make_task("similarity", path=path, encoding="cp1252")
    assert task.run(random_vectors(["thé", "café"])).covered == 1
