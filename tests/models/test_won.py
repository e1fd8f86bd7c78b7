from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import synvec
from synvec.api import run as run_command
from synvec.config.composing import compose
from synvec.errors import SynvecError
from synvec.normalize import Normalization
from synvec.vocabulary import Vocabulary
from tests.support import prepared, runs_in, train

WON = "model=won", "optimizer.batch_size=16", "corpus.size=20000", "model.hidden=32"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tmp_path_factory.mktemp("won"), *WON, "task=[ordering]", "corpus.eos=true")


def untrained(folder, *overrides):
    training = prepared(folder, "model=won", "model.init_std=1", *overrides)
    return training.model, training.data


def place_scores(model, rows, feed_argmax=False, mask_placed=False):
    """Eq. 1 to 8 for one sentence in gold order, a place at a time."""
    cell = torch.nn.LSTMCell(model.dim, model.hidden)
    cell.load_state_dict({k.removesuffix("_l0"): v for k, v in model.lstm.state_dict().items()})
    vectors = model.table[list(rows)]
    h, c, previous = model.summary(vectors.sum(0)).tanh(), torch.zeros(model.hidden), model.start
    for place in range(len(rows)):
        h, c = cell(previous, (h, c))
        scores = vectors @ model.scorer.project.weight @ h
        if mask_placed:
            scores[:place] = -torch.inf
        yield scores
        previous = vectors[scores.argmax() if feed_argmax else place]


@pytest.mark.parametrize("feed", ["gold", "argmax"])
@pytest.mark.parametrize("mask_placed", [False, True])
def test_the_loss_is_the_papers(tmp_path, feed, mask_placed):
    model, data = untrained(tmp_path, f"model.feed={feed}", f"model.mask_placed={mask_placed}")
    (batch,) = data.validation_batches()
    assert not batch.mask.all()
    expected = 0
    for rows, mask in zip(batch.rows[batch.ordered], batch.mask, strict=True):
        places = place_scores(model, rows[mask].tolist(), feed == "argmax", mask_placed)
        expected -= sum(scores.log_softmax(0)[r].item() for r, scores in enumerate(places))
    assert model.loss(batch).item() == pytest.approx(expected, rel=1e-4)


def log_probability(model, words):
    """Score this order, with the placed words masked and copies of a word counted together."""
    rows = model.vocabulary.ids(words)
    places = place_scores(model, rows.tolist(), mask_placed=True)
    return sum(s.softmax(0)[rows == rows[r]].sum().log().item() for r, s in enumerate(places))


def test_a_wide_beam_finds_the_best_of_all_orders(tmp_path):
    model, _ = untrained(tmp_path)
    words = model.vocabulary.words
    bags = [[words[i] for i in ids] for ids in ([0, 1, 2, 3], [5, 5, 9, 7, 9], [4], [8, 30, 2])]
    best = [max(set(permutations(bag)), key=lambda o: log_probability(model, o)) for bag in bags]
    assert list(map(tuple, model.order(bags, beam=40))) == best


@pytest.mark.parametrize("beam", [1, 3])
def test_the_result_is_a_permutation_and_ignores_the_given_order(tmp_path, beam):
    model, _ = untrained(tmp_path)
    words = ["The", "the", "Zürich", "Qatar", "dog"]
    (result,) = {tuple(order) for order in model.order(list(permutations(words)), beam)}
    assert sorted(result) == sorted(words)


def test_a_model_of_pure_ties_scores_near_chance(tmp_path):
    model, data = untrained(tmp_path, "corpus.size=40000")
    model.scorer.project.weight.data.zero_()
    gold = data.test_sentences()
    pairs = zip(gold, model.order(gold), strict=True)
    assert np.mean([a == b for pair in pairs for a, b in zip(*pair, strict=True)]) < 0.25
    right, total = model.validation_totals(data.validation_batches()[0])["accuracy"]
    assert right / total < 0.3  # against 1.0 if the gold order broke ties


def test_a_trained_model_orders_held_out_sentences(trained, tmp_path):
    result = trained.results["ordering"]
    assert result["score"] > 0.45 and result["covered"] == result["total"] > 50
    assert 0 < result["metrics"]["exact_match"] < result["score"]
    assert result["metrics"]["bleu"] > 0.2
    overrides = "task=[ordering]", "logger=csv", f"output_dir={tmp_path}"
    again = synvec.evaluate(f"vectors={trained.path}", *overrides)
    assert again.scores == trained.scores


def test_order_keeps_the_spelling_of_unknown_words(trained):
    sentence = run_command("order", f"run={trained.path}", 'text=". Xyzzy The waits"', "beam=4")
    assert sorted(sentence.split()) == [".", "The", "Xyzzy", "waits"]
    assert sentence.endswith(".")


def test_order_names_what_it_cannot_do(trained, tmp_path):
    for run, text, message in [
        (trained, " ", "text is empty"),
        (trained, "a " * 51, "has 51 words"),
        (train(tmp_path), "a dog", "no trained WON"),
    ]:
        with pytest.raises(SynvecError, match=message):
            run_command("order", f"run={run.path}", f'text="{text}"')


def test_training_stops_early_and_exports_the_best_check(tmp_path):
    unsteady = "optimizer.lr=0.3", "optimizer.schedule=constant", "model.validate_every=2"
    job = "model=won", "optimizer.batch_size=16"
    run = train(tmp_path, *job, *unsteady, "model.patience=3")
    rows = [line.split(",") for line in (run.path / "history.csv").read_text().split()]
    losses = [float(value) for _, metric, value in rows if metric == "val/loss"]
    assert np.argmin(losses) == len(losses) - 4
    training = prepared(tmp_path / "again", *job)
    training.model.load_state_dict(torch.load(run.checkpoint)["state_dict"])
    batches = training.data.validation_batches()
    loss = sum(training.model.loss(b).item() for b in batches) / sum(b.n_tokens for b in batches)
    assert loss == pytest.approx(min(losses), rel=1e-4)
    assert np.array_equal(training.model.word_vectors().matrix, run.vectors.matrix)


@pytest.mark.parametrize("sparse", [True, False])
def test_fusion_holds_the_table_near_its_source(tmp_path, sparse):
    source = train(tmp_path, "model=sgns")
    fused = "model=won", "optimizer.batch_size=32", "model.epochs=1"
    fused += (f"model.fuse_with={source.path}",)
    held, free = (
        train(tmp_path, *fused, f"model.sparse={sparse}", f"model.fusion_weight={weight}")
        for weight in (10, 0)
    )
    near, far = (np.linalg.norm(r.vectors.matrix - source.vectors.matrix) for r in (held, free))
    assert near < far / 3


def test_one_command_trains_sgns_and_then_fuses(tmp_path):
    assert compose("train", ["model=won_fused"]).model.pretrain == ["model=sgns"]
    job = "model=won_fused", "model.pretrain=['model=sgns','model.epochs=3']"
    fused = train(tmp_path, *job, "seed=4")
    sgns, _ = runs_in(tmp_path)
    assert (sgns.record["labels"]["model"], sgns.record["seed"]) == ("sgns", 4)
    defaults = "model.epochs=3", "model.subsample=3e-4", "postprocess.center=true"
    assert sgns.path == train(tmp_path, "model=sgns", *defaults, "seed=4").path
    cosines = (fused.vectors.unit_matrix * sgns.vectors.unit_matrix).sum(axis=1)
    assert cosines.mean() > 0.8
    assert train(tmp_path, *job, "seed=5").record["group"] == fused.record["group"]


@pytest.mark.parametrize(
    ("dim", "message"), [(5, "5 wide, but model.dim is 12"), (12, "too little")]
)
def test_unfit_fusion_vectors_are_reported_before_training(tmp_path, dim, message):
    words = Vocabulary(["dog", "hund"])
    synvec.WordVectors(words, np.ones((2, dim)), Normalization()).save(tmp_path / "other")
    with pytest.raises(SynvecError, match=message):
        train(tmp_path, "model=won", f"model.fuse_with={tmp_path / 'other'}")
    assert not list(tmp_path.glob("runs/*/checkpoints"))


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.names.add(operation.overloadpacket.__name__)
        return operation(*args, **kwargs or {})


@pytest.mark.parametrize("job", ["model=won", "model=won model.feed=argmax", "model=lstmlm"])
def test_a_step_has_no_operation_that_makes_a_host_wait_for_its_gpu(tmp_path, monkeypatch, job):
    monkeypatch.setattr("synvec.optim.smorms3._suits_kernel", lambda _: False)  # as on a GPU
    training = prepared(tmp_path, *job.split(), "optimizer.weight_decay=1e-6")
    model, batch = training.model, training.data.batch(0, 0)
    optimizer, before = model.update_rule.optimizer(model), model.table.detach().clone()
    model.trainer = SimpleNamespace(optimizers=[optimizer])
    with Operations() as seen:
        model.training_step(batch, 0).backward()
        model.on_after_backward()
        model.configure_gradient_clipping(optimizer)
        optimizer.step()
    waits = {"_local_scalar_dense", "nonzero", "masked_select", "_unique2", "_coalesce"}
    assert "index_copy_" in seen.names and not seen.names & waits
    moved = (model.table != before).any(1).nonzero()[:, 0]
    assert torch.equal(moved, batch.rows)
