"""Word vectors as a layer of a torch model."""

import numpy as np
import torch
from torch import nn

from synvec.vocabulary import UNKNOWN


class WordEmbedding(nn.Embedding):
    """Takes the ids of `WordVectors.ids`. `UNKNOWN` gives the last row, which stays zero."""

    @classmethod
    def of(cls, matrix: np.ndarray, freeze: bool) -> "WordEmbedding":
        weight = torch.from_numpy(np.pad(matrix, ((0, 1), (0, 0))))
        return cls.from_pretrained(weight, freeze=freeze, padding_idx=len(matrix))

    def forward(self, input: torch.Tensor | np.ndarray) -> torch.Tensor:
        ids = torch.as_tensor(input, device=self.weight.device)
        return super().forward(ids.masked_fill(ids == UNKNOWN, self.num_embeddings - 1))
