"""A Word Ordering Network whose encoder weighs the words by attention, in place of their sum."""

import torch

from synvec.extend import WON


class Attentive(WON):
    def make_layers(self) -> None:
        super().make_layers()
        self.attention = torch.nn.Linear(self.dim, 1, bias=False)

    def first_state(
        self, candidates: torch.Tensor, mask: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        weights = self.attention(candidates).masked_fill(~mask[..., None], -torch.inf).softmax(1)
        hidden = self.summary((weights * candidates).sum(1)).tanh()[None].to(candidates.dtype)
        return hidden, torch.zeros_like(hidden)
