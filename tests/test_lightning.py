"""The models under a user's own Trainer, and Lightning's callbacks and loggers in our jobs."""

import csv
import runpy
import shutil
import sys

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import (
    EarlyStopping,
    GradientAccumulationScheduler,
    ModelCheckpoint,
)
from pytorch_lightning.loggers import CSVLogger

import synvec
from synvec.errors import SynvecError
from tests.support import REPOSITORY, command, toy_overrides, train

QUIET = {"accelerator": "cpu", "enable_progress_bar": False, "enable_model_summary": False}
JOBS = ["gsg", "gbow representation=bound model.export=context", "glove", "ssg", "fasttext"]
JOBS += ["gsg optimizer=sgd context.window=2", "won model.subwords=true", "lstmlm"]
OWN_DDP = """
import sys, torch, synvec
from pytorch_lightning import Trainer
for number, job in enumerate(sys.argv[1:]):
    model, data = synvec.build(*job.split())
    trainer = Trainer(accelerator="cpu", devices=2, strategy="ddp", logger=False)
    trainer.fit(model, data)
    torch.save(model.state_dict(), f"{number}-{trainer.global_rank}.pt")
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(*overrides):
    return synvec.build(*toy_overrides("outputs", *overrides))


def logged(folder):
    (file,) = folder.rglob("metrics.csv")
    with file.open() as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("job", JOBS)
def test_an_own_trainer_gives_the_commands_vectors_and_a_checkpoint_needs_no_corpus(tmp_path, job):
    job = f"model={job}".split()
    model, data = build(*job)
    trainer = Trainer(logger=CSVLogger("logs"), **QUIET)
    trainer.fit(model, data)
    trainer.save_checkpoint("end.ckpt")
    shutil.rmtree("outputs")
    run, loaded = train(tmp_path, *job), type(model).load_from_checkpoint("end.ckpt").word_vectors()
    assert loaded.words == run.vectors.words and np.array_equal(loaded.matrix, run.vectors.matrix)
    loss = pytest.approx(run.record["metrics"]["train/loss"])
    assert trainer.callback_metrics["train/loss"].item() == loss
    assert float(logged(tmp_path / "logs")[-1]["train/loss"]) == loss


@pytest.mark.parametrize(("limit", "steps"), [({"max_steps": 50}, 50), ({"max_epochs": 3}, 96)])
def test_the_rate_falls_over_the_trainers_own_limit(limit, steps):
    trainer = Trainer(**limit, **QUIET)
    trainer.fit(*build())
    assert trainer.global_step == steps and trainer.optimizers[0].param_groups[0]["lr"] < 1e-5


@pytest.mark.parametrize(("model", "metric"), [("gbow", "train/loss"), ("won", "val/loss")])
def test_early_stopping_and_checkpoints_see_each_epochs_figures(model, metric):
    model, data = build(f"model={model}", "model.epochs=9")
    stop, best = EarlyStopping(metric, min_delta=99, patience=2), ModelCheckpoint(monitor=metric)
    trainer = Trainer(callbacks=[stop, best], **QUIET)
    trainer.fit(model, data)
    assert trainer.global_step == 3 * data.steps_per_epoch
    assert best.best_model_score == trainer.callback_metrics[metric]


def test_an_own_trainer_resumes_exactly():
    model, data = build()
    Trainer(callbacks=[ModelCheckpoint("saved", "{step}", every_n_train_steps=40)], **QUIET).fit(
        model, data
    )
    again, data = build()
    Trainer(**QUIET).fit(again, data, ckpt_path="saved/step=40.ckpt")
    assert np.array_equal(again.word_vectors().matrix, model.word_vectors().matrix)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"accumulate_grad_batches": 2}, "optimizer.batch_size"),
        ({"callbacks": [GradientAccumulationScheduler({0: 4})]}, "optimizer.batch_size"),
        ({"gradient_clip_val": 1}, "optimizer.clip_norm"),
        ({"precision": 64}, "float32"),
    ],
)
def test_what_an_own_trainer_cannot_do_is_named(option, message):
    with pytest.raises(SynvecError, match=message):
        Trainer(**option, **QUIET).fit(*build())


@pytest.mark.slow
def test_an_own_ddp_keeps_the_ranks_equal_and_trains_as_ours_does(tmp_path):
    jobs = [["model=gsg"], ["model=won", "optimizer.batch_size=32"]]
    (tmp_path / "script.py").write_text(OWN_DDP)
    arguments = [" ".join(toy_overrides(tmp_path, *job)) for job in jobs]
    done = command("script.py", *arguments, cwd=tmp_path, launcher=[sys.executable])
    assert done.returncode == 0, done.stderr
    ranks = [[torch.load(f"{number}-{rank}.pt") for rank in (0, 1)] for number in (0, 1)]
    for first, second in ranks:
        torch.testing.assert_close(first, second, rtol=0, atol=0)
    ours = torch.load(train(tmp_path, *jobs[1], "trainer=ddp_cpu").checkpoint)["state_dict"]
    torch.testing.assert_close(ranks[1][0], ours)


def test_the_manuals_script_runs(tmp_path):
    script = REPOSITORY / "docs" / "example" / "own_trainer.py"
    assert script.read_text().partition("\n\n")[2] in (REPOSITORY / "docs/lightning.md").read_text()
    runpy.run_path(str(script))
    assert -1 <= float(logged(tmp_path / "logs")[-1]["ws353/score"]) <= 1


def test_a_callback_sees_each_steps_own_loss_and_gets_a_run_of_its_own(tmp_path):
    class Watch(Callback):
        def on_train_batch_end(self, trainer, *_):
            seen.append(trainer.callback_metrics["train/loss"].item())

    seen, plain = [], train(tmp_path)
    run = train(tmp_path, callbacks=[Watch()])
    assert seen == pytest.approx(run.history["train/loss"]) and run.path != plain.path
    assert np.array_equal(run.vectors.matrix, plain.vectors.matrix)
    with pytest.raises(SynvecError, match="other processes"):
        train(tmp_path, "trainer=ddp_cpu", callbacks=[Watch()])


def test_callbacks_come_from_the_group_or_by_their_class(tmp_path):
    rates = "+callbacks.rates._target_=pytorch_lightning.callbacks.LearningRateMonitor"
    stop = "callbacks=[early_stopping]", "+callbacks.early_stopping.min_delta=99", "model.epochs=9"
    run = train(tmp_path, rates, *stop)
    assert run.record["cut_short"] == {"step": 4 * 32, "of": 9 * 32}
    assert run.history["lr-FusedSkipGram"][0] <= 0.025


def test_a_stock_logger_gets_the_curves_and_the_tasks_scores(tmp_path, similarity):
    run = train(tmp_path, *similarity, "logger._target_=pytorch_lightning.loggers.CSVLogger")
    *curve, scores = logged(run.path)
    assert [float(row["train/loss"]) for row in curve] == run.history["train/loss"]
    assert float(scores["similarity/score"]) == pytest.approx(run.scores["similarity"])


def test_tensorboard_reads_a_runs_curves_and_scores(tmp_path, similarity):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    run = train(tmp_path, *similarity, "logger=tensorboard")
    events = EventAccumulator(str(run.path / "tensorboard")).Reload()
    assert [event.step for event in events.Scalars("train/loss")] == list(range(1, 65))
    assert events.Scalars("similarity/score")[0].value == pytest.approx(run.scores["similarity"])


@pytest.mark.parametrize(
    ("override", "ours"),
    [
        ("+trainer.max_epochs=1", "model.epochs"),
        ("+trainer.limit_train_batches=2", "corpus.max_sentences"),
        ("+trainer.gradient_clip_val=1e-6", "optimizer.clip_norm"),
        ("+trainer.max_steps=999", "model.epochs"),
        ("+ckpt_path=x", "model.init_from"),
    ],
)
def test_a_key_that_cannot_be_honoured_is_refused_with_ours(tmp_path, override, ours):
    with pytest.raises(SynvecError, match=ours):
        train(tmp_path, override)
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("limit", ["max_steps=3", "fast_dev_run=true", "max_time={seconds:0}"])
def test_a_run_that_is_cut_short_says_so(tmp_path, caplog, limit):
    cut = train(tmp_path, f"+trainer.{limit}").record["cut_short"]
    assert cut["step"] <= 3 and cut["of"] == 64 and "cut short" in caplog.text


@pytest.mark.parametrize("model", ["fasttext", "glove", "won"])
def test_scores_while_training_are_curves_that_change_no_vector(tmp_path, model):
    job = f"model={model}", "task=[tagging]", "model.epochs=3"
    job += (f"task.tagging.path={REPOSITORY / 'tests/released/inputs/entities.txt'}",)
    plain, scored = train(tmp_path / "a", *job), train(tmp_path / "b", *job, "score_every=2")
    assert len(scored.history["val/tagging"]) == 2 and scored.path.name == plain.path.name
    assert np.array_equal(scored.vectors.matrix, plain.vectors.matrix)


def test_what_watches_a_score_is_called_after_each_one_and_no_sooner(tmp_path, similarity):
    class Pruner(Callback):
        def on_validation_end(self, trainer, model):
            seen.append((trainer.global_step, trainer.callback_metrics["val/similarity"].item()))

    seen, stop = [], EarlyStopping("val/similarity", min_delta=9, patience=2, mode="max")
    job = *similarity, "score_every=2", "model.epochs=9"
    run = train(tmp_path, *job, callbacks=[stop, Pruner()])
    steps, scores = zip(*seen, strict=True)
    assert steps == (64, 128, 192) and scores == pytest.approx(run.history["val/similarity"])
