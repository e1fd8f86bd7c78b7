"""Watching training: the loss, the speed, the progress bar, and divergence."""

import math
import sys
import time
from dataclasses import asdict, dataclass
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from tqdm import tqdm

from synvec.errors import SynvecError

_GPU_CHECK_STEPS = 50  # reading a number makes the host wait for the device
_CURVE_POINTS = 200


def is_check_step(trainer: Trainer, model: Any) -> bool:
    """Whether callbacks may read from the device and talk to other ranks. Equal on all ranks."""
    every = 1 if model.device.type == "cpu" else _GPU_CHECK_STEPS
    step = trainer.global_step
    return step % every == 0 or step % model.data.steps_per_epoch == 0 or trainer.should_stop


@dataclass
class Mean:
    """In Python's floats: a float32 sum stops growing at 2^24 times its terms."""

    total: float = 0.0
    count: float = 0.0

    def add(self, total: float, count: float) -> None:
        self.total += total
        self.count += count

    @property
    def value(self) -> float:
        return self.total / max(self.count, 1)


class Progress(Callback):
    """`train/loss` is the mean over the epoch so far; `train/recent_loss` since the last point."""

    def __init__(self, show_bar: bool) -> None:
        self._show_bar = show_bar
        self._epoch, self._recent = Mean(), Mean()
        self.totals = {"tokens": 0.0, "pairs": 0.0, "seconds": 0.0, "loss": 0.0}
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
        self.totals = dict(state_dict)
        self._epoch, self._recent = (Mean(**self.totals.pop(k)) for k in ("epoch", "recent"))  # type: ignore[arg-type]

    def on_train_start(self, trainer: Trainer, model: Any) -> None:
        self._clock, self._logged_step = time.perf_counter(), trainer.global_step
        self._bar = tqdm(
            total=model.data.total_steps,
            initial=trainer.global_step,
            disable=not (self._show_bar and trainer.is_global_zero),
            mininterval=0.2 if sys.stderr.isatty() else 30,
            bar_format="{percentage:3.0f}%|{bar:20}| {desc}{remaining} left",
        )

    def on_train_batch_end(self, trainer: Trainer, model: Any, _: Any, batch: Any, __: int) -> None:
        pairs = len(getattr(batch, "contexts", ()))
        self._unread.append((model.step_loss, model.count_examples(batch), batch.n_tokens, pairs))
        if is_check_step(trainer, model):
            self._read(trainer)
            self._show(trainer, model)

    def on_train_end(self, trainer: Trainer, model: Any) -> None:
        self._bar.close()

    def on_exception(self, trainer: Trainer, model: Any, exception: BaseException) -> None:
        if hasattr(self, "_bar"):
            self._bar.close()

    def _read(self, trainer: Trainer) -> None:
        losses, *counts = zip(*self._unread, strict=True)
        self._unread = []
        sums = [torch.stack(losses).double().sum().item(), *map(sum, counts)]
        shared = torch.tensor(sums, dtype=torch.float64, device=trainer.strategy.root_device)
        loss, examples, tokens, pairs = trainer.strategy.reduce(shared, reduce_op="sum").tolist()
        if not math.isfinite(loss):
            raise SynvecError(
                f"The loss is no longer finite at step {trainer.global_step}, so training stopped "
                "and nothing was exported. Lower optimizer.lr."
            )
        self._epoch.add(loss, examples)
        self._recent.add(loss, examples)
        before, self._clock = self._clock, time.perf_counter()
        self.totals["seconds"] += self._clock - before
        self.totals["tokens"] += tokens
        self.totals["pairs"] += pairs
        self.totals["loss"] = self._epoch.value

    def _show(self, trainer: Trainer, model: Any) -> None:
        step, data, metrics = trainer.global_step, model.data, self.metrics
        speed = tqdm.format_sizeof(metrics["train/tokens_per_second"])
        epoch = f"epoch {math.ceil(step / data.steps_per_epoch)}/{data.epochs}"
        self._bar.set_description_str(
            f"{epoch}, {speed} tokens/s, loss {self._epoch.value:.3f}, ", False
        )
        self._bar.update(step - self._bar.n)
        ends_epoch = step % data.steps_per_epoch == 0
        if ends_epoch or step - self._logged_step >= data.total_steps / _CURVE_POINTS:
            metrics["train/recent_loss"] = self._recent.value
            metrics["train/epoch"] = step / data.steps_per_epoch
            metrics["train/lr"] = trainer.optimizers[0].param_groups[-1]["lr"]
            for logger in trainer.loggers:
                logger.log_metrics(metrics, step)
            self._recent, self._logged_step = Mean(), step
        if ends_epoch:
            self._epoch = Mean()
