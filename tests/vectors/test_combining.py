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


def vectors(matrix, words=WORDS, lowercase=True):
    return WordVectors(Vocabulary(words), matrix, Normalization(lowercase))


def plain_combination(matrices, weights, dim):
    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    joined = np.hstack(
        [w * unit(unit(m) - unit(m).mean(0)) for m, w in zip(matrices, weights, strict=True)]
    )
    return joined @ np.linalg.svd(joined - joined.mean(0))[2][:dim].T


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
