"""Every model, end to end, on the synthetic treebank."""

from functools import cache

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback

from synvec.config.composing import compose
from synvec.corpus.readers.toy import toy_sentences
from synvec.data.sentences import SentenceData
from synvec.errors import Diverged, SynvecError
from tests.support import TRAINED_MODELS, assembled, prepared, runs_in, text_corpus, train

RECURRENT = "optimizer.batch_size=16 model.epochs=4 optimizer.lr=0.01"
# The toy corpus has few cells, with large counts, so under a low x_max GloVe fits their noise.
# And w + c would pull a word toward its neighbours.
GLOVE = "model=glove corpus.size=60000 optimizer.lr=0.2 model.x_max=100 model.export=word"
GLOVE += " model.epochs=10"
JOBS = [
    "model=gsg model.independent_negatives=true threads=2",
    "model=gsg context=deps representation=bound model.subwords=true",
    "model=gbow representation=bound",
    "model=gbow context=deps optimizer=adagrad optimizer.lr=0.2",
    f"{GLOVE} context=deps representation=bound",
    f"{GLOVE} model.subwords=true",
    f"{GLOVE} optimizer=adagrad optimizer.batch_size=512",
    "model=fasttext threads=2",
    "model=ssg model.subwords=true",
    "model=cwindow",
    "model=cwindow model.subwords=true optimizer=sgd",
    f"model=won {RECURRENT} model.subwords=true trainer.precision=bf16-mixed",
    f"model=won {RECURRENT} model.scorer=additive model.feed=argmax model.sparse=false",
    f"model=lstmlm {RECURRENT} model.subwords=true model.sparse=false",
    f"model=lstmlm {RECURRENT} trainer.precision=bf16-mixed",
]


@cache
def word_classes():
    sentences = toy_sentences(20000, 0)
    return {w.lower(): t for s in sentences for w, t in zip(s.words, s.tags, strict=True)}


def same_class_neighbors(vectors):
    """The share of words whose nearest neighbour has the same part of speech."""
    tags = word_classes()
    return np.mean([tags[w] == tags[vectors.neighbors(w, 1)[0][0]] for w in vectors.words])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("job", JOBS)
def test_vectors_learn_the_word_classes(tmp_path, job):
    run = train(tmp_path, "model.epochs=6", "context.window=2", *job.split())
    is_fused = not any(word in job for word in ("optimizer=", "won", "lstmlm"))
    assert run.record["path"] == ("fused" if is_fused else "autograd")
    assert same_class_neighbors(run.vectors) > 0.6


def test_random_vectors_learn_nothing_and_share_the_vocabulary(tmp_path):
    vectors = train(tmp_path, "model=random").vectors
    assert same_class_neighbors(vectors) < 0.35
    for model in ("glove", "ssg", "won"):
        assert prepared(tmp_path, f"model={model}").model.word_vectors().words == vectors.words


@pytest.mark.parametrize(
    "job",
    [
        "gsg",
        "glove",
        "cwindow",
        "won optimizer=sgd optimizer.clip_norm=null optimizer.table_lr=1e30",
    ],
)
def test_divergence_stops_the_run_and_exports_nothing(tmp_path, job):
    with pytest.raises(SynvecError, match=r"diverged.* at step \d+"):
        train(tmp_path, *f"model={job}".split(), "optimizer.lr=1e30")
    (run,) = runs_in(tmp_path)
    assert run.record["status"] == "failed" and not run.has_vectors


def test_a_finite_loss_far_above_chance_is_divergence_too(tmp_path):
    class StartBadly(Callback):
        def on_train_start(self, trainer, model):
            for table in model.parameters():
                table.data[:, : model.dim].normal_(std=1.5)

    with pytest.raises(Diverged, match=r"where guessing gives 4\.2, at step \d,"):
        train(tmp_path, "model.subsample=0.0001", "optimizer.lr=5")
    with pytest.raises(Diverged, match="at step 64"):  # only a little above, but it stays there
        train(tmp_path, "optimizer.lr=1e-9", callbacks=[StartBadly()])


def test_a_run_that_trains_no_pair_names_subsampling(tmp_path):
    with pytest.raises(SynvecError, match=r"model\.subsample=0"):
        train(tmp_path, *text_corpus(tmp_path, "one short sentence"), "model.subsample=1e-9")


def test_a_huge_window_takes_memory_only_for_the_pairs_that_exist(tmp_path):
    wide, whole = (prepared(tmp_path, f"context.window={n}").data for n in (10**8, 100))
    assert torch.equal(wide.batch(0, 0).contexts, whole.batch(0, 0).contexts)
    with pytest.raises(SynvecError, match="does not fit in memory"):
        train(tmp_path, "model=cwindow", "context.window=100000000", "model.dim=1000")


def test_automatic_epochs_fall_with_the_corpus_and_name_the_run_as_their_number_does(tmp_path):
    auto = "model.epochs=auto", "model.auto_epochs=2"
    small, large = (assembled(tmp_path, *auto, f"corpus.size={n}").record for n in (2000, 20000))
    assert (small.settings["model.epochs"], large.settings["model.epochs"]) == (45, 14)
    assert small.name == assembled(tmp_path, "corpus.size=2000", "model.epochs=45").record.name


@pytest.mark.parametrize("model", [*TRAINED_MODELS, "fasttext"])
def test_every_model_trains_longer_on_a_smaller_corpus_by_default(model):
    settings = compose("train", [f"model={model}"]).model

    def epochs(n_tokens):
        data = SentenceData(max_length=2, held_out=1, epochs=settings.epochs, batch_size=1, seed=0)
        return data.resolve_settings(n_tokens, settings.auto_epochs)["epochs"]

    assert epochs(10**6) > 2 * epochs(10**7)


def test_short_ngrams_that_many_words_share_do_not_overshoot(tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in random.choice(list("abcde"), (3000, 7))]
    text = "\n".join(" ".join(line) for line in random.choice(words, (8000, 20)))
    job = "model=fasttext", "model.min_n=1", "model.max_n=3", "model.epochs=1"
    assert train(tmp_path, *text_corpus(tmp_path, text), *job).history["train/loss"][-1] < 4


def test_a_wide_cwindow_on_two_words_stays_finite_or_says_so(tmp_path):
    corpus = text_corpus(tmp_path, "a b " * 500)
    try:
        run = train(tmp_path, *corpus, "model=cwindow", "model.dim=600", "context.window=5")
    except SynvecError as error:
        assert isinstance(error, Diverged)
    else:
        assert np.isfinite(run.vectors.matrix).all()


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        ("model=gsg", lambda m: m.words),
        ("model=sgns", lambda m: m.contexts),
        ("model=gbow model.export=sum", lambda m: m.words + m.contexts),
        ("model=glove", lambda m: m.words + m.contexts),
        ("model=glove representation=bound", lambda m: m.words),
    ],
)
def test_which_table_is_exported(tmp_path, job, expected):
    model = prepared(tmp_path, *job.split()).model
    assert torch.equal(torch.tensor(model.word_vectors().matrix), expected(model))


@pytest.mark.parametrize(
    ("choice", "centred"),
    [
        ("model=gbow", True),
        ("model=glove", False),
        ("model=cwindow", False),
        ("model=ssg", True),
        ("experiment=semantic", False),
        ("experiment=syntactic", False),
    ],
)
def test_a_model_is_centred_by_default_only_if_that_scores_higher(choice, centred):
    assert compose("train", [choice]).postprocess.center is centred


def test_bound_contexts_are_exported_by_name_and_never_summed(tmp_path):
    assert "the/-1" in train(tmp_path, "representation=bound", "model.export=context").vectors
    with pytest.raises(SynvecError, match="these contexts are not words"):
        train(tmp_path, "representation=bound", "model.export=sum")


def test_the_window_loss_scores_concatenated_contexts(tmp_path):
    training = prepared(tmp_path, "model=cwindow", "model.dim=16")
    model, batch = training.model, training.data.batch(0, 0)
    model.predicted.data.normal_()
    expected = 0
    for bag, (word, *negatives) in enumerate(batch.targets.tolist()):
        window = torch.zeros(4, 16)
        for pair in range(batch.offsets[bag], batch.offsets[bag + 1]):
            window[batch.labels[pair]] = model.words[batch.contexts[pair]]
        scores = model.predicted.view(-1, 64) @ window.flatten()
        expected -= scores[word].sigmoid().log() + (-scores[negatives]).sigmoid().log().sum()
    assert model.loss(batch).item() == pytest.approx(expected.item(), rel=1e-4)
