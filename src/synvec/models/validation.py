"""The callback that validates on held-out sentences, keeps the best weights and stops early."""

import math
from collections import defaultdict
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer

from synvec.models.progress import Mean


class Validation(Callback):
    """Validates every `every` steps, or once an epoch if that is None, and after the last step.

    It runs within the step, unlike Lightning's own loop, so that no checkpoint can fall
    between a step and its validation.
    """

    def __init__(self, every: int | None, patience: int | None) -> None:
        self.every = every
        self.patience = patience or math.inf
        self.best_metrics: dict[str, float] = {}
        self._best_weights: dict[str, torch.Tensor] = {}
        self._checks_since_best = 0

    @property
    def is_out_of_patience(self) -> bool:
        return self._checks_since_best >= self.patience

    def state_dict(self) -> dict[str, Any]:
        return {
            key: vars(self)[key] for key in ("best_metrics", "_best_weights", "_checks_since_best")
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)

    def on_train_start(self, trainer: Trainer, model: Any) -> None:
        trainer.should_stop |= self.is_out_of_patience

    def on_train_batch_end(self, trainer: Trainer, model: Any, *_: Any) -> None:
        step = trainer.global_step
        if step % (self.every or model.data.steps_per_epoch) and step < model.planned_steps:
            return
        metrics = trainer.strategy.broadcast(_validate(trainer, model))
        model.report_validation(metrics)
        self._checks_since_best += 1
        if metrics["val/loss"] < self.best_metrics.get("val/loss", math.inf):
            self.best_metrics = metrics | {"val/step": step}
            self._checks_since_best = 0
            self._best_weights = {k: v.to("cpu", copy=True) for k, v in model.state_dict().items()}
        trainer.should_stop |= self.is_out_of_patience

    def on_fit_end(self, trainer: Trainer, model: Any) -> None:
        if self._best_weights:
            model.load_state_dict(self._best_weights)
            self._best_weights = {}  # the last checkpoint need not hold them twice


@torch.no_grad()
def _validate(trainer: Trainer, model: Any) -> dict[str, float]:
    means: dict[str, Mean] = defaultdict(Mean)
    with trainer.precision_plugin.val_step_context():
        for batch in model.data.validation_batches():
            batch = trainer.strategy.batch_to_device(batch)
            for name, (total, count) in model.validation_totals(batch).items():
                means[name].add(float(total), count)
    return {f"val/{name}": mean.value for name, mean in means.items()}
