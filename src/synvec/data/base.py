"""Training as one numbered sequence of steps, so that a resume needs only the step."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningDataModule

from synvec.corpus.base import Needs
from synvec.corpus.encoded import EncodedCorpus
from synvec.data.batches import Batch
from synvec.disk.store import Store
from synvec.threads import map_ahead
from synvec.vocabulary import Vocabulary

_LEAST_STEPS = 32  # in an epoch, so that the rate falls smoothly on a small corpus too
_MOST_AUTOMATIC_EPOCHS, _LEAST_AUTOMATIC_EPOCHS = 100, 3


class TrainingData(LightningDataModule, ABC):
    """A batch is a pure function of the data, the seed, the step, the rank and the world size."""

    needs: Needs = "words"
    vocabulary: Vocabulary  # the words that get vectors
    n_batches: int  # in an epoch, over all ranks

    def __init__(self, *, epochs: int | str, batch_size: int, seed: int) -> None:
        super().__init__()
        self.batch_size, self.seed = batch_size, seed
        self.epochs = epochs if isinstance(epochs, int) else 0  # 0 until `settle`

    def settle(self, n_tokens: int, auto_epochs: float) -> dict[str, Any]:
        """What settings come to. With `auto`, a smaller corpus gets more epochs, yet less work."""
        enough = round(auto_epochs * (n_tokens / 1e6) ** -0.5)
        suited = min(max(enough, _LEAST_AUTOMATIC_EPOCHS), _MOST_AUTOMATIC_EPOCHS)
        self.epochs = self.epochs or suited
        return {"epochs": self.epochs}

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int, world_size: int) -> None:
        """Build or find whatever batches are made from. Runs before any process group starts."""
        self.corpus, self.store, self.threads, self.world_size = corpus, store, threads, world_size
        self.facts: dict[str, Any] = {}  # for run.json
        self.vocabulary = corpus.vocabulary

    def setup(self, stage: str) -> None:
        assert self.trainer is not None
        if self.trainer.world_size != self.world_size:
            self.prepare(self.corpus, self.store, self.threads, self.trainer.world_size)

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
        self, steps: range | None = None, rank: int = 0, device: torch.device | None = None
    ) -> Iterator[Batch]:
        """The rank's batches for some steps or all, each made while an earlier one trains."""
        steps = range(self.total_steps) if steps is None else steps
        jobs = islice(self._schedule(steps.start, rank), len(steps))
        return map_ahead(
            lambda job: _staged(self.batch(*job), device), jobs, max(1, self.threads // 2)
        )

    def train_dataloader(self) -> "_Steps":
        self._steps = _Steps(self)
        return self._steps

    def teardown(self, stage: str) -> None:
        if hasattr(self, "_steps"):
            self._steps.close()

    def on_exception(self, exception: BaseException) -> None:
        self.teardown("fit")

    def transfer_batch_to_device(self, batch: Any, device: torch.device, index: int) -> Any:
        model: Any = self.trainer and self.trainer.lightning_module
        return super().transfer_batch_to_device(
            batch, model.update_rule.batch_device(device), index
        )

    def random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, len(purpose), *purpose])

    def count_batches(self, n_items: int, least_steps: int = _LEAST_STEPS) -> int:
        """As many as it takes to hold `n_items`, and equally many for each rank."""
        steps = -(-n_items // (self.batch_size * self.world_size))
        return max(steps, least_steps) * self.world_size

    def _schedule(self, first_step: int, rank: int) -> Iterator[tuple[int, int]]:
        first_epoch, skipped = divmod(first_step, self.steps_per_epoch)
        for epoch in count(first_epoch):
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
    """The batches from the trainer's own step on. Lightning ends each epoch by the length."""

    def __init__(self, data: TrainingData) -> None:
        self._data = data
        self._upcoming: Iterator[Batch] = iter(())
        self._step = -1  # of the upcoming batch; they are made ahead across the ends of epochs too

    def __len__(self) -> int:
        return self._data.steps_per_epoch

    def __iter__(self) -> Iterator[Batch]:
        # A generator, so the step is read at the first batch: after a checkpoint has set it.
        trainer = self._data.trainer
        assert trainer is not None
        if self._step != trainer.global_step:
            self._step = trainer.global_step
            steps = range(self._step, trainer.max_steps if trainer.max_steps >= 0 else sys.maxsize)
            device = trainer.strategy.root_device
            self._upcoming = self._data.batches(steps, trainer.global_rank, device)
        for batch in self._upcoming:
            self._step += 1
            yield batch

    def close(self) -> None:
        """End the threads that make batches ahead."""
        self._upcoming, self._step = iter(()), -1

    # These two tell Lightning that the loader resumes mid-epoch; its state is the step.
    def state_dict(self) -> dict[str, int]:
        return {}

    def load_state_dict(self, state: dict[str, int]) -> None:
        pass
