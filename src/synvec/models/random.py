"""Random vectors: the baseline that any trained model must beat."""

from typing import Any

import torch

from synvec.models.base import EmbeddingModel


class Random(EmbeddingModel):
    has_steps, named_by = False, ("model",)

    def __init__(self, *, dim: int) -> None:
        super().__init__(dim=dim)

    def build(self, data: Any) -> None:
        super().build(data)
        self.table = torch.randn(len(data.vocabulary), self.dim) / self.dim**0.5
