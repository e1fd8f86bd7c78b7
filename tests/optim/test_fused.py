"""Each kernel against the model's autograd loss, stepped one example at a time."""

import copy

import numpy as np
import pytest
import torch

from benchmarks.compiled_races import CompiledRaces
from benchmarks.simulated_gpu import SimulatedGPU
from synvec.data.batches import BagBatch, Cooccurrences
from synvec.optim.fused_bags import FusedBagOfWords
from tests.support import prepared

BAG_MODELS = [
    "model=gsg",
    "model=gsg model.negatives=11 model.dim=37",
    "model=gsg model.negatives=0 model.dim=1",
    "model=gbow model.pooling=word2vec",
    "model=gbow model.pooling=mean",
    "model=gbow model.pooling=sum",
    "model=cwindow",
]
RATE = 0.3


@pytest.fixture(params=["numba", "triton"])
def backend(request):
    if request.param == "triton":
        pytest.importorskip("triton")
    return request.param


def randomised(folder, overrides, backend):
    """A model with sizeable weights and its fused optimizer, and a twin for autograd."""
    model = prepared(folder, *overrides.split(), "optimizer.in_flight=1").model
    for table in model.parameters():
        table.data[:, : model.dim].normal_(std=0.6)
    twin = copy.deepcopy(model, {id(model.data): model.data})
    if backend == "triton" and torch.cuda.is_available():
        model.cuda()
    optimizer = model.update_rule.optimizer(model)
    optimizer.uses_triton = backend == "triton"
    optimizer.param_groups[0]["lr"] = RATE
    return model, optimizer, twin


def random_bags(n_targets, sizes):
    """Rows repeat between bags and not within one, where a kernel sees its own updates."""
    random = np.random.default_rng(0)
    targets = [random.choice(20, n_targets, replace=False) for _ in sizes]
    contexts = np.concatenate([random.choice(40, size, replace=False) for size in sizes])
    labels = np.concatenate([np.arange(size) % 4 for size in sizes])
    ids = (torch.tensor(np.array(x), dtype=torch.int32) for x in (targets, contexts, labels))
    return BagBatch(next(ids), torch.tensor(np.cumsum([0, *sizes])), *ids, n_tokens=len(sizes))


def bag(batch, index):
    first, last = batch.offsets[index : index + 2]
    pairs = batch.contexts[first:last], batch.labels[first:last]
    return BagBatch(batch.targets[index : index + 1], torch.tensor([0, last - first]), *pairs, 1)


def loss_and_gradients(model, batch):
    loss = model.loss(batch)
    return loss.item(), [g.to_dense() for g in torch.autograd.grad(loss, list(model.parameters()))]


def assert_same(model, twin, loss, found):
    assert found.item() == pytest.approx(float(loss), rel=1e-4)
    for table, expected in zip(model.parameters(), twin.parameters(), strict=True):
        torch.testing.assert_close(table.cpu(), expected, rtol=1e-3, atol=2e-4)
        assert table.shape[1] in (1, model.dim)


@pytest.mark.parametrize("overrides", BAG_MODELS)
def test_a_kernel_is_sgd_on_the_loss(tmp_path, overrides, backend):
    model, optimizer, twin = randomised(tmp_path, overrides, backend)
    batch = random_bags(1 + model.data.negatives, sizes=[3, 1, 0, 4, 2, 4, 0])
    found = optimizer.train_on(batch)
    total = 0
    for index in range(len(batch.targets)):
        loss, gradients = loss_and_gradients(twin, bag(batch, index))
        total += loss
        for table, gradient in zip(twin.parameters(), gradients, strict=True):
            table.data -= RATE * gradient
    assert_same(model, twin, total, found)


SUBWORD_MODELS = ["gsg", "fasttext", "gbow", "gbow model.export=context", "cwindow"]


@pytest.mark.parametrize("model", SUBWORD_MODELS)
def test_with_subwords_a_kernel_is_sgd_on_the_loss(tmp_path, model, backend):
    overrides = f"model={model} model.subwords=true model.buckets=50"  # so that words share rows
    model, optimizer, twin = randomised(tmp_path, overrides, backend)
    # So that every row takes all of its words' changes.
    optimizer.ngram_rate_limit = optimizer.relaxed_ngram_rate_limit = 99
    batch = random_bags(1 + model.data.negatives, sizes=[3, 1, 4])
    for index in range(len(batch.targets)):
        found = optimizer.train_on(bag(batch, index))
        loss, gradients = loss_and_gradients(twin, bag(batch, index))
        for table, gradient in zip(twin.parameters(), gradients, strict=True):
            table.data -= RATE * gradient
        assert_same(model, twin, loss, found)


@pytest.mark.parametrize("model", ["gsg", "sgns", "glove", "glove model.export=context"])
def test_a_segment_is_composed_once_and_its_changes_go_to_all_subword_rows(
    tmp_path, model, backend
):
    overrides = f"model={model} model.subwords=true model.buckets=50"
    model, optimizer, twin = randomised(tmp_path, overrides, backend)
    batch = random_bags(6, sizes=[3, 1, 4, 2] * 3)
    if "glove" in overrides:
        ids = (batch.contexts[:24].view(2, 12) // 4).sort().values  # as a CPU would group them
        batch = Cooccurrences(*ids, torch.arange(1.0, 13), 12)
    plain = twin.update_rule.optimizer(twin)
    optimizer.segment_tokens = plain.segment_tokens = 4  # three segments
    found = optimizer.train_on(batch)
    plain.param_groups[0]["lr"] = RATE
    assert_same(model, twin, SimulatedGPU(**vars(twin.update_rule)).loss(twin, plain, batch), found)


@pytest.mark.parametrize("model", ["gsg", "gbow", "cwindow"])
def test_triton_trains_each_row_at_its_own_scale_of_the_rate(tmp_path, model):
    pytest.importorskip("triton")
    model, optimizer, twin = randomised(tmp_path, f"model={model}", "triton")
    plain, batch = twin.update_rule.optimizer(twin), random_bags(6, sizes=[3, 1, 4])
    scales = [torch.rand(len(table)) for table in plain.tables]
    plain.param_groups[0]["lr"], plain.rate_scales = RATE, lambda *_: scales
    optimizer.rate_scales = lambda *_: [scale.to(model.device) for scale in scales]
    found = optimizer.train_on(batch)
    assert_same(model, twin, SimulatedGPU(**vars(twin.update_rule)).loss(twin, plain, batch), found)


@pytest.mark.parametrize(
    ("model", "subwords"),
    [
        ("gsg", True),
        ("sgns", True),
        ("gbow", False),
        ("gbow model.pooling=mean", True),
        ("cwindow", False),
    ],
)
def test_both_simulations_of_races_agree(tmp_path, model, subwords, monkeypatch):
    monkeypatch.setattr("synvec.optim.fused._MIN_EXAMPLES_PER_PROGRAM", 1)
    job = f"model={model} model.subwords={subwords} model.buckets=50"
    model, optimizer, twin = randomised(tmp_path, job, "numba")
    plain, batch = twin.update_rule.optimizer(twin), random_bags(6, sizes=[3, 1, 4, 2] * 4)
    plain.param_groups[0]["lr"], plain.in_flight, optimizer.in_flight = RATE, 3, 3
    found = CompiledRaces(**vars(model.update_rule)).loss(model, optimizer, batch)
    assert_same(model, twin, SimulatedGPU(**vars(twin.update_rule)).loss(twin, plain, batch), found)


@pytest.mark.parametrize("model", ["gsg", "gbow"])
def test_private_rows_train_like_others_and_their_changes_are_averaged_over_the_threads(
    tmp_path, model
):
    model, optimizer, twin = randomised(tmp_path, f"model={model}", "numba")
    before, plain = [table.clone() for table in optimizer.tables], twin.update_rule.optimizer(twin)
    plain.param_groups[0]["lr"], optimizer.threads, optimizer.private_rows = RATE, 3, 10
    batch = random_bags(6, sizes=[4])  # one bag, so that the threads cannot race
    batch.contexts[:] = torch.tensor([30, 9, 10, 2])
    assert optimizer.train_on(batch) == plain.train_on(batch)
    for found, old, new in zip(optimizer.tables, before, plain.tables, strict=True):
        assert not torch.equal(old[:10], new[:10])
        torch.testing.assert_close(found, torch.cat([old.lerp(new, 1 / 3)[:10], new[10:]]))


@pytest.mark.parametrize("model", ["gsg", "gbow"])
def test_a_bag_larger_than_a_tile_trains_all_its_pairs(tmp_path, model):
    model, optimizer, twin = randomised(tmp_path, f"model={model}", "numba")
    optimizer.param_groups[0]["lr"] = 1e-4  # so that several steps are as good as one
    batch = random_bags(6, sizes=[39])
    optimizer.train_on(batch)
    _, gradients = loss_and_gradients(twin, batch)
    for table, before, gradient in zip(
        model.parameters(), twin.parameters(), gradients, strict=True
    ):
        torch.testing.assert_close((before - table) / 1e-4, gradient, rtol=0.01, atol=0.01)


def test_the_glove_kernel_is_adagrad_on_the_loss(tmp_path, backend):
    model, optimizer, twin = randomised(tmp_path, "model=glove", backend)
    words, contexts = torch.randint(4, (2, 12), dtype=torch.int32)
    counts = torch.tensor([0.2, 1, 3, 9.5, 10, 400] * 2)
    found = optimizer.train_on(Cooccurrences(words, contexts, counts, 12))
    total, squares = 0, [torch.ones_like(table) for table in twin.parameters()]
    for cell in torch.arange(12)[:, None]:
        loss, gradients = loss_and_gradients(
            twin, Cooccurrences(words[cell], contexts[cell], counts[cell], 1)
        )
        total += loss
        for table, gradient, seen in zip(twin.parameters(), gradients, squares, strict=True):
            table.data -= RATE * gradient / seen.sqrt()
            seen += (RATE * gradient) ** 2
    assert_same(model, twin, total, found)


@pytest.mark.parametrize("n_bags", [9000, 30_000])  # a bag for each token, or for each pair
def test_a_gpu_has_no_more_segments_to_launch_than_a_cpu_trains(tmp_path, n_bags):
    _, optimizer, _ = randomised(tmp_path, "model=fasttext", "numba")
    optimizer.in_flight = "auto"
    batch = BagBatch(torch.zeros(n_bags, 6, dtype=torch.int32), None, None, None, n_tokens=9000)
    cuts = optimizer.gpu_segment_bounds(batch)
    assert len(cuts) - 1 == 3  # of 4,096 tokens at most
    assert cuts[0] == 0 and cuts[-1] == len(batch.targets)


def test_glove_trains_each_cell_once_when_it_groups_them_for_subwords(tmp_path):
    _, optimizer, twin = randomised(tmp_path, "model=glove model.subwords=true", "numba")
    optimizer.param_groups[0]["lr"], optimizer.threads, optimizer.segment_tokens = 0, 2, 50
    batch = twin.data.batch(0, 0)
    assert optimizer.train_on(batch).item() == pytest.approx(twin.loss(batch).item(), rel=1e-5)


def test_parallel_workers_train_each_example_once(tmp_path, backend, monkeypatch):
    monkeypatch.setattr("synvec.optim.fused._MIN_EXAMPLES_PER_PROGRAM", 4)
    _, optimizer, twin = randomised(tmp_path, "model=gsg", backend)
    optimizer.threads = optimizer.in_flight = 5
    optimizer.param_groups[0]["lr"] = 0
    batch = random_bags(6, sizes=[2, 3, 1] * 7)
    found = optimizer.train_on(batch)
    assert found.item() == pytest.approx(twin.loss(batch).item(), rel=1e-5)


@pytest.mark.parametrize(("divide_gradient", "expected"), [(True, 0.25), (False, 0.5)])
def test_the_two_readings_of_cbow(divide_gradient, expected):
    contexts, words = torch.zeros(2, 2), torch.eye(1, 2)
    settings = {"lr": 1, "threads": 1, "in_flight": 1}
    optimizer = FusedBagOfWords(
        [contexts, words], average=True, divide_gradient=divide_gradient, **settings
    )
    ids = torch.arange(2, dtype=torch.int32)
    optimizer.train_on(BagBatch(ids[None, :1], torch.tensor([0, 2]), ids, ids, 1))
    torch.testing.assert_close(contexts[:, :2], torch.tensor([[expected, 0.0]] * 2))


@pytest.mark.parametrize("name", ["gsg", "gbow", "cwindow"])
@pytest.mark.parametrize("n_bags", [0, 3])
def test_a_batch_without_contexts_changes_nothing(tmp_path, name, n_bags):
    model, optimizer, twin = randomised(tmp_path, f"model={name}", "numba")
    none, targets = torch.zeros(0, dtype=torch.int32), torch.ones(n_bags, 6, dtype=torch.int32)
    batch = BagBatch(targets, torch.zeros(n_bags + 1, dtype=torch.int64), none, none, 3)
    found = optimizer.train_on(batch)
    assert found == twin.loss(batch) == 0
    assert all(map(torch.equal, model.parameters(), twin.parameters()))


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b._replace(contexts=b.contexts + 10_000),
        lambda b: b._replace(targets=-b.targets),
        lambda b: b._replace(labels=b.labels + 4),
        lambda b: b._replace(contexts=b.contexts.long()),
        lambda b: b._replace(offsets=torch.tensor([0, 9, 5])),
        lambda b: b._replace(offsets=torch.tensor([0, 2, 6])),
    ],
)
def test_a_batch_out_of_bounds_never_reaches_a_kernel(tmp_path, damage):
    _, optimizer, _ = randomised(tmp_path, "model=cwindow", "numba")
    with pytest.raises(ValueError, match="cannot run a fused kernel"):
        optimizer.train_on(damage(random_bags(6, sizes=[2, 3])))
