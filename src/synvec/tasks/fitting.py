"""Fitting a task's own classifier: a logistic regression, or a network under Lightning."""

import copy
import math
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment
from torch import Tensor, nn
from tqdm import tqdm

from synvec.errors import SynvecError
from synvec.tasks.quiet import quiet_lightning


def fit_classifier(classifier: Any, features: Any, labels: np.ndarray) -> bool:
    """Fit a classifier of scikit-learn, and return whether its solver converged."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        classifier.fit(features, labels)
    return ConvergenceWarning not in [warning.category for warning in caught]


def convergence_notes(converged: bool, key: str) -> list[str]:
    return [] if converged else [f"The classifier did not converge; raise {key}.max_iter."]


class Learner(LightningModule):
    """Trains a task's network, and keeps the weights that did best on the dev set.

    It has a Trainer of its own, so that the task itself may run under another.
    """

    def __init__(
        self,
        key: str,
        network: nn.Module,
        batches: Iterator[np.ndarray],
        loss: Callable[[np.ndarray], Tensor],
        make_optimizer: Callable[[], torch.optim.Optimizer],
        dev_score: Callable[[], float | None],
    ) -> None:
        super().__init__()
        self.key = key
        self.network = network
        self.batches = batches
        self.loss = loss
        self.make_optimizer = make_optimizer
        self.dev_score = dev_score
        self.best_score = -math.inf
        self.sigterm_handler = signal.getsignal(signal.SIGTERM)

    def fit(
        self, steps: int, check_every: int, accelerator: str, device: int, clip: float | None = None
    ) -> None:
        """Train for `steps`. The network ends on the CPU, with its best weights."""
        is_gpu = accelerator != "cpu" and torch.cuda.is_available()
        self.bar = tqdm(total=steps, desc=self.key, leave=False, disable=None)
        with self.bar, quiet_lightning():
            trainer = Trainer(
                accelerator=accelerator,
                devices=[device] if is_gpu else 1,
                plugins=[LightningEnvironment()],  # or SLURM's and torchrun's variables would apply
                barebones=True,
                max_steps=steps,
                max_epochs=-1,
                gradient_clip_val=clip,
            )
            trainer.fit(self, range(check_every))  # so an epoch ends at each check
        self.network.load_state_dict(self.best_weights)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.make_optimizer()

    def on_train_start(self) -> None:
        """Put the process's handler of SIGTERM back, since Lightning's would exit with status 0."""
        if (
            self.sigterm_handler is not None
            and threading.current_thread() is threading.main_thread()
        ):
            signal.signal(signal.SIGTERM, self.sigterm_handler)

    def training_step(self, _: int) -> Tensor:
        loss = self.loss(next(self.batches))
        if not loss.isfinite():
            raise SynvecError(
                f"The loss of {self.key} is not finite at step {self.global_step + 1}. "
                f"Lower {self.key}.lr."
            )
        self.bar.update()
        return loss

    def on_train_epoch_end(self) -> None:
        score = self.dev_score() or 0.0
        if score > self.best_score:
            self.best_score = score
            self.best_step = self.global_step
            self.best_weights = copy.deepcopy(self.network.state_dict())
            self.bar.set_postfix(dev=f"{score:.4f}")


def shuffled_batches(count: int, size: int, generator: torch.Generator) -> Iterator[np.ndarray]:
    """Yield batches of the indices below `count` without end, shuffled anew for each pass."""
    while True:
        order = torch.randperm(count, generator=generator).numpy()
        yield from reversed(np.array_split(order, math.ceil(count / size)))


def to_device_of(network: nn.Module, values: ArrayLike) -> Tensor:
    return torch.as_tensor(values, device=next(network.parameters()).device)
