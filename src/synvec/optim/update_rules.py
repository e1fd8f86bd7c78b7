"""Update rules, which say how a model is optimized. They are made before it has parameters."""

import os
import shutil
import sysconfig
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR

from synvec.errors import SynvecError, check_choice, check_integer, check_number
from synvec.optim import small_batches
from synvec.optim.gradients import average_gradients, clip_and_decay, world_size

# Each maps the fraction of training that is done to a factor of the learning rate.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1.0,
    "linear": lambda done: max(1 - done, 1e-4),
}


@dataclass(frozen=True, kw_only=True)
class UpdateRule:
    """Carries out each part of a training step for a model.

    This base class trains nothing. It is the rule of a model that was loaded from a checkpoint.
    """

    path: ClassVar[str] = "none"
    lr: float
    schedule: str

    def __post_init__(self) -> None:
        check_choice("optimizer.schedule", self.schedule, SCHEDULES)

    def scheduler(self, optimizer: Optimizer, total_steps: int) -> LambdaLR:
        return LambdaLR(optimizer, lambda step: SCHEDULES[self.schedule](step / total_steps))

    def optimizer(self, model: Any) -> Optimizer:
        raise SynvecError(
            "A model from load_from_checkpoint gives vectors, and has no optimizer. To train it "
            "further, make it with synvec.build, and give the checkpoint to `fit` as ckpt_path."
        )

    def batch_device(self, device: torch.device) -> torch.device:
        return device

    def loss(self, model: Any, optimizer: Any, batch: Any) -> Tensor:
        return model.checked_loss(batch)

    def share_gradients(self, parameters: Iterable[Tensor]) -> None:
        pass

    def adjust_gradients(self, parameters: Iterable[Tensor]) -> None:
        pass


@dataclass(frozen=True, kw_only=True)
class Fused(UpdateRule):
    """Trains by the model's kernel, or on small batches of rows if no kernel computes its loss."""

    path = "fused"
    in_flight: int | str
    private_rows: int | str = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.in_flight != "auto":
            check_integer("optimizer.in_flight", self.in_flight)
        if self.private_rows != "auto":
            check_integer("optimizer.private_rows", self.private_rows, 0)

    def optimizer(self, model: Any) -> Optimizer:
        lack = model.device.type == "cuda" and what_triton_lacks()
        if lack:  # only under a user's Trainer: a job has fallen back to autograd by now
            raise SynvecError(f'{lack}. Build with optimizer=adagrad, or use accelerator="cpu".')
        return model.fused_optimizer(
            lr=self.lr,
            in_flight=self.in_flight,
            private_rows=self.private_rows,
            threads=model.data.threads,
            subword_table=model.subword_table(),
        )

    def batch_device(self, device: torch.device) -> torch.device:
        return torch.device("cpu")  # the optimizer checks a batch there, and moves what it needs

    def loss(self, model: Any, optimizer: Any, batch: Any) -> Tensor:
        if model.has_kernel and getattr(batch, "weights", None) is None:
            return optimizer.train_on(batch)
        if optimizer.uses_triton:
            raise SynvecError("On a GPU, this loss or its weights need optimizer=adagrad or sgd.")
        return small_batches.train_on(model, optimizer, batch)


@dataclass(frozen=True, kw_only=True)
class Autograd(UpdateRule):
    """Trains by any torch optimizer, on the gradient of the model's `loss`."""

    path = "autograd"
    algorithm: Callable[..., Optimizer]
    table_lr: float | None
    clip_norm: float | None
    weight_decay: float

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("optimizer.weight_decay", self.weight_decay)
        for key in ("table_lr", "clip_norm"):
            if getattr(self, key) is not None:
                check_number(f"optimizer.{key}", getattr(self, key), positive=True)

    def optimizer(self, model: Any) -> Optimizer:
        tables = model.tables()
        others = [p for p in model.parameters() if p not in set(tables)]
        groups = [{"params": tables, "lr": self.table_lr or self.lr}]
        if others:
            groups.append({"params": others})
        return self.algorithm(groups, lr=self.lr)

    def share_gradients(self, parameters: Iterable[Tensor]) -> None:
        if world_size() > 1:
            average_gradients(parameters)

    def adjust_gradients(self, parameters: Iterable[Tensor]) -> None:
        clip_and_decay(parameters, self.clip_norm, self.weight_decay)


def what_triton_lacks() -> str | None:
    """Return the reason why Triton cannot run here, or None if it can."""
    if find_spec("triton") is None:
        return "Triton is not installed"
    if not any(map(shutil.which, [os.environ.get("CC", "gcc"), "clang"])):
        return "Triton needs a C compiler (gcc, clang or $CC), and there is none"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return "Triton needs Python's headers (such as python3-dev), and there are none"
    if torch.cuda.is_available() and torch.cuda.get_device_capability() < (7, 0):
        return f"Triton needs a V100 or later, and this is a {torch.cuda.get_device_name()}"
    return None
