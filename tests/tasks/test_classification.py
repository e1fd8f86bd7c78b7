import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from synvec.errors import SynvecError
from synvec.normalize import Normalization
from tests.tasks.making import make_task, random_vectors, write


@pytest.fixture(scope="module")
def rows(toy):
    """Synthetic sentences, labelled by whether they name anyone or anything."""
    return [("named" if "PROPN" in s.tags else "plain", " ".join(s.words)) for s in toy]


def table(path, rows):
    return write(path, "".join(f"{label}\t{text}\n" for label, text in rows))


def test_equals_scikit_learns_cross_validation(rows, tmp_path, unlearnt):
    task = make_task("classification", path=table(tmp_path / "t.tsv", rows), tokenize=False)
    result = task.run(unlearnt)
    sums = [sum(unlearnt[w] for w in text.split() if w in unlearnt) for _, text in rows]
    model = make_pipeline(Normalizer(), StandardScaler(), LogisticRegression(tol=1e-8))
    labels = np.array([label for label, _ in rows])
    predicted = cross_val_predict(model, np.array(sums), labels, cv=PredefinedSplit(task.fold_of))
    assert np.mean((predicted == labels) != result.items["hits"]) < 0.005
    for label in set(labels):
        sizes = np.bincount(task.fold_of[labels == label])
        assert (len(sizes), np.ptp(sizes) <= 1) == (10, True)


def test_learnt_vectors_beat_random_ones(rows, tmp_path, learnt, unlearnt):
    task = make_task("classification", path=table(tmp_path / "t.tsv", rows))
    assert task.run(learnt).interval[0] > task.run(unlearnt).interval[1]


def test_a_given_split_is_used_in_place_of_folds(rows, tmp_path, learnt):
    table(tmp_path / "train.tsv", rows[:200])
    flipped = [("plain" if label == "named" else "named", text) for label, text in rows[200:]]
    table(tmp_path / "test.tsv", flipped)
    result = make_task("classification", path=tmp_path).run(learnt)
    assert (result.total, "folds" in result.protocol) == (len(flipped), False)
    assert result.score < 0.2


def test_a_subset_of_imdb_says_so(tmp_path):
    for index in range(12):
        split, label = ("train", "test")[index % 2], ("pos", "neg")[index // 6]
        write(tmp_path / f"classification/imdb/aclImdb/{split}/{label}/{index}_7.txt", f"{label}!")
    result = make_task("imdb", tmp_path).run(random_vectors(["pos", "neg"]))
    assert (result.score, result.total) == (1, 6)
    assert "subset, with 12 items for the published 50,000" in result.notes[0]


def test_small_classes_lower_the_number_of_folds(tmp_path):
    path = table(
        tmp_path / "t.tsv", [("a", f"up {i}") for i in "xyz"] + [("b", f"down {i}") for i in "wxyz"]
    )
    result = make_task("classification", path=path).run(random_vectors(["up", "down"]))
    assert (result.score, result.protocol["folds"]) == (1, 3)
    assert "as many folds" in result.notes[0]


def test_one_class_is_refused(tmp_path):
    with pytest.raises(SynvecError, match="two or more classes"):
        make_task("classification", path=table(tmp_path / "t.tsv", [("a", "up up")] * 5)).prepare()


def test_a_classifier_that_did_not_converge_says_so(rows, tmp_path, learnt):
    task = make_task("classification", path=table(tmp_path / "t.tsv", rows), max_iter=1)
    assert "did not converge" in task.run(learnt).notes[0]


@pytest.mark.parametrize(
    ("language", "texts", "words"),
    [
        ("zh", ("我喜欢电影。", "天气很好。"), ["电影", "天气"]),
        ("fr", ("l’eau", "d’or"), ["eau", "or"]),
    ],
)
def test_raw_text_is_split_by_its_language(tmp_path, language, texts, words):
    path = table(tmp_path / "t.tsv", list(zip("ab", texts, strict=True)) * 4)
    result = make_task("classification", path=path, language=language).run(random_vectors(words))
    assert (result.score, result.covered, result.protocol["language"]) == (1, 8, language)


def test_the_vectors_own_language_splits_the_texts_by_default(tmp_path):
    path = table(tmp_path / "t.tsv", [("a", "我喜欢电影。"), ("b", "天气很好。")] * 4)
    vectors = random_vectors(["电影", "天气"], normalization=Normalization(language="zh"))
    result = make_task("classification", path=path).run(vectors)
    assert (result.score, result.covered, result.metrics["baseline"]) == (1, 8, 1)


def test_a_line_break_tag_parts_words(tmp_path):
    path = table(tmp_path / "t.tsv", [("a", "so<br />good"), ("b", "so<BR>bad")] * 4)
    assert make_task("classification", path=path).run(random_vectors(["good", "bad"])).score == 1


def test_a_text_without_a_known_word_is_a_miss_and_the_baseline_needs_no_vectors(tmp_path):
    path = table(tmp_path / "t.tsv", [("a", "up"), ("b", "down"), ("b", "low")] * 4)
    task = make_task("classification", path=path)
    result = task.run(random_vectors(["up", "down"]))
    assert (result.items["hits"], result.covered) == ([1, 1, 0] * 4, 8)
    assert result.metrics == pytest.approx({"token_coverage": 2 / 3, "baseline": 1})
    assert task.run(random_vectors(["zzz"])).metrics == {"baseline": 1}


def test_banking77_is_a_logistic_regression_on_unit_vectors(rows, tmp_path, unlearnt):
    folder = tmp_path / "texts" / "banking77"
    parts = {"train": rows[:300], "test": rows[300:600]}
    for split, part in parts.items():
        write(folder / f"{split}.csv", "text,category\n" + "".join(f'"{t}",{c}\n' for c, t in part))
    (labels, texts), (answers, asked) = (zip(*part, strict=True) for part in parts.values())
    model = make_pipeline(Normalizer(), LogisticRegression(C=30, tol=1e-8, max_iter=1000))
    wanted = model.fit(unlearnt.embed(texts), labels).score(unlearnt.embed(asked), answers)
    assert make_task("banking77", tmp_path).run(unlearnt).score == pytest.approx(wanted, abs=0.004)
