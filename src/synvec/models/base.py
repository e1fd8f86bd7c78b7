"""The base class of all models, which any Lightning Trainer can train."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.callbacks import GradientAccumulationScheduler, ProgressBar
from pytorch_lightning.strategies import DDPStrategy
from torch import Tensor, nn
from torch.optim import Optimizer

from synvec import migration
from synvec.data.base import TrainingData
from synvec.errors import SynvecError, place_of
from synvec.models.merges import Merges
from synvec.models.progress import Progress
from synvec.models.tables import EmbeddingTables
from synvec.optim.update_rules import UpdateRule

_UNSET_EPOCHS = (None, -1, 1000)  # Lightning makes it 1000 when a Trainer is given no limit


class EmbeddingModel(EmbeddingTables, LightningModule):
    """A model. Its constructor checks the settings, and `build` makes the parameters from data."""

    checkpoint_use: ClassVar[str | None] = None  # why `synvec clean` must leave a checkpoint
    mixed_precision: ClassVar[bool] = False  # whether `trainer.precision` applies
    has_kernel: ClassVar[bool] = False  # whether a fused kernel computes its `loss`
    planned_steps: int  # over which the learning rate decays
    step_loss: Tensor  # of the last step, summed over its examples
    progress: Progress

    def __init__(
        self,
        *,
        dim: int,
        update_rule: UpdateRule | None = None,
        ngrams: Sequence[int] | None = None,
    ) -> None:
        LightningModule.__init__(self)
        EmbeddingTables.__init__(self, dim, ngrams)
        self.save_hyperparameters(ignore="update_rule")
        for name in [name for name, value in self.hparams.items() if not _is_plain(value)]:
            del self.hparams[name]  # torch's safe loader would refuse the whole checkpoint
        self.update_rule = update_rule or UpdateRule(lr=1, schedule="constant")
        self.follows_trainer = True  # whether a Trainer's limits take the place of model.epochs

    def data_needs(self) -> dict[str, Any]:
        """Return keywords that the data module needs beyond the user's settings."""
        return {}

    def check_data(self, data: Any) -> None:
        """Refuse data that the model cannot use, before any of it is prepared."""

    def build(self, data: Any) -> None:
        """Make the parameters, whose sizes depend on the prepared data."""
        self.data: TrainingData = data
        self.vocabulary = data.vocabulary
        self.normalization = data.corpus.normalization

    def own_callbacks(self) -> list[Callback]:
        """Make the callbacks that must see each step before a user's do."""
        self.progress = Progress()
        return [Merges(), self.progress]

    def metrics(self) -> dict[str, float]:
        """Return the metrics of the exported model, which the run stores."""
        return self.progress.metrics

    def chance_loss(self) -> float:
        """Return an example's loss at chance level. A loss far above it means divergence."""
        return math.inf

    @property
    def has_converged(self) -> bool:
        """Whether the model's own rule ended training early."""
        return False

    def save_extra_files(self, run: Path) -> None:
        """Write to a run's folder what the trained model needs and a checkpoint lacks."""

    def load_extra_files(self, run: Path) -> None:
        """Read what `save_extra_files` wrote."""

    def loss(self, batch: Any) -> Tensor:
        """Return the loss, summed over the batch's examples."""
        raise NotImplementedError

    def checked_loss(self, batch: Any) -> Tensor:
        loss = self.loss(batch)
        if not isinstance(loss, Tensor) or loss.ndim or not loss.requires_grad:
            raise SynvecError(
                f"{place_of(self.loss)} must return a tensor of one number, summed over the batch, "
                f"that depends on the parameters; got {loss!r:.80}."
            )
        return loss

    def count_examples(self, batch: Any) -> int:
        raise NotImplementedError

    def tables(self) -> list[nn.Parameter]:
        """Return the parameters that have a row for each word or context."""
        return list(self.parameters())

    def report(self, metrics: dict[str, float], logged: bool = True) -> None:
        """Show metrics to the callbacks, and to the loggers too unless `logged` is false.

        `self.log` would give loggers stale values again, under an earlier step's number, and
        takes most of a millisecond for each.
        """
        self.trainer.callback_metrics.update({k: torch.tensor(x) for k, x in metrics.items()})
        self.trainer.progress_bar_metrics.update(
            {name: value for name, value in metrics.items() if name.endswith("/loss")}
        )
        for logger in self.loggers if logged else ():
            logger.log_metrics(metrics, self.global_step)

    def report_validation(self, metrics: dict[str, float]) -> None:
        """Report metrics, and then call the callbacks that wait for them, such as pruners."""
        self.report(metrics)
        for callback in self.trainer.callbacks:  # type: ignore[attr-defined]
            watched = getattr(callback, "monitor", None)
            if watched in (None, *metrics) and not isinstance(callback, ProgressBar):
                callback.on_validation_end(self.trainer, self)

    def setup(self, stage: str) -> None:
        trainer = self.trainer
        data = getattr(trainer, "datamodule", None)
        if not isinstance(data, TrainingData) or data.vocabulary.words != self.vocabulary.words:
            raise SynvecError("Give `fit` the data module that synvec.build made with this model.")
        self._check_trainer(trainer)
        self.data = data
        self.planned_steps = self._count_steps(trainer, data)
        if trainer.max_steps == -1 and trainer.max_epochs in _UNSET_EPOCHS:
            trainer.fit_loop.epoch_loop.max_steps = self.planned_steps
        # `configure_callbacks` would put these after the user's, which would then see old metrics.
        ours = self.own_callbacks()
        kinds = tuple(map(type, ours))
        trainer.callbacks = ours + [c for c in trainer.callbacks if not isinstance(c, kinds)]  # type: ignore[attr-defined]

    def on_fit_start(self) -> None:
        # The update rule keeps the ranks equal. DDP's wrapper would add sparse gradients twice.
        self.trainer.strategy.model = self

    def configure_optimizers(self) -> Any:
        optimizer = self.update_rule.optimizer(self)
        scheduler = self.update_rule.scheduler(optimizer, self.planned_steps)
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]

    def training_step(self, batch: Any, batch_index: int) -> Tensor:
        loss = self.update_rule.loss(self, self.trainer.optimizers[0], batch)
        self.step_loss = loss.detach()
        return loss

    def backward(self, loss: Tensor, *args: Any, **kwargs: Any) -> None:
        if loss.requires_grad:  # a kernel's loss has none: it has made its update already
            super().backward(loss, *args, **kwargs)

    def on_after_backward(self) -> None:
        self.update_rule.share_gradients(self.parameters())

    def configure_gradient_clipping(self, optimizer: Optimizer, *args: Any, **kwargs: Any) -> None:
        self.update_rule.adjust_gradients(self.parameters())

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        super().optimizer_step(*args, **kwargs)
        self.restore_frozen_rows()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["tables"] = self.describe_tables()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        migration.remove_padding(checkpoint, self.dim)
        if hasattr(self, "vocabulary"):
            return
        if "tables" not in checkpoint:
            raise SynvecError("This checkpoint has no vocabulary. Open its run with synvec.Run.")
        self.restore_tables(checkpoint["tables"], checkpoint["state_dict"])

    def _count_steps(self, trainer: Trainer, data: TrainingData) -> int:
        limits = [trainer.max_steps] if trainer.max_steps > 0 else []
        if trainer.max_epochs not in _UNSET_EPOCHS:
            limits.append(max(1, (trainer.max_epochs or 0) * data.steps_per_epoch))
        return min(limits) if limits and self.follows_trainer else data.total_steps

    def _check_trainer(self, trainer: Trainer) -> None:
        callbacks = trainer.callbacks  # type: ignore[attr-defined]
        is_scheduled = any(isinstance(each, GradientAccumulationScheduler) for each in callbacks)
        if trainer.accumulate_grad_batches != 1 or is_scheduled:
            raise SynvecError("To accumulate gradients, raise optimizer.batch_size instead.")
        device = trainer.strategy.root_device.type
        if device not in ("cpu", "cuda"):
            raise SynvecError(
                f'synvec cannot train on {device}. Give the Trainer accelerator="cpu".'
            )
        if trainer.world_size > 1 and not isinstance(trainer.strategy, DDPStrategy):
            raise SynvecError('Several processes train with strategy="ddp", and with no other.')
        if not self.mixed_precision and trainer.precision not in ("32-true", "bf16-mixed"):
            raise SynvecError('This model trains in float32. Use precision="32-true".')
        if trainer.gradient_clip_val:
            raise SynvecError("For gradient_clip_val, set optimizer.clip_norm instead.")


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str)
