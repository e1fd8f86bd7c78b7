import shlex

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import synvec
from synvec import SynvecError, WordVectors
from synvec.normalize import Normalization
from synvec.vectors.combining import combined
from synvec.vocabulary import Vocabulary
from tests.forking import forked
from tests.support import runs_in, train

WORDS = [f"w{number}" for number in range(300)]


def vectors(matrix, words=WORDS, lowercase=True, counts=None):
    return WordVectors(Vocabulary(words, counts), matrix, Normalization(lowercase))


def plain_combination(matrices, weights, dim):
    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    joined = np.hstack(
        [w * unit(unit(m) - unit(m).mean(0)) for m, w in zip(matrices, weights, strict=True)]
    )
    joined -= joined.mean(0)
    return joined @ np.linalg.svd(joined)[2][:dim].T


@pytest.mark.parametrize("dim", [4, 13, 99])
def test_a_combination_is_the_plain_one(dim):
    random = np.random.default_rng(0)
    matrices = random.normal(3, 1, (300, 5)), random.normal(0, 50, (300, 8))
    order = random.permutation(300)
    parts = {"a": vectors(matrices[0]), "b": vectors(matrices[1][order], [WORDS[n] for n in order])}
    ours, plain = combined(parts, [1, 0.5], dim), plain_combination(matrices, [1, 0.5], dim)
    assert ours.words == WORDS and ours.dim == min(dim, 13)
    assert pdist(ours.matrix, "cosine") == pytest.approx(pdist(plain, "cosine"), abs=2e-3)


def test_a_word_that_a_part_lacks_lies_where_it_would_have():
    random = np.random.default_rng(0)
    truth = random.normal(size=(300, 6))
    truth[299] = truth[0]  # twins, of which each part has only one
    turned = truth @ np.linalg.qr(random.normal(size=(6, 6)))[0]
    cased = vectors(turned[1:], [word.upper() for word in WORDS[1:]], lowercase=False)
    joined = combined({"a": vectors(truth[:-1], WORDS[:-1]), "b": cased}, [1, 1], 12)
    assert joined.words == WORDS and joined.similarity("w0", "W299") > 0.99


def test_lengths_follow_the_counts_of_any_part_and_leave_the_cosines_alone():
    random = np.random.default_rng(0)
    counts = 100_000 // np.arange(1, 300) ** 2
    file = vectors(random.normal(size=(300, 5)))
    run = vectors(random.normal(size=(299, 8)), WORDS[:299], counts=counts)
    parts = {"file": file, "run": run}
    ours, equal = combined(parts, [1, 1], 9), combined(parts, [1, 1], 9, by_frequency=False)
    expected = [(0.001 / (0.001 + count / counts.sum())) ** 0.5 for count in [*counts, 0]]
    assert np.linalg.norm(ours.matrix, axis=1) == pytest.approx(expected, rel=1e-4)
    assert ours.unit_matrix == pytest.approx(equal.matrix, abs=1e-5)
    uncounted = combined({"file": file}, [1], 5)
    assert np.linalg.norm(uncounted.matrix, axis=1) == pytest.approx(1, rel=1e-4)


def test_the_lengths_reach_the_run_and_make_it_another(tmp_path):
    counts = [10_000, *[5] * 299]
    rows = np.random.default_rng(0).normal(size=(300, 6))
    vectors(rows, counts=counts).save(part := tmp_path / "part")
    job = f"vectors=[{part},{part}]", "task=[]", "logger=csv", f"output_dir={tmp_path}"
    ours, equal = synvec.combine(*job), synvec.combine(*job, "by_frequency=false")
    assert ours.path != equal.path
    assert ours.vectors.unit_matrix == pytest.approx(equal.vectors.unit_matrix, abs=1e-5)
    common, unknown = np.linalg.norm(ours.vectors.look_up(["w0", "w1234"]), axis=1)
    assert unknown > 5 * common


@pytest.mark.slow
def test_a_combination_is_an_ordinary_run(tmp_path, similarity, capsys):
    first = train(tmp_path, *similarity)
    (file := tmp_path / "other.txt").write_text("dog 1 0\nfox 1 .2\nin 0 1\nunicorn 1 .1\n")
    keys = *similarity, f"output_dir={tmp_path}", "logger=csv"
    sweep = "combine", "-m", f"vectors=[best:similarity,{file}]", "weights=[1,0.5]", "dim=6,8"
    done = forked(*sweep[:2], f"vectors=[{first.path},{file}]", *sweep[3:], *keys, cwd=tmp_path)
    assert done.returncode == 0 and "2 finished in 2 runs" in done.stderr, done.stderr
    run = synvec.combine(f"vectors=[{first.path},{file}]", "weights=[1.0,.5]", "dim=6", *keys)
    assert len(runs_in(tmp_path)) == 3 and run.scores["similarity"] is not None
    assert run.vectors.dim == 6 and "unicorn" in run.vectors and run.vectors["dogs"].any()

    synvec.evaluate(f"vectors={run.path}", *keys, "task.similarity.unknown=skip")
    assert sorted(synvec.results(f"output_dir={tmp_path}")["model"]) == ["combined"] * 2 + ["gsg"]
    capsys.readouterr()
    synvec.compare(f"runs={run.path}", f"out={tmp_path / 'report'}")
    (printed,) = (x for x in capsys.readouterr().out.splitlines() if "synvec combine" in x)
    assert synvec.combine(*shlex.split(printed)[2:]).path == run.path


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("vectors=[a.txt,b.txt]", "a.txt, has no word in common"),
        ("vectors=[a.txt,a.txt] weights=[1,2,3]", "3 weights for 2 parts"),
        ("vectors=[a.txt,a.txt] weights=[0,0]", "must be above 0"),
        ("vectors=[a.txt,a.txt] weights=[1,-1]", "0 or more"),
        ("vectors=a.txt", "two runs or files"),
        ("vectors=[a.txt,c.txt]", "c.txt does not exist"),
    ],
)
def test_what_cannot_be_combined_leaves_no_run(tmp_path, monkeypatch, keys, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("dog 1 0\nfox 0 1\n")
    (tmp_path / "b.txt").write_text("hund 1 0\nfuchs 0 1\n")
    with pytest.raises(SynvecError, match=message):
        synvec.combine(*keys.split(), "task=[]")
    assert not runs_in(tmp_path / "outputs")
