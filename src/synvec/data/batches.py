"""The kinds of batch. In each, `n_tokens` is how much of the corpus it stands for."""

from typing import NamedTuple

import torch
from torch import Tensor

from synvec.data import bag_operations


class BagBatch(NamedTuple):
    """Tokens with their contexts. Bag `i` holds `contexts[offsets[i]:offsets[i + 1]]`."""

    targets: Tensor  # int32 [bags, 1 + negatives]: the bag's word, then its negatives
    offsets: Tensor  # int64 [bags + 1]
    contexts: Tensor  # int32 [pairs]
    labels: Tensor  # int32 [pairs]: each context's position or relation to the word
    n_tokens: int
    weights: Tensor | None = None  # float32 [pairs], if the context type gives any

    @property
    def owners(self) -> Tensor:
        """The bag of each pair."""
        return bag_operations.owners(self.offsets, len(self.contexts))

    def weighted(self, values: Tensor) -> Tensor:
        """Multiply each row of `[pairs, n]` by its pair's weight."""
        return values if self.weights is None else values * self.weights[:, None]

    def sums(self, values: Tensor) -> Tensor:
        """Return the weighted sum of each bag's rows: `[bags, n]` from `[pairs, n]`."""
        return bag_operations.sums(self.weighted(values), self.offsets)

    def pair_products(self, contexts: Tensor, targets: Tensor) -> Tensor:
        """Dot each of `[pairs, dim]` with its bag's `[bags, n, dim]`, which gives `[pairs, n]`."""
        return bag_operations.products(contexts, targets, self.offsets)

    def bag_products(self, pooled: Tensor, targets: Tensor) -> Tensor:
        """Dot each of `[bags, dim]` with its own `[bags, n, dim]`, which gives `[bags, n]`."""
        one_each = torch.arange(len(self.offsets), device=self.offsets.device)
        return bag_operations.products(pooled, targets, one_each)

    def slot_rows(self, n_slots: int) -> Tensor:
        """Return each pair's targets as rows of a table that has `n_slots` rows for each word."""
        return self.targets[self.owners] * n_slots + self.labels[:, None]

    def part(self, start: int, stop: int) -> "BagBatch":
        """Return the bags from `start` to `stop`."""
        offsets = self.offsets[start : stop + 1]
        pairs = slice(int(offsets[0]), int(offsets[-1]))
        return BagBatch(
            targets=self.targets[start:stop],
            offsets=offsets - pairs.start,
            contexts=self.contexts[pairs],
            labels=self.labels[pairs],
            n_tokens=0,
            weights=None if self.weights is None else self.weights[pairs],
        )


class Cooccurrences(NamedTuple):
    """Cells of the co-occurrence matrix: distinct (word, context) pairs with their counts."""

    words: Tensor  # int32 [cells]
    contexts: Tensor  # int32 [cells]
    counts: Tensor  # float32 [cells]
    n_tokens: int

    def part(self, start: int, stop: int) -> "Cooccurrences":
        return Cooccurrences._make([*(column[start:stop] for column in self[:3]), 0])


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


class TextBatch(NamedTuple):
    """Texts as bags of words: those that have targets, then sentences, then their passages."""

    words: Tensor  # int32 [tokens]
    offsets: Tensor  # int64 [texts]: where each begins in `words`
    targets: Tensor  # float32 [taught, dim]: the teacher's vectors of the first texts
    is_inside: Tensor  # bool [sentences, passages]: another's passage holds it, and so is no rival
    weights: Tensor  # float32 [sentences]: below 1 if the rest of its passage is short
    n_tokens: int


Batch = BagBatch | Cooccurrences | ShuffledSentences | TextBatch
