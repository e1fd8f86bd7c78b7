"""Tasks under a user's own Trainer, and inside a running fit."""

import csv
import importlib.util
import random
import signal

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.demos.boring_classes import BoringModel
from pytorch_lightning.loggers import CSVLogger

from synvec.errors import SynvecError
from tests.tasks.making import CONF, PROTOCOLS, make_task, write

QUIET = {"enable_progress_bar": False, "enable_checkpointing": False, "enable_model_summary": False}


def rows_in(logger):
    with open(logger.experiment.metrics_file_path) as stream:  # noqa: PTH123
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_users_trainer_gets_and_logs_the_scores_of_run(name, settings, learnt, tmp_path):
    task, logger = make_task(name, **settings[name]), CSVLogger(tmp_path)
    [logged] = Trainer(logger=logger, **QUIET).test(task.bind(learnt), verbose=False)
    result = make_task(name, **settings[name]).run(learnt)
    expected = {"score": result.score, "low": result.interval[0], "high": result.interval[1]}
    expected |= {"coverage": result.covered / result.total} | result.metrics
    assert logged == pytest.approx({f"{name}/{key}": value for key, value in expected.items()})
    assert float(rows_in(logger)[0][f"{name}/score"]) == pytest.approx(result.score)
    assert task.result == result


@pytest.mark.parametrize("precision", ["bf16-mixed", "64-true"])
def test_the_trainers_precision_does_not_change_a_score(precision, settings, learnt):
    task = make_task("mlp_pos", **settings["mlp_pos"])
    Trainer(precision=precision, logger=False, **QUIET).test(task.bind(learnt), verbose=False)
    assert task.result == task.run(learnt)


def test_a_users_own_task_runs_under_a_trainer(learnt, tmp_path):
    spec = importlib.util.spec_from_file_location(
        "parts", CONF.parent / "docs/example/odd_one_out.py"
    )
    spec.loader.exec_module(parts := importlib.util.module_from_spec(spec))
    task = parts.OddOneOut(path=write(tmp_path / "odd.txt", "dog fox in\ndog zzz in\n"))
    trainer = Trainer(logger=False, **QUIET)
    with pytest.raises(SynvecError, match=r"Call its bind\(vectors\)"):
        trainer.test(task)
    [logged] = trainer.test(task.bind(learnt), verbose=False)
    assert (logged["oddoneout/score"], logged["oddoneout/coverage"]) == (1, 0.5)
    assert trainer.test(task.bind(learnt, shared=[]), verbose=False)[0]["oddoneout/coverage"] == 0


def process_state():
    draws = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
    handlers = [signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)]
    modes = torch.is_grad_enabled(), torch.is_inference_mode_enabled()
    return draws, handlers, modes, torch.distributed.is_initialized()


def test_scoring_inside_a_fit_logs_a_curve_and_changes_nothing(settings, learnt, tmp_path):
    tasks = [make_task(name, **settings[name]) for name in ("similarity", "parse")]
    tasks[0].coverage = lambda _: (random.randint(1, 9), int(torch.randint(9, 99, ())))  # it draws

    class Scorer(Callback):
        def on_validation_end(self, trainer, _):
            before = process_state()
            for task in tasks:
                task.run(learnt, loggers=trainer.loggers, step=trainer.global_step)
            assert process_state() == before

    logger, limits = CSVLogger(tmp_path), {"limit_train_batches": 2, "num_sanity_val_steps": 0}
    store = torch.distributed.FileStore(str(tmp_path / "store"), 1)
    torch.distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
    try:
        Trainer(max_epochs=2, callbacks=[Scorer()], logger=logger, **limits, **QUIET).fit(
            BoringModel()
        )
    finally:
        torch.distributed.destroy_process_group()
    assert [row["step"] for row in rows_in(logger) if row["parse/score"]] == ["2", "4"]
