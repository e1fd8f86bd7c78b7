import pytest
import torch

from tests.support import prepared, train


def test_the_full_loss_predicts_each_word_from_those_before(tmp_path):
    training = prepared(tmp_path, "model=lstmlm", "model.softmax=full", "model.init_std=1")
    model, (batch,) = training.model, training.data.validation_batches()
    expected = 0
    for rows, mask in zip(batch.rows[batch.ordered], batch.mask, strict=True):
        for place, row in enumerate(rows[mask]):
            state = model.lstm(torch.cat([model.start[None], model.table[rows[:place]]]))[0][-1]
            expected -= (model.outputs @ state + model.biases[:, 0]).log_softmax(0)[row].item()
    assert model.loss(batch).item() == pytest.approx(expected, rel=1e-4)
    assert model.validation_totals(batch)["loss"][0].item() == pytest.approx(expected, rel=1e-4)


def test_the_sampled_softmax_learns_about_as_good_a_model(tmp_path):
    job = "model=lstmlm", "optimizer.batch_size=16", "model.epochs=3"
    full, sampled = (train(tmp_path, *job, f"model.softmax={s}") for s in ("full", "sampled"))
    losses = [run.record["metrics"]["val/loss"] for run in (full, sampled)]
    assert losses[1] == pytest.approx(losses[0], abs=0.2)
