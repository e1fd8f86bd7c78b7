"""Training a task's network, and keeping the weights that did best on the dev set."""

import copy
import math
from collections.abc import Callable
from typing import Any

import torch
from numpy.typing import ArrayLike
from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor, nn
from tqdm import tqdm

from synvec.errors import SynvecError
from synvec.tasks.quiet import quiet_trainer


class BestOnDev(Callback):
    """Scores the dev set after each epoch, and restores the best epoch's weights at the end."""

    def __init__(self, network: nn.Module, dev_score: Callable[[], float | None], key: str) -> None:
        self.network, self.dev_score, self.key = network, dev_score, key
        self.score, self.step = -math.inf, 0

    def on_train_start(self, trainer: Trainer, _: LightningModule) -> None:
        self.bar = tqdm(total=trainer.max_steps, desc=self.key, leave=False, disable=None)

    def on_train_batch_end(
        self, trainer: Trainer, _: LightningModule, outputs: Any, *__: Any
    ) -> None:
        self.bar.update()
        if not torch.isfinite(outputs["loss"]):
            self.bar.close()
            raise SynvecError(
                f"The loss of {self.key} is not finite at step {trainer.global_step}. "
                f"Lower {self.key}.lr."
            )

    def on_train_epoch_end(self, trainer: Trainer, _: LightningModule) -> None:
        with torch.no_grad():
            score = self.dev_score() or 0.0
        if score > self.score:
            self.score, self.step = score, trainer.global_step
            self.weights = copy.deepcopy(self.network.state_dict())
            self.bar.set_postfix(dev=f"{score:.4f}")

    def on_train_end(self, *_: Any) -> None:
        self.bar.close()
        self.network.load_state_dict(self.weights)


class Learner(LightningModule):
    """A task's network under a Trainer of its own, so that the task itself may be under another."""

    def __init__(
        self,
        network: nn.Module,
        next_loss: Callable[[], Tensor],
        make_optimizer: Callable[[], torch.optim.Optimizer],
        clip: float | None = None,
    ) -> None:
        super().__init__()
        self.network, self.next_loss, self.make_optimizer = network, next_loss, make_optimizer
        self.clip = clip

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.make_optimizer()

    def training_step(self, _: int) -> Tensor:
        return self.next_loss()

    def on_before_optimizer_step(self, _: torch.optim.Optimizer) -> None:
        if self.clip is not None:
            nn.utils.clip_grad_norm_(self.network.parameters(), self.clip)

    def fit(
        self, best: BestOnDev, steps: int, check_every: int, accelerator: str, device: int
    ) -> None:
        """The network ends on the CPU, with the best weights."""
        with quiet_trainer(accelerator, device, best, max_steps=steps) as trainer:
            trainer.fit(self, range(check_every))


def beside(network: nn.Module, values: ArrayLike) -> Tensor:
    """The values as a tensor on the network's device."""
    return torch.as_tensor(values, device=next(network.parameters()).device)


class ShuffledIndexes:
    """Endless batches of indices: shuffled passes over the examples, one after another."""

    def __init__(self, examples: int, size: int, generator: torch.Generator) -> None:
        self.examples, self.size, self.generator = examples, size, generator
        self.waiting: list[Tensor] = []

    def __next__(self) -> Tensor:
        if not self.waiting:
            order = torch.randperm(self.examples, generator=self.generator)
            self.waiting = list(order.tensor_split(math.ceil(self.examples / self.size)))
        return self.waiting.pop()
