"""The callback that logs the loss and the speed of training, and stops it if it diverges."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer

from synvec.errors import Diverged, SynvecError

_GPU_CHECK_STEPS = 50  # reading a number makes the host wait for the device
# These are multiples of the loss at chance level. The limit during training is loose, since the
# decay of the learning rate may still bring a run back.
_MAX_LOSS = 100
_MAX_FINAL_LOSS = 2


def is_check_step(trainer: Trainer, model: Any) -> bool:
    """Return whether callbacks may read from the device and talk to other ranks. All agree."""
    every = 1 if model.device.type == "cpu" else _GPU_CHECK_STEPS
    step = trainer.global_step
    return step % every == 0 or step % model.data.steps_per_epoch == 0 or _is_last(trainer)


def _is_last(trainer: Trainer) -> bool:
    return trainer.should_stop or trainer.global_step == trainer.max_steps


@dataclass
class Mean:
    """A running mean in Python's floats. A float32 sum stops growing at 2^24 times its terms."""

    total: float = 0.0
    count: float = 0.0

    def add(self, total: float, count: float) -> None:
        self.total += total
        self.count += count

    @property
    def value(self) -> float:
        return self.total / max(self.count, 1)


class Progress(Callback):
    """Logs the mean loss of the epoch so far, and the mean loss since it last logged."""

    def __init__(self) -> None:
        self._epoch = Mean()
        self._recent = Mean()
        self.totals = {"tokens": 0.0, "pairs": 0.0, "seconds": 0.0, "loss": 0.0}
        self.seconds_before_resume = 0.0  # of training before this process resumed it
        # For each step that is not yet summed: its loss, examples, tokens and pairs.
        self._unread: list[tuple[torch.Tensor, int, int, int]] = []

    @property
    def metrics(self) -> dict[str, float]:
        seconds = max(self.totals["seconds"], 1e-9)
        return {
            "train/loss": self.totals["loss"],
            "train/seconds": seconds,
            "train/tokens_per_second": self.totals["tokens"] / seconds,
            "train/pairs_per_second": self.totals["pairs"] / seconds,
        }

    def state_dict(self) -> dict[str, Any]:
        return {"epoch": asdict(self._epoch), "recent": asdict(self._recent), **self.totals}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._epoch = Mean(**state_dict["epoch"])
        self._recent = Mean(**state_dict["recent"])
        self.totals = {name: state_dict[name] for name in self.totals}
        self.seconds_before_resume = state_dict["seconds"]

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for work that must not count against the speed of training."""
        start = time.perf_counter()
        yield
        self._clock += time.perf_counter() - start

    def on_train_start(self, trainer: Trainer, model: Any) -> None:
        self._clock = time.perf_counter()
        self._logged_step = trainer.global_step
        self._chance_loss = model.chance_loss()

    def on_train_batch_end(self, trainer: Trainer, model: Any, _: Any, batch: Any, __: int) -> None:
        pairs = len(getattr(batch, "contexts", ()))
        self._unread.append((model.step_loss, model.count_examples(batch), batch.n_tokens, pairs))
        if is_check_step(trainer, model):
            self._read(trainer)
            self._log(trainer, model)

    def on_train_end(self, trainer: Trainer, model: Any) -> None:
        if self.totals["loss"] > _MAX_FINAL_LOSS * self._chance_loss:
            raise self._diverged(trainer, self.totals["loss"])
        if self.totals["tokens"] and not (self.totals["pairs"] or self.totals["loss"]):
            raise SynvecError(
                "Not one pair was trained, so nothing was exported: subsampling dropped every "
                "word of so small a corpus. Set model.subsample=0, or use more text."
            )

    def _read(self, trainer: Trainer) -> None:
        """Add all ranks' unread steps to the totals, and raise if their loss has diverged."""
        losses, *counts = zip(*self._unread, strict=True)
        self._unread = []
        sums = [torch.stack(losses).double().sum().item(), *map(sum, counts)]
        shared = torch.tensor(sums, dtype=torch.float64, device=trainer.strategy.root_device)
        loss, examples, tokens, pairs = trainer.strategy.reduce(shared, reduce_op="sum").tolist()
        if not math.isfinite(loss) or loss > _MAX_LOSS * self._chance_loss * max(examples, 1):
            raise self._diverged(trainer, loss / max(examples, 1))
        self._epoch.add(loss, examples)
        self._recent.add(loss, examples)
        now = time.perf_counter()
        self.totals["seconds"] += now - self._clock
        self._clock = now
        self.totals["tokens"] += tokens
        self.totals["pairs"] += pairs
        self.totals["loss"] = self._epoch.value

    def _log(self, trainer: Trainer, model: Any) -> None:
        step = trainer.global_step
        epoch_steps = model.data.steps_per_epoch
        model.report({"train/loss": self.totals["loss"]}, logged=False)
        ends_epoch = step % epoch_steps == 0
        is_due = step - self._logged_step >= trainer.log_every_n_steps  # type: ignore[attr-defined]
        if is_due or ends_epoch or _is_last(trainer):
            metrics = self.metrics | {
                "train/recent_loss": self._recent.value,
                "train/epoch": step / epoch_steps,
                "train/lr": trainer.optimizers[0].param_groups[-1]["lr"],
            }
            model.report(metrics)
            self._recent = Mean()
            self._logged_step = step
        if ends_epoch:
            self._epoch = Mean()

    def _diverged(self, trainer: Trainer, loss: float) -> Diverged:
        state = "no longer finite"
        if math.isfinite(loss):
            state = f"{loss:,.1f}, where guessing gives {self._chance_loss:.1f},"
        return Diverged(
            f"Training diverged: the loss is {state} at step {trainer.global_step}, so nothing "
            "was exported. Lower optimizer.lr."
        )
