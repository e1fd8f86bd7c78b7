"""Tagging by a two-layer perceptron on three frozen vectors (Nishida and Nakayama, 2017)."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from synvec.errors import check_integer, check_number
from synvec.optim.smorms3 import SMORMS3
from synvec.tasks.fitting import Learner, shuffled_batches, to_device_of
from synvec.tasks.result import Scores
from synvec.tasks.tagging.base import Tagger
from synvec.vectors.word_vectors import WordVectors

_PREDICTED_AT_ONCE = 8192


class MLPTagger(Tagger):
    needs_dev = True

    def __init__(
        self,
        *,
        hidden: int,
        epochs: int,
        batch_size: int,
        lr: float,
        seed: int,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        check_integer(f"{self.key}.hidden", hidden)
        check_integer(f"{self.key}.epochs", epochs)
        check_integer(f"{self.key}.batch_size", batch_size)
        check_number(f"{self.key}.lr", lr, positive=True)
        check_integer(f"{self.key}.seed", seed, 0)
        self.hidden = hidden
        self.epochs = epochs
        self.batch_size = batch_size
        self.lr = lr
        self.seed = seed

    def protocol(self) -> dict[str, Any]:
        names = ("hidden", "epochs", "batch_size", "lr", "seed")
        return super().protocol() | {name: getattr(self, name) for name in names}

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        self.encode(vectors)
        self.table *= vectors.dim**0.5  # inputs of about unit variance, whatever the dimension
        generator = torch.Generator().manual_seed(self.seed)
        self.network = self._new_network(vectors.dim, generator)
        learner = Learner(
            self.key,
            self.network,
            shuffled_batches(len(self.train_tags), self.batch_size, generator),
            self._loss,
            make_optimizer=lambda: SMORMS3(self.network.parameters(), self.lr),
            dev_score=lambda: self.scores_on("dev").score,
        )
        steps = math.ceil(len(self.train_tags) / self.batch_size)  # in an epoch
        learner.fit(self.epochs * steps, steps, accelerator, self.device_index)
        metrics = {
            f"dev_{self.metric}": learner.best_score,
            "best_epoch": learner.best_step // steps,
        }
        return self.final_scores([], metrics)

    def _loss(self, batch: np.ndarray) -> Tensor:
        tags = to_device_of(self.network, self.train_tags[batch])
        return nn.functional.cross_entropy(self._logits(self.windows["train"][batch]), tags)

    @torch.no_grad()
    def predict(self, split: str) -> np.ndarray:
        windows = self.windows[split]
        parts = np.array_split(windows, math.ceil(len(windows) / _PREDICTED_AT_ONCE))
        return torch.cat([self._logits(part).argmax(dim=1) for part in parts]).cpu().numpy()

    def _logits(self, windows: np.ndarray) -> Tensor:
        return self.network(to_device_of(self.network, self.table[windows]).flatten(1))

    def _new_network(self, dim: int, generator: torch.Generator) -> nn.Module:
        first = nn.Linear((2 * self.window + 1) * dim, self.hidden)
        second = nn.Linear(self.hidden, len(self.tag_names))
        for layer in (first, second):
            nn.init.xavier_uniform_(layer.weight, generator=generator)
            nn.init.zeros_(layer.bias)
        return nn.Sequential(first, nn.ReLU(), second)
