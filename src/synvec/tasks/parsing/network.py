"""Chen and Manning's classifier: 48 embeddings, one hidden layer with a cube, and the moves."""

import torch
from torch import Tensor, nn

from synvec.tasks.parsing.transitions import CHILDREN, FEATURES, POSITIONS


class Network(nn.Module):
    """Scores the moves in a configuration. `sizes` counts the words, the tags and the labels."""

    def __init__(self, sizes: tuple[int, int, int], dim: int, hidden: int, moves: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.empty(sum(sizes), dim))  # words, tags, labels
        self.first = nn.Parameter(torch.empty(FEATURES, dim, hidden))
        self.bias = nn.Parameter(torch.empty(hidden))
        self.second = nn.Parameter(torch.empty(hidden, moves))
        # The first row of each feature's part of `embeddings`.
        starts = [0] * POSITIONS + [sizes[0]] * POSITIONS + [sizes[0] + sizes[1]] * CHILDREN
        self.starts = nn.Buffer(torch.tensor(starts))

    def forward(self, features: Tensor, kept: Tensor | None = None) -> Tensor:
        """Return [batch, moves] logits of [batch, 48] features. `kept` is the dropout mask."""
        hidden = (self._project(features + self.starts) + self.bias) ** 3
        return (hidden if kept is None else hidden * kept) @ self.second

    def _project(self, rows: Tensor) -> Tensor:
        """Compute `embeddings[rows].flatten(1) @ first.flatten(0, 1)`, with far less work.

        A batch repeats most (slot, row) pairs many times, so each is multiplied out just once.
        This is the paper's precomputation, made anew for every batch.
        """
        size = len(self.embeddings)
        keys = rows + size * torch.arange(FEATURES, device=rows.device)
        distinct, places = keys.unique(return_inverse=True)
        vectors = self.embeddings.index_select(0, distinct % size)
        by_slot = vectors.split((distinct // size).bincount().tolist())
        products = torch.cat([part @ w for part, w in zip(by_slot, self.first, strict=True)])
        return nn.functional.embedding_bag(places, products, mode="sum")
