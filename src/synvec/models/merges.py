"""The callback that makes the ranks of a fused model merge their tables."""

from typing import Any

from pytorch_lightning import Callback, Trainer

from synvec.optim.fused import FusedOptimizer
from synvec.optim.merging import Merger


def are_ranks_equal(trainer: Trainer) -> bool:
    """Return whether a checkpoint can be saved now without changing the result."""
    return all(merger.is_synchronized for merger in _mergers(trainer))


class Merges(Callback):
    """Merges after each step, when frozen rows are back in place and so count as unchanged."""

    def on_train_batch_end(self, trainer: Trainer, model: Any, *_: Any) -> None:
        step = trainer.global_step
        ends = step % model.data.steps_per_epoch == 0 or step == trainer.max_steps
        for merger in _mergers(trainer):
            merger.merge(step, ends_epoch=ends)

    def on_save_checkpoint(self, trainer: Trainer, model: Any, checkpoint: dict[str, Any]) -> None:
        for merger in _mergers(trainer):
            merger.merge_all()  # in place, and so in the checkpoint too

    def on_train_end(self, trainer: Trainer, model: Any) -> None:
        for merger in _mergers(trainer):
            merger.finish()


def _mergers(trainer: Trainer) -> list[Merger]:
    return [x.merger for x in trainer.optimizers if isinstance(x, FusedOptimizer)]
