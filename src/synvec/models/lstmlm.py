"""The LSTM language model that the WON paper compares with."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from synvec.data.batches import ShuffledSentences
from synvec.data.sentences import SentenceData
from synvec.errors import check_choice
from synvec.models.recurrent import RecurrentModel
from synvec.vocabulary import Vocabulary

_SCORES_AT_ONCE = 2**26  # in validation, where no gradient needs them kept


class LSTMLM(RecurrentModel):
    """Predicts each word from those before it, with untied output vectors.

    `softmax=sampled` trains against the batch's own distinct words, each score lowered by the
    log of its word's probability of being in a batch. Validation always uses the full softmax.
    """

    frequencies: Tensor

    def __init__(self, *, softmax: str, **recurrent_settings: Any) -> None:
        super().__init__(**recurrent_settings)
        check_choice("model.softmax", softmax, ("sampled", "full"))
        self.sampled = softmax == "sampled"

    def build(self, data: SentenceData) -> None:
        super().build(data)
        counts = torch.tensor(data.vocabulary.counts)
        rare = (data.corpus.n_tokens - counts.sum()).clamp(min=1)
        frequencies = (torch.cat([counts, rare[None]]) / data.corpus.n_tokens).float()
        self.register_buffer("frequencies", frequencies, persistent=False)
        self.outputs = nn.Parameter(torch.randn(len(frequencies), self.hidden) * self.hidden**-0.5)
        self.biases = nn.Parameter(frequencies.log()[:, None])

    def row_names(self) -> dict[str, Vocabulary | None]:
        return dict.fromkeys(["table", "outputs", "biases"], self.vocabulary)

    def chance_loss(self) -> float:
        return math.log(len(self.outputs))

    def tables(self) -> list[nn.Parameter]:
        return [self.table, self.outputs, self.biases]

    def loss(self, batch: ShuffledSentences) -> Tensor:
        states = self._states(batch)
        if not self.sampled:
            return self._full_loss(states, self._targets(batch, batch.rows[batch.ordered]))
        frequencies = self.frequencies[batch.rows].float()
        in_batch = -torch.expm1(batch.n_tokens * torch.log1p(-frequencies))
        biases = self._output_rows(self.biases, batch)[:, 0] - in_batch.log().to(states.dtype)
        scores = functional.linear(states, self._output_rows(self.outputs, batch), biases)
        return _cross_entropy(scores, self._targets(batch, batch.ordered))

    def validation_totals(self, batch: ShuffledSentences) -> dict[str, tuple[Tensor, int]]:
        size = max(1, _SCORES_AT_ONCE // len(self.outputs))
        states = self._states(batch).split(size)
        targets = self._targets(batch, batch.rows[batch.ordered]).split(size)
        losses = [self._full_loss(*part) for part in zip(states, targets, strict=True)]
        return {"loss": (torch.stack(losses).sum(), batch.n_tokens)}

    def _output_rows(self, table: Tensor, batch: ShuffledSentences) -> Tensor:
        return functional.embedding(batch.rows, table, sparse=self.sparse)

    def _states(self, batch: ShuffledSentences) -> Tensor:
        vectors = functional.embedding(batch.ordered, self.look_up(batch.rows))
        return self._run_lstm(self._after_start(vectors))[0].flatten(0, 1)

    def _targets(self, batch: ShuffledSentences, words: Tensor) -> Tensor:
        return words.masked_fill(~batch.mask, -1).flatten()

    def _full_loss(self, states: Tensor, targets: Tensor) -> Tensor:
        return _cross_entropy(functional.linear(states, self.outputs, self.biases[:, 0]), targets)


def _cross_entropy(scores: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(scores.float(), targets, ignore_index=-1, reduction="sum")
