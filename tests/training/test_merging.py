"""Ranks as threads over gloo, beside a merge of whole tables."""

import lzma
from itertools import islice

import pytest
import torch

from benchmarks.simulated_ranks import on_ranks, simulate
from synvec.config.composing import compose
from synvec.jobs.scoring import Scoring
from synvec.optim import merging
from synvec.optim.curvature import Curvature
from tests.support import prepared, text_corpus, toy_overrides

# Subwords on neither side, on the inputs, and on the predicted words.
JOBS = ["gbow", "cwindow model.subwords=true", "gsg representation=bound model.subwords=true"]


def state(optimizer):
    return optimizer.tables + optimizer._accumulators()


def merged_plainly(folder, job):
    training = prepared(folder, *job)
    model, data = training.model, training.data
    data.prepare(data.corpus, data.store, 1, 2)
    optimizer = model.update_rule.optimizer(model)
    for batches in zip(data.batches(rank=0), data.batches(rank=1), strict=True):
        starts, changes = [x.clone() for x in state(optimizer)], []
        for batch in batches:
            optimizer.train_on(batch)
            changes.append([x - start for x, start in zip(state(optimizer), starts, strict=True)])
            for x, start in zip(state(optimizer), starts, strict=True):
                x.copy_(start)
        for number, x in enumerate(state(optimizer)):
            own = torch.stack([change[number] for change in changes])
            agreement = own.sum(0).square().sum(1) / own.square().sum(2).sum(0).clamp(1e-30)
            is_table = number < len(optimizer.tables) and optimizer._accumulators()
            x += own.sum(0) / (agreement.clamp(min=1)[:, None] if is_table else 1)
    return state(optimizer)


@pytest.mark.parametrize("subwords", ["false", "true"])
def test_merging_gloves_used_rows_in_chunks_is_merging_all(tmp_path, monkeypatch, subwords):
    monkeypatch.setitem(merging._CHUNK_BYTES, "cpu", 8000)
    monkeypatch.setattr(merging, "ROWS_PER_STEP", 10**9)  # so that no row waits
    job = "model=glove", f"model.subwords={subwords}", "model.epochs=1"
    expected = merged_plainly(tmp_path, job)
    for _, optimizer in simulate(2, toy_overrides(tmp_path, *job)):
        torch.testing.assert_close(state(optimizer), expected, rtol=0, atol=0)


@pytest.mark.parametrize("model", JOBS)
def test_without_curvature_the_used_rows_changes_add_up(tmp_path, monkeypatch, model):
    monkeypatch.setitem(merging._CHUNK_BYTES, "cpu", 8000 if model == "gbow" else 2**17)
    monkeypatch.setattr(merging, "ROWS_PER_STEP", 10**9)
    monkeypatch.setattr(Curvature, "damp_", lambda self, total, updates, ranks: total)
    job = *f"model={model}".split(), "optimizer.schedule=constant", "model.epochs=1"
    expected = merged_plainly(tmp_path, job)
    for _, optimizer in simulate(2, toy_overrides(tmp_path, *job)):
        torch.testing.assert_close(state(optimizer), expected, rtol=0, atol=0)


@pytest.mark.parametrize("model", ["ssg", "fasttext", "glove model.subwords=true"])
def test_rows_that_waited_are_equal_in_the_end(tmp_path, monkeypatch, model):
    monkeypatch.setattr(merging, "ROWS_PER_STEP", 20)
    job = *f"model={model}".split(), "model.epochs=1"
    (first, one), (_, two), (_, three) = simulate(3, toy_overrides(tmp_path, *job))
    for other in (two, three):
        torch.testing.assert_close(state(one), state(other), rtol=0, atol=0)
    assert first.words.isfinite().all() and not one.tables[1][:, 12:].any()
    assert not torch.equal(first.words, prepared(tmp_path, *job).model.words)


def test_the_bytes_follow_the_updates_and_not_the_tables():
    def bytes_of_a_step(group, size):
        merger, tables = merging.Merger(), [torch.ones(size, 4), torch.ones(size, 4)]
        merger.group = group
        merger.snapshot(tables, [], [size, size])
        updates = torch.zeros(size)
        updates[:10] = 1
        updates[0] = 4 * merging.ROWS_PER_STEP  # beside which the other nine rows can wait
        merger.schedule([updates, updates.clone()], 0.1)
        group.reduced_bytes = 0
        merger.merge(1, ends_epoch=False)
        return group.reduced_bytes

    sent = on_ranks(2, lambda group: [bytes_of_a_step(group, size) for size in (10, 10_000)])
    assert sent == [[2 * 16] * 2] * 2


@pytest.mark.parametrize("updates", [1.0, 300.0, 1e5])
def test_damping_gives_one_processs_path_down_a_quadratic_loss(updates):
    random, ranks, rate = torch.Generator().manual_seed(0), 4, 0.05
    vectors, target = torch.randn(9, 6, generator=random), torch.randn(1, 6, generator=random)
    moments = vectors.T @ vectors / 9

    def change(updates):
        return target - target @ torch.matrix_exp(-0.1 * rate * updates * moments)

    total = ranks * change(updates / ranks)
    found = Curvature.from_moments(moments, rate).damp_(total, torch.tensor([updates]), ranks)
    torch.testing.assert_close(found, change(updates), rtol=1e-3, atol=1e-5)


@pytest.mark.slow
def test_several_processes_score_as_one_does_on_real_text(tmp_path, real_data):
    with lzma.open(real_data / "corpus" / "english.txt.xz", "rt", encoding="utf-8") as stream:
        corpus = text_corpus(tmp_path, "".join(islice(stream, 120_000)))
    job = (
        *corpus[:3],
        "model.dim=48",
        "model.epochs=4",
        "context.window=5",
        "model.subsample=1e-4",
        "threads=1",
        "task=[men]",
        "+unknown=skip",
    )
    job += f"output_dir={tmp_path}", f"data_dir={real_data}"
    dev = Scoring(compose("train", job), split="dev")
    one, two, four = (
        dev.scores_of(simulate(n, job)[0][0].word_vectors())["men"] for n in (1, 2, 4)
    )
    assert one > 0.25 and min(two, four) > one - 0.02
