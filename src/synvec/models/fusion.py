"""Fusion: pretrained vectors that WON starts from and is held near (Eq. 12)."""

import logging

import torch
from torch import Tensor, nn

from synvec.errors import SynvecError
from synvec.vectors.reference import Reference
from synvec.vocabulary import UNKNOWN, Vocabulary

log = logging.getLogger(__name__)
_MIN_COVERAGE = 0.5
_NOISE = 0.01  # a word that the vectors lack starts within this of zero, and is held there


class Fusion(nn.Module):
    """Holds the pretrained vectors as `anchor`, in the order of the model's own table."""

    anchor: Tensor

    def __init__(self, source: Reference, dim: int) -> None:
        super().__init__()
        self._source = source
        self._vectors = source.vectors
        if self._vectors.dim != dim:
            raise SynvecError(
                f"The vectors in {source} are {self._vectors.dim} wide, but model.dim is {dim}. "
                f"Set model.dim={self._vectors.dim}, or fuse with other vectors."
            )

    def align(self, vocabulary: Vocabulary) -> Tensor:
        """Make and return the anchor: a row for each of these words, and one for rare words."""
        ids = self._vectors.ids(vocabulary.words)
        found = ids != UNKNOWN
        self._check_coverage(found.mean(), vocabulary.counts[found].sum() / vocabulary.counts.sum())
        anchor = torch.empty(len(vocabulary) + 1, self._vectors.dim).uniform_(-_NOISE, _NOISE)
        anchor[:-1][torch.from_numpy(found)] = torch.from_numpy(self._vectors.matrix[ids[found]])
        self.register_buffer("anchor", anchor, persistent=False)
        return anchor

    def _check_coverage(self, words: float, tokens: float) -> None:
        coverage = (
            f"{self._source} covers {words:.0%} of the corpus's words, {tokens:.0%} of its text"
        )
        if tokens < _MIN_COVERAGE:
            raise SynvecError(
                f"{coverage}: too little to fuse with. Use vectors of the corpus's language, "
                "or train them on the corpus with model=won_fused."
            )
        log.log(logging.WARNING if words < _MIN_COVERAGE else logging.INFO, f"{coverage}.")
