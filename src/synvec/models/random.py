"""Random vectors: the floor that any trained model must beat."""

from typing import Any

import torch
from torch import Tensor

from synvec.models.base import EmbeddingModel
from synvec.vectors.word_vectors import WordVectors


class Random(EmbeddingModel):
    trains = False

    def build(self, data: Any) -> None:
        super().build(data)
        self.table = torch.randn(len(data.vocabulary), self.dim) / self.dim**0.5

    @property
    def training_path(self) -> str:
        return "none"

    def word_vectors(self) -> WordVectors:
        return self._export(self.table)

    def loss(self, batch: Any) -> Tensor:
        raise TypeError("random vectors have no loss")

    def count_examples(self, batch: Any) -> int:
        return 0
