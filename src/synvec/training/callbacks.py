"""The callbacks that a job adds: a progress bar, curves of dev scores, and a deadline."""

import math
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

from pytorch_lightning import Callback, Trainer
from tqdm import tqdm

from synvec.errors import OutOfTime
from synvec.models.progress import is_check_step
from synvec.vectors.word_vectors import WordVectors


class EpochBar(Callback):
    """Draws one bar for all epochs, where Lightning's would draw one for each."""

    def on_train_start(self, trainer: Trainer, model: Any) -> None:
        self._bar = tqdm(
            total=trainer.max_steps,
            initial=trainer.global_step,
            mininterval=0.2 if sys.stderr.isatty() else 30,
            bar_format="{percentage:3.0f}%|{bar:20}| {desc}{remaining} left",
        )

    def on_train_batch_end(self, trainer: Trainer, model: Any, *_: Any) -> None:
        if not is_check_step(trainer, model):
            return
        step = trainer.global_step
        data = model.data
        metrics = model.progress.metrics
        speed = tqdm.format_sizeof(metrics["train/tokens_per_second"])
        epoch = f"epoch {math.ceil(step / data.steps_per_epoch)}/{data.epochs}"
        loss = f"loss {metrics['train/loss']:.3f}"
        self._bar.set_description_str(f"{epoch}, {speed} tokens/s, {loss}, ", refresh=False)
        self._bar.update(step - self._bar.n)

    def on_train_end(self, trainer: Trainer, model: Any) -> None:
        self._bar.close()

    def on_exception(self, trainer: Trainer, model: Any, exception: BaseException) -> None:
        if hasattr(self, "_bar"):
            self._bar.close()


class ScoreCurves(Callback):
    """Logs `val/<task>` every so many epochs, and after the last step. Rank 0 does the scoring."""

    def __init__(
        self, epochs: float, tasks: Iterable[str], score: Callable[[WordVectors], dict[str, float]]
    ) -> None:
        self._epochs = epochs
        self._score = score
        self._names = {f"val/{task}" for task in tasks}

    def on_train_start(self, trainer: Trainer, model: Any) -> None:
        """Make a callback that monitors a score act on each new one, and not after each epoch."""
        for callback in trainer.callbacks:  # type: ignore[attr-defined]
            if getattr(callback, "monitor", None) in self._names:
                callback._check_on_train_epoch_end = callback._save_on_train_epoch_end = False

    def on_train_batch_end(self, trainer: Trainer, model: Any, *_: Any) -> None:
        step = trainer.global_step
        every = max(1, round(self._epochs * model.data.steps_per_epoch))
        if step % every and step != trainer.max_steps:
            return
        with model.progress.paused():
            scores = self._score(model.word_vectors()) if trainer.is_global_zero else {}
            scores = trainer.strategy.broadcast(scores)
        model.report_validation({f"val/{task}": score for task, score in scores.items()})


class Deadline(Callback):
    """Stops training at a given time. Unlike Lightning's `Timer`, it leaves the run unfinished."""

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline

    def on_train_batch_end(self, trainer: Trainer, model: Any, *_: Any) -> None:
        is_late = trainer.strategy.reduce_boolean_decision(
            time.monotonic() > self._deadline, all=False
        )
        if is_late and trainer.global_step < trainer.max_steps:
            raise OutOfTime(
                f"tune stopped it at step {trainer.global_step}, to keep to its budget."
            )
