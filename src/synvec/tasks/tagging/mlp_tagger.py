"""Tagging by a two-layer perceptron on three frozen vectors (Nishida and Nakayama, 2017)."""

import math
from typing import Any, Unpack

import numpy as np
import torch
from torch import Tensor, nn

from synvec.errors import check_integer, check_number
from synvec.optim.smorms3 import SMORMS3
from synvec.tasks.fitting import BestOnDev, Learner, ShuffledIndexes, beside
from synvec.tasks.result import Scores
from synvec.tasks.tagging.base import Tagger, TaggerSettings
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
        **settings: Unpack[TaggerSettings],
    ) -> None:
        super().__init__(**settings)
        for name, value in {"hidden": hidden, "epochs": epochs, "batch_size": batch_size}.items():
            check_integer(f"{self.key}.{name}", value)
        check_number(f"{self.key}.lr", lr, positive=True)
        check_integer(f"{self.key}.seed", seed, 0)
        self.hidden, self.epochs, self.batch_size = hidden, epochs, batch_size
        self.lr, self.seed = lr, seed

    def protocol(self) -> dict[str, Any]:
        names = ("hidden", "epochs", "batch_size", "lr", "seed")
        return super().protocol() | {name: getattr(self, name) for name in names}

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        self.encode(vectors)
        self.table *= vectors.dim**0.5  # inputs of about unit variance, whatever the dimension
        generator = torch.Generator().manual_seed(self.seed)
        self.network = self._network(vectors.dim, generator)
        self.batches = ShuffledIndexes(len(self.train_tags), self.batch_size, generator)
        steps = math.ceil(len(self.train_tags) / self.batch_size)
        best = BestOnDev(self.network, lambda: self.scores_on("dev").score, self.key)
        learner = Learner(self.network, self._next_loss, self._optimizer)
        learner.fit(best, self.epochs * steps, steps, accelerator, self.device_index)
        metrics = {f"dev_{self.metric}": best.score, "best_epoch": best.step // steps}
        return self.final_scores([], metrics)

    def _optimizer(self) -> SMORMS3:
        return SMORMS3(self.network.parameters(), self.lr)

    def _next_loss(self) -> Tensor:
        batch = next(self.batches).numpy()
        tags = beside(self.network, self.train_tags[batch])
        return nn.functional.cross_entropy(self._logits(self.windows["train"][batch]), tags)

    @torch.no_grad()
    def predict(self, split: str) -> np.ndarray:
        windows = self.windows[split]
        parts = np.array_split(windows, math.ceil(len(windows) / _PREDICTED_AT_ONCE))
        return torch.cat([self._logits(part).argmax(dim=1) for part in parts]).cpu().numpy()

    def _logits(self, windows: np.ndarray) -> Tensor:
        return self.network(beside(self.network, self.table[windows]).flatten(1))

    def _network(self, dim: int, generator: torch.Generator) -> nn.Module:
        first = nn.utils.skip_init(nn.Linear, (2 * self.window + 1) * dim, self.hidden)
        second = nn.utils.skip_init(nn.Linear, self.hidden, len(self.tag_names))
        for layer in (first, second):
            nn.init.xavier_uniform_(layer.weight, generator=generator)
            nn.init.zeros_(layer.bias)
        return nn.Sequential(first, nn.ReLU(), second)
