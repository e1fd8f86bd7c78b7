"""Random vectors: the baseline that any trained model must beat."""

import torch

from synvec.sources.base import VectorSource
from synvec.vectors.word_vectors import WordVectors


class Random(VectorSource):
    def __init__(self, *, dim: int, seed: int) -> None:
        self.dim = dim
        self.seed = seed

    def word_vectors(self) -> WordVectors:
        words = self.corpus.vocabulary
        generator = torch.Generator().manual_seed(self.seed)
        matrix = torch.randn(len(words), self.dim, generator=generator) / self.dim**0.5
        return WordVectors(words, matrix.numpy(), self.corpus.normalization)
