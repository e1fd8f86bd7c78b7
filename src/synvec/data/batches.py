"""What one training step sees. Every batch says how much of the corpus it stands for."""

from typing import NamedTuple

import torch
from torch import Tensor


class BagBatch(NamedTuple):
    """Part of the collection M. Bag `i` holds `contexts[offsets[i]:offsets[i + 1]]`."""

    targets: Tensor  # int32 [bags, 1 + negatives]: the bag's word, then its negatives
    offsets: Tensor  # int64 [bags + 1]
    contexts: Tensor  # int32 [pairs]
    labels: Tensor  # int32 [pairs]: how each context stands to the word
    n_tokens: int

    @property
    def owners(self) -> Tensor:
        """The bag of each pair."""
        return torch.repeat_interleave(self.offsets.diff(), output_size=len(self.contexts))


class Cooccurrences(NamedTuple):
    """Cells of the collection M-bar."""

    words: Tensor  # int32 [cells]
    contexts: Tensor  # int32 [cells]
    counts: Tensor  # float32 [cells]
    n_tokens: int


class ShuffledSentences(NamedTuple):
    """Padded sentences, each in random order. Padding comes last, in both orders."""

    rows: Tensor  # int64 [distinct words]: ascending rows of the embedding table
    shuffled: Tensor  # int64 [sentences, length]: indexes into `rows`
    gold: Tensor  # int64 [sentences, length]: `shuffled[i, gold[i, r]]` belongs in place r
    mask: Tensor  # bool [sentences, length]: false for padding
    n_tokens: int

    @property
    def ordered(self) -> Tensor:
        return self.shuffled.gather(1, self.gold)


Batch = BagBatch | Cooccurrences | ShuffledSentences
