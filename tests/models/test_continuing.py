"""`model.init_from`, and subwords in what a run exports."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import synvec
from synvec import WordVectors
from synvec.errors import SynvecError
from synvec.models.initial_vectors import InitialVectors
from synvec.normalize import Normalization
from synvec.training.trained_model import load_model
from synvec.vectors.export import export
from synvec.vocabulary import Vocabulary
from tests.support import REPOSITORY, assembled, prepared, text_corpus, train

LINES = [
    f"the {a} in the {b} ." for a in ("dog", "wolfdog", "fox") for b in ("owl", "doggy", "yak")
]


@pytest.fixture
def later(tmp_path):
    """A corpus with some of the toy corpus's words, and three of its own."""
    return text_corpus(tmp_path, "\n".join(LINES * 20))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A run on the toy corpus, to continue from."""
    return train(tmp_path_factory.mktemp("first"), "model.epochs=10")


@pytest.mark.parametrize(
    ("model", "subwords"), [("sgns", True), ("glove", True), ("cwindow", False), ("won", False)]
)
def test_old_words_stay_and_frozen_ones_do_not_move(tmp_path, later, model, subwords):
    job = f"model={model}", f"model.subwords={subwords}", "model.epochs=1"
    first = train(tmp_path, *job)
    old = first.vectors
    start = f"model.init_from={first.path}"
    run = train(tmp_path, *job, *later, start, "model.freeze=true", "postprocess.center=true")
    untrained = prepared(tmp_path, *job, *later, start).model.word_vectors()
    assert run.vectors.words == [*old.words, "doggy", "wolfdog", "yak"]
    np.testing.assert_allclose(run.vectors.matrix[: len(old)], old.matrix, atol=1e-5)
    assert not np.allclose(run.vectors["yak"], untrained["yak"])
    np.testing.assert_allclose(load_model(run).word_vectors().matrix, run.vectors.matrix)


def test_without_freezing_the_words_of_the_new_corpus_move_and_the_others_stay(tmp_path, later):
    first = train(tmp_path, "model=fasttext")
    old = first.vectors
    new = train(tmp_path, "model=fasttext", *later, f"model.init_from={first.path}").vectors
    assert not np.allclose(new["dog"], old["dog"]) and np.array_equal(new["horse"], old["horse"])
    assert np.array_equal(new["horsy"], old["horsy"]) and old["horsy"].any()


@pytest.mark.parametrize("job", ["model=ssg", "model=glove", "model=lstmlm"])
def test_on_the_same_corpus_every_weight_is_restored(tmp_path, job):
    first = train(tmp_path, *job.split())
    model = prepared(tmp_path, *job.split(), f"model.init_from={first.path}", "seed=2").model
    rows = len(model.vocabulary) if "lstmlm" in job else None  # all rare words' row is no word's
    for name, weight in load_model(first).state_dict().items():
        torch.testing.assert_close(model.state_dict()[name][:rows], weight[:rows])


def test_a_bound_context_finds_its_row_by_name(tmp_path, later):
    first = train(tmp_path, "representation=bound")
    new = prepared(tmp_path, "representation=bound", *later, f"model.init_from={first.path}").model
    rows = [m.contexts[m.row_names()["contexts"].id("dog/+1")] for m in (load_model(first), new)]
    assert torch.equal(*rows)


def test_a_released_run_gives_both_its_tables(tmp_path):
    (stored,) = Path(__file__).parents[1].glob("released/411c012/finished/runs/gsg-*toy*")
    job = "corpus.size=2000", "model.dim=8", f"model.init_from={stored}"
    weights = torch.load(stored / "checkpoints" / "last.ckpt")["state_dict"]
    weights = {name: padded[:, :8] for name, padded in weights.items()}
    torch.testing.assert_close(prepared(tmp_path, *job).model.state_dict(), weights)


def test_a_model_of_gensims_gives_both_its_tables(tmp_path, later):
    from gensim.models.fasttext import FastText, save_facebook_model

    sentences = [line.split() for line in LINES[:5]] * 20
    theirs = FastText(sentences, vector_size=12, bucket=500, sample=0, sg=1, workers=1)
    path = tmp_path / "theirs.bin"
    save_facebook_model(theirs, str(path))
    job = "model=fasttext", *later, f"model.init_from={path}"
    with pytest.raises(SynvecError, match=r"model\.buckets=500"):
        train(tmp_path, *job)
    model = prepared(tmp_path, *job, "model.buckets=500").model
    for word in ("dog", "unseen"):
        np.testing.assert_allclose(model.word_vectors()[word], theirs.wv[word], atol=1e-5)
    outputs = model.table_values("words")[model.vocabulary.id("dog")]
    assert np.array_equal(outputs, theirs.syn1neg[theirs.wv.get_index("dog")])


def test_plain_vectors_start_a_subword_model_and_new_words_near_similar_ones(
    tmp_path, later, first
):
    old = first.vectors
    file = tmp_path / "old.txt"
    export(old, "word2vec", file)
    vectors = prepared(
        tmp_path, "model=fasttext", *later, f"model.init_from={file}"
    ).model.word_vectors()
    np.testing.assert_allclose(vectors["dog"], old["dog"], atol=1e-5)
    assert vectors.unit_matrix[vectors.id("doggy")] @ old.unit_matrix[old.id("dog")] > 0.95


def test_initial_vectors_name_the_run_by_their_content(tmp_path, first):
    other = train(tmp_path, "seed=2")
    starts = first.path, shutil.copytree(first.path, tmp_path / "copy"), other.path
    a, b, c = (assembled(tmp_path, f"model.init_from={path}").record.name for path in starts)
    assert a == b != c != first.path.name


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("model.dim=5", "model.dim=12"),
        ("corpus.digits=7", "corpus.digits=null"),
        ("corpus.lowercase=false", "corpus.lowercase=true"),
    ],
)
def test_vectors_that_do_not_suit_are_reported_before_the_corpus_is_read(
    tmp_path, first, other, message
):
    start = f"model.init_from={first.path}"
    with pytest.raises(SynvecError, match=message):
        train(tmp_path / "next", start, other)
    assert not (tmp_path / "next").exists()


@pytest.mark.parametrize("model", ["fasttext", "won"])
def test_a_word_is_the_mean_of_its_own_row_and_its_ngrams(tmp_path, model):
    run = train(tmp_path, f"model={model}", "model.subwords=true", "model.max_n=3")
    model, vectors = load_model(run), synvec.WordVectors.load(run.path)
    parts = vectors.subwords.ngrams.of(["dog"])[1]
    ngrams = vectors.subwords.matrix[np.searchsorted(vectors.subwords.buckets, parts)]
    own = model.table_values(model.exported[0])[vectors.id("dog")]
    assert len(parts) == 3  # <do, dog, og>
    np.testing.assert_allclose(vectors["dog"], (own + ngrams.sum(0)) / 4, atol=1e-6)


def test_frozen_vectors_stay_out_of_the_checkpoint_and_still_serve_a_further_run(tmp_path, first):
    words = ["dog", *(f"old{number}" for number in range(20_000))]
    matrix = np.random.default_rng(0).normal(size=(len(words), 12))
    WordVectors(Vocabulary(words, [9] * len(words)), matrix, Normalization(True)).save(
        tmp_path / "v"
    )
    frozen = train(tmp_path, f"model.init_from={tmp_path / 'v'}", "model.freeze=true")
    assert frozen.checkpoint.stat().st_size < matrix.size
    further = train(tmp_path, f"model.init_from={frozen.path}").vectors
    assert np.array_equal(further["old7"], frozen.vectors["old7"])
    assert further.count("old7") == 0 and further.count("dog") == first.vectors.count("dog")


@pytest.mark.parametrize(
    ("counts", "freeze", "expected"),
    [
        ([7000, 2000, 1000], False, 10_000),  # a run, or a fastText model
        (None, False, 450),  # a file without counts
        ([700, 0, 0], False, 1000),  # a continued run, whose corpus lacked two of its words
        ([7000, 2000, 1000], True, 0),
    ],
)
def test_the_size_of_the_text_behind_initial_vectors(counts, freeze, expected):
    vectors = WordVectors(Vocabulary(["a", "b", "c"], counts), np.eye(3), Normalization())
    assert InitialVectors("origin", vectors, freeze).n_tokens == expected


def test_the_manuals_command_goes_on_from_a_cased_fasttext_model(tmp_path, monkeypatch):
    manual = (REPOSITORY / "docs" / "recipes.md").read_text().replace("\\\n", "")
    (line,) = (line for line in manual.splitlines() if "init_from=cc.en.300.bin" in line)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reviews.txt").write_text(
        "The Film in Paris was good, and the film was long.\n" * 99
    )
    cased = "corpus.lowercase=false", "model.min_n=5", "model.max_n=5", "model.dim=300"
    small = "model.buckets=500"  # a .bin holds every bucket, which would make 2.4 GB
    old = train(
        "old",
        *text_corpus(tmp_path, "The the Paris Rome was\n" * 9),
        "model=fasttext",
        *cased,
        small,
    )
    export(old.vectors, "fasttext", "cc.en.300.bin")
    new = synvec.train(*line.split()[2:], small, "model.epochs=2", "task=[]", "logger=csv").vectors
    assert new["Rome"] == pytest.approx(old.vectors["Rome"], abs=1e-5) and "film" in new


@pytest.mark.parametrize(("freeze", "epochs"), [(False, 9), (True, 100)])
def test_automatic_epochs_count_the_text_behind_the_initial_vectors(tmp_path, freeze, epochs):
    words = Vocabulary(["the", "dog"], [4_000_000, 1_000_000])
    WordVectors(words, np.eye(2, 12), Normalization(True)).save(tmp_path / "large")
    job = f"model.init_from={tmp_path / 'large'}", f"model.freeze={freeze}", "model.epochs=auto"
    assert assembled(tmp_path, *job).record.settings["model.epochs"] == epochs
