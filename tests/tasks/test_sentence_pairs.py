import csv
import io
import json
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import paired_cosine_distances

from synvec.errors import SynvecError
from tests.tasks.making import make_task, random_vectors, vectors_of, write

PAIRS = [
    ("Yes, he won the gold", '"No," she said; twice.', 1.5),
    ("# of cards, in all", "1990", 0),
    ('A 5" nail | screw.', "Ça va, l’ami ?", 4),
]
NAMES = ["sentence1", "sentence2", "score"]
GLUE = ["index", "genre", "old_index", "source1", "source2", *NAMES]


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


SAVED = {
    "no header": as_csv(PAIRS),
    "header": as_csv([NAMES, *PAIRS]),
    "names in another language": as_csv([["eins", "zwei", "Wert"], *PAIRS]),
    "accents as macOS writes them": normalize("NFD", as_csv(PAIRS)),
    "bars": as_csv(PAIRS, delimiter="|"),
    "excel": as_csv([(a, b, str(r).replace(".", ",")) for a, b, r in PAIRS], delimiter=";"),
    "glue, which quotes nothing": "\n".join(
        "\t".join(map(str, row)) for row in [GLUE, *((7, "news", 9, "x", "y", *p) for p in PAIRS)]
    ),
    "hugging face": "".join(
        json.dumps({"sentence1": a, "sentence2": b, "label": r, "idx": 7}) + "\n"
        for a, b, r in PAIRS
    ),
    "sick": as_csv(
        [["pair_ID", "sentence_A", "sentence_B", "relatedness_score", "entailment_judgment"]]
        + [(7, *pair, "NEUTRAL") for pair in PAIRS]
    ),
}


def read(path, **keys):
    task = make_task("sentence_pairs", path=path, **keys)
    task.prepare()
    return [pair for _, pair in task.contents()]


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_pairs(tmp_path, form):
    assert read(write(tmp_path / "pairs", SAVED[form])) == PAIRS


def test_parquet_and_a_text_of_several_lines(tmp_path):
    pairs = [*PAIRS, ("Dear Ann,\nhello", "Hi", 2)]
    frame = pd.DataFrame(pairs, columns=["sentence1", "sentence2", "label"])
    frame.to_parquet(tmp_path / "p.parquet")
    frame.to_csv(tmp_path / "p.csv")
    assert read(tmp_path / "p.parquet") == read(tmp_path / "p.csv") == pairs


def test_keys_settle_an_ambiguous_table(tmp_path):
    path = write(
        tmp_path / "p", as_csv([["who", "old", "new", "n", "x"], ["Al", "a b", "c", 1, 2]])
    )
    with pytest.raises(SynvecError, match=r"task\.sentence_pairs\.column"):
        read(path)
    with pytest.raises(SynvecError, match=r"task\.sentence_pairs\.texts"):
        read(path, column="x")
    assert read(path, column="x", texts=["old", 3]) == [("a b", "c", 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b,c d,1\ne f,g h,high\ni j,k l,2\n", "line 2.*high.*number in column 3"),
        ("text1,text2,score\na b,c d,nan\ne f,g h,2\n", "line 2.*number in column 3"),
        ("text1,text2,score\na b,c d,low\ne f,g h,high\n", "a rating that is a number"),
        ("id,text1,text2\n1,a b,c d\n2,e f,g h\n", "task.sentence_pairs.column"),
        ("a b,c d,1\ne, f,g h,2\ni j,k l,2\n", "line 2"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, text, message):
    with pytest.raises(SynvecError, match=message):
        read(write(tmp_path / "p.csv", text))


@pytest.fixture(scope="module")
def rated(toy):
    texts = [" ".join(word for word in s.words if word.isalpha()) for s in toy[:120]]
    ratings = np.random.default_rng(0).integers(6, size=60).tolist()
    return list(zip(texts[::2], texts[1::2], ratings, strict=True))


def test_the_score_and_the_baseline_equal_plain_ones(tmp_path, rated, learnt):
    def correlation(encode):
        cosines = 1 - paired_cosine_distances(encode(first), encode(second))
        return pytest.approx(spearmanr(cosines.round(6), ratings)[0])

    first, second, ratings = zip(*rated, strict=True)
    result = make_task("sentence_pairs", path=write(tmp_path / "p", as_csv(rated))).run(learnt)
    assert result.score == correlation(learnt.embed)
    tfidf = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True).fit(first + second)
    assert result.metrics["baseline"] == correlation(tfidf.transform)


def test_a_text_without_a_known_word_has_the_cosine_zero(tmp_path):
    path = write(tmp_path / "p", "up up,up zz,5\nzz,zz,4\nup,down,1\n")
    result = make_task("sentence_pairs", path=path).run(vectors_of({"up": [1, 0], "down": [-1, 0]}))
    assert (result.items["predicted"], result.covered, result.total) == ([1, 0, -1], 2, 3)


def test_the_baseline_finds_words_in_scripts_without_spaces(tmp_path):
    rows = [
        ("ฉันชอบดูหนัง", "ฉันชอบดูทีวี", 3),
        ("我喜欢电影", "他们看电影", 2),
        ("天气很好", "猫が好き", 1),
    ]
    task = make_task("sentence_pairs", path=write(tmp_path / "p", as_csv(rows)))
    assert task.run(random_vectors(["zzz"])).metrics["baseline"] == pytest.approx(1)


def test_a_table_is_halved_and_a_folder_has_its_own_splits(tmp_path, rated, learnt):
    def totals(name, **keys):
        tasks = (make_task(name, tmp_path, split=s, **keys) for s in ("all", "dev", "test"))
        return [task.run(learnt).total for task in tasks]

    assert totals("sentence_pairs", path=write(tmp_path / "p", as_csv(rated))) == [60, 30, 30]
    for split, size in {"train": 9, "dev": 7, "test": 5}.items():
        write(tmp_path / f"texts/stsb/stsb-en-{split}.csv", as_csv(rated[:size]))
        write(tmp_path / f"texts/stsb/stsb-de-{split}.csv", as_csv(rated[: 2 * size]))
    assert (totals("stsb"), totals("stsb_de")) == ([5, 7, 5], [10, 14, 10])
    with pytest.raises(SynvecError, match="one file for each split"):
        read(tmp_path / "texts/stsb")
