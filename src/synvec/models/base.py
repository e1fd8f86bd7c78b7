"""What every model promises, and how Lightning trains one through autograd."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
import torch
from pytorch_lightning import Callback, LightningModule
from torch import Tensor, nn
from torch.optim import Optimizer

from synvec.data.base import TrainingData
from synvec.errors import SynvecError, check_integer
from synvec.normalize import Normalization
from synvec.optim.gradients import clip_and_decay
from synvec.optim.merging import average_gradients, world_size
from synvec.optim.recipes import Autograd, Recipe
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary


class EmbeddingModel(LightningModule, ABC):
    """The constructor checks the settings, and `build` makes the parameters once data is ready."""

    trains: ClassVar[bool] = True
    mixed_precision: ClassVar[bool] = False  # whether `trainer.precision` applies
    vocabulary: Vocabulary
    normalization: Normalization
    step_loss: Tensor  # of the last step, summed over its examples

    def __init__(self, *, dim: int, recipe: Recipe) -> None:
        super().__init__()
        check_integer("model.dim", dim)
        self.dim, self.recipe = dim, recipe

    def check_data(self, data: Any) -> None:
        """Refuse data that the model cannot use, before any of it is prepared."""

    def build(self, data: Any) -> None:
        self.data: TrainingData = data
        self.vocabulary, self.normalization = data.vocabulary, data.corpus.normalization

    def input_digests(self) -> dict[str, str]:
        """For each setting that names a file, a digest of the content to identify the run by."""
        return {}

    def monitors(self) -> list[Callback]:
        """Callbacks that must see each step before a checkpoint of it is written."""
        return []

    def metrics(self) -> dict[str, float]:
        """Figures of the exported model, for the run's record."""
        return {}

    @abstractmethod
    def loss(self, batch: Any) -> Tensor:
        """The loss summed over the batch's examples."""

    @abstractmethod
    def count_examples(self, batch: Any) -> int: ...

    @abstractmethod
    def word_vectors(self) -> WordVectors: ...

    def tables(self) -> list[nn.Parameter]:
        """The parameters that have a row for each word or context."""
        return list(self.parameters())

    @property
    def training_path(self) -> str:
        return "autograd"

    def training_step(self, batch: Any, batch_index: int) -> Tensor:
        loss = self.loss(batch)
        self.step_loss = loss.detach()
        return loss

    def configure_optimizers(self) -> Any:
        optimizer = self.make_optimizer()
        scheduler = self.recipe.scheduler(optimizer, self.data.total_steps)
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]

    def make_optimizer(self) -> Optimizer:
        assert isinstance(self.recipe, Autograd)
        tables = self.tables()
        others = [p for p in self.parameters() if not any(p is table for table in tables)]
        groups = [{"params": tables, "lr": self.recipe.table_lr or self.recipe.lr}]
        return self.recipe.algorithm(
            groups + [{"params": others}] * bool(others), lr=self.recipe.lr
        )

    def on_after_backward(self) -> None:
        if isinstance(self.recipe, Autograd) and world_size() > 1:
            average_gradients(self.parameters())

    def configure_gradient_clipping(self, optimizer: Optimizer, *args: Any, **kwargs: Any) -> None:
        if isinstance(self.recipe, Autograd):
            clip_and_decay(self.parameters(), self.recipe.clip_norm, self.recipe.weight_decay)

    def _export(self, table: Tensor, vocabulary: Vocabulary | None = None) -> WordVectors:
        vocabulary = vocabulary or self.vocabulary
        matrix = table.detach()[: len(vocabulary), : self.dim].to("cpu", torch.float32, copy=True)
        if not np.isfinite(matrix.numpy()).all():
            raise SynvecError(
                "The vectors are no longer finite, so nothing was exported. Lower optimizer.lr."
            )
        return WordVectors(vocabulary, matrix.numpy(), self.normalization)
