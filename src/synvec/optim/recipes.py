"""How a model is to be optimized, decided before there are any parameters."""

from collections.abc import Callable
from dataclasses import dataclass

from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR

from synvec.errors import check_choice, check_integer, check_number
from synvec.optim.merging import DIVISORS

# The share of the rate that is used, by the share of training that is done.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1.0,
    "linear": lambda done: max(1 - done, 1e-4),
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    lr: float
    schedule: str

    def __post_init__(self) -> None:
        check_number("optimizer.lr", self.lr, positive=True)
        check_choice("optimizer.schedule", self.schedule, SCHEDULES)

    def scheduler(self, optimizer: Optimizer, total_steps: int) -> LambdaLR:
        return LambdaLR(optimizer, lambda step: SCHEDULES[self.schedule](step / total_steps))


@dataclass(frozen=True, kw_only=True)
class Fused(Recipe):
    """The model's own kernel."""

    in_flight: int
    merge: str

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer("optimizer.in_flight", self.in_flight)
        check_choice("optimizer.merge", self.merge, DIVISORS)


@dataclass(frozen=True, kw_only=True)
class Autograd(Recipe):
    """Any torch optimizer, on the gradient of the model's `loss`."""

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
