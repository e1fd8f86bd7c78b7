"""Training as one numbered sequence of steps, so that a resume needs only the step."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import torch
from pytorch_lightning import LightningDataModule

from synvec.batches import Batch
from synvec.corpus.encoded import EncodedCorpus
from synvec.errors import check_integer
from synvec.store import Store
from synvec.threads import map_ahead
from synvec.vocabulary import Vocabulary

_LEAST_STEPS = 32  # in an epoch, so that the rate falls smoothly on a small corpus too


class TrainingData(LightningDataModule, ABC):
    """A batch is a pure function of the data, the seed, the step, the rank and the world size."""

    needs: Literal["words", "trees", "pairs"] = "words"
    vocabulary: Vocabulary  # the words that get vectors
    n_batches: int  # in an epoch, over all ranks

    def __init__(self, *, epochs: int, batch_size: int, seed: int) -> None:
        super().__init__()
        check_integer("model.epochs", epochs)
        check_integer("optimizer.batch_size", batch_size)
        self.epochs, self.batch_size, self.seed = epochs, batch_size, seed

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int, world_size: int) -> None:
        """Build or find whatever batches are made from. Runs before any process group starts."""
        self.corpus, self.threads, self.world_size = corpus, threads, world_size
        self.keys = {"corpus": corpus.key}
        self.facts = {"tokens": corpus.n_tokens, "sentences": corpus.n_sentences}
        self.vocabulary = corpus.vocabulary

    @abstractmethod
    def batch(self, epoch: int, index: int) -> Batch:
        """Batch `index` of `n_batches`. Called from several threads."""

    @property
    def steps_per_epoch(self) -> int:
        return self.n_batches // self.world_size

    @property
    def total_steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    def batches(
        self, first_step: int = 0, rank: int = 0, device: torch.device | None = None
    ) -> Iterator[Batch]:
        """The rank's batches from a step on, each made while an earlier one trains."""
        jobs = self._schedule(first_step, rank)
        return map_ahead(
            lambda job: _staged(self.batch(*job), device), jobs, max(1, self.threads // 2)
        )

    def train_dataloader(self) -> "_Steps":
        return _Steps(self)

    def random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, len(purpose), *purpose])

    def count_batches(self, n_items: int, least_steps: int = _LEAST_STEPS) -> int:
        """As many as it takes to hold `n_items`, and equally many for each rank."""
        steps = -(-n_items // (self.batch_size * self.world_size))
        return max(steps, least_steps) * self.world_size

    def _schedule(self, first_step: int, rank: int) -> Iterator[tuple[int, int]]:
        first_epoch, skipped = divmod(first_step, self.steps_per_epoch)
        for epoch in range(first_epoch, self.epochs):
            order = self.random(epoch).permutation(self.n_batches)[rank :: self.world_size]
            yield from ((epoch, int(index)) for index in order[skipped:])
            skipped = 0


def _staged(batch: Any, device: torch.device | None) -> Batch:
    """In pinned memory for a GPU, so that copying it there does not block."""
    if device is None or device.type != "cuda":
        return batch
    with torch.cuda.device(device):
        return batch._make(x.pin_memory() if isinstance(x, torch.Tensor) else x for x in batch)


class _Steps:
    """All epochs as one Lightning epoch, taken up at the trainer's own step."""

    def __init__(self, data: TrainingData) -> None:
        self._data = data

    def __len__(self) -> int:
        return self._data.total_steps

    def __iter__(self) -> Iterator[Batch]:
        # A generator, so the step is read at the first batch: after a checkpoint has set it.
        trainer = self._data.trainer
        assert trainer is not None
        yield from self._data.batches(
            trainer.global_step, trainer.global_rank, trainer.strategy.root_device
        )

    # These two tell Lightning that the loader resumes mid-epoch; its state is the step.
    def state_dict(self) -> dict[str, int]:
        return {}

    def load_state_dict(self, state: dict[str, int]) -> None:
        pass
