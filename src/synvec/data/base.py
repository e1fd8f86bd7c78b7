"""Training data as one numbered sequence of steps, so that resuming needs only the step."""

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
from synvec.vectors.provenance import Provenance
from synvec.vocabulary import Vocabulary

_MIN_STEPS = 32  # in an epoch, so that the learning rate decays smoothly on a small corpus too
_MIN_AUTO_EPOCHS = 3
_MAX_AUTO_EPOCHS = 100


class TrainingData(LightningDataModule, ABC):
    """Makes each batch as a pure function of the data, seed, step, rank and number of ranks."""

    needs: Needs = "words"
    vocabulary: Vocabulary  # the words that get vectors
    provenance = Provenance()  # what the batches draw on, apart from the corpus
    n_batches: int  # in an epoch, over all ranks

    def __init__(self, *, epochs: int | str, batch_size: int, seed: int) -> None:
        super().__init__()
        self.batch_size = batch_size
        self.seed = seed
        self.epochs = epochs if isinstance(epochs, int) else 0  # 0 until `resolve_settings`

    def resolve_settings(self, n_tokens: int, auto_epochs: float) -> dict[str, Any]:
        """Resolve `epochs=auto` for a text of this size, and return the settings' final values."""
        if not self.epochs:
            epochs = round(auto_epochs * (n_tokens / 1e6) ** -0.5)
            self.epochs = min(max(epochs, _MIN_AUTO_EPOCHS), _MAX_AUTO_EPOCHS)
        return {"epochs": self.epochs}

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int, world_size: int) -> None:
        """Build or find whatever batches are made from. Runs before any process group starts."""
        self.corpus = corpus
        self.store = store
        self.threads = threads
        self.world_size = world_size
        self.facts: dict[str, Any] = {}  # for run.json
        self.vocabulary = corpus.vocabulary

    def setup(self, stage: str) -> None:
        assert self.trainer is not None
        if self.trainer.world_size != self.world_size:
            self.prepare(self.corpus, self.store, self.threads, self.trainer.world_size)

    @abstractmethod
    def batch(self, epoch: int, index: int) -> Batch:
        """Return batch `index` of the epoch's `n_batches`. Several threads call this at once."""

    @property
    def steps_per_epoch(self) -> int:
        return self.n_batches // self.world_size

    @property
    def total_steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    def batches(
        self, steps: range | None = None, rank: int = 0, device: torch.device | None = None
    ) -> Iterator[Batch]:
        """Yield a rank's batches for some steps or all. Threads make them ahead of training."""
        steps = range(self.total_steps) if steps is None else steps
        schedule = islice(self._schedule(steps.start, rank), len(steps))
        threads = max(1, self.threads // 2)
        return map_ahead(lambda key: _pinned(self.batch(*key), device), schedule, threads)

    def train_dataloader(self) -> "_StepLoader":
        self._loader = _StepLoader(self)
        return self._loader

    def teardown(self, stage: str) -> None:
        if hasattr(self, "_loader"):
            self._loader.close()

    def on_exception(self, exception: BaseException) -> None:
        self.teardown("fit")

    def transfer_batch_to_device(self, batch: Any, device: torch.device, index: int) -> Any:
        model: Any = self.trainer and self.trainer.lightning_module
        return super().transfer_batch_to_device(
            batch, model.update_rule.batch_device(device), index
        )

    def random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, len(purpose), *purpose])

    def count_batches(self, n_items: int, min_steps: int = _MIN_STEPS) -> int:
        """Return enough batches to hold `n_items`, with equally many for each rank."""
        steps = -(-n_items // (self.batch_size * self.world_size))
        return max(steps, min_steps) * self.world_size

    def batch_range(self, n_items: int, index: int) -> tuple[int, int]:
        """Return where batch `index` starts and stops, if all batches divide `n_items` evenly."""
        return n_items * index // self.n_batches, n_items * (index + 1) // self.n_batches

    def _schedule(self, first_step: int, rank: int) -> Iterator[tuple[int, int]]:
        """Yield the epoch and the index of a rank's batch at each step, without end."""
        first_epoch, skipped = divmod(first_step, self.steps_per_epoch)
        for epoch in count(first_epoch):
            order = self.random(epoch).permutation(self.n_batches)[rank :: self.world_size]
            yield from ((epoch, int(index)) for index in order[skipped:])
            skipped = 0


def _pinned(batch: Any, device: torch.device | None) -> Batch:
    """Put a GPU's batch in pinned memory, so that copying it there does not block."""
    if device is None or device.type != "cuda":
        return batch
    with torch.cuda.device(device):
        return batch._make(x.pin_memory() if isinstance(x, torch.Tensor) else x for x in batch)


class _StepLoader:
    """Yields the batches from the trainer's step on. Lightning ends each epoch by its length."""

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
        self._upcoming = iter(())
        self._step = -1

    # These two tell Lightning that the loader resumes mid-epoch; its state is the step.
    def state_dict(self) -> dict[str, int]:
        return {}

    def load_state_dict(self, state: dict[str, int]) -> None:
        pass
