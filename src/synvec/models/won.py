"""The Word Ordering Network (Nishida and Nakayama 2017, sections 2 and 7).

conf/experiment/won.yaml and the files that it includes have the paper's settings. These departures
remain under them:
- The paper's matrices are all D × D, though its LSTM is wider. Ours fit `model.hidden`.
- A batch holds sentences of about one length, and its loss is divided by the mean size of a batch.
- The vocabulary counts the held-out sentences too.
- The weights with the lowest validation loss are kept. The authors keep those with the highest
  accuracy when the decoder reads the gold words.
- Decoding masks the words that are placed, so it always gives a permutation.

The scorer is the paper's bilinear one, though the authors' code ships with the additive one.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from synvec.data.batches import ShuffledSentences
from synvec.data.sentences import SentenceData
from synvec.disk.files import read_json, write_json
from synvec.errors import check_choice, check_flag, check_number
from synvec.models import decoding
from synvec.models.fusion import Fusion
from synvec.models.initial_vectors import set_vectors
from synvec.models.recurrent import RecurrentModel, State, linear
from synvec.vectors.reference import Reference
from synvec.vocabulary import EOS, UNK, UNKNOWN

_FILE = "orderer.json"
_FORMAT_VERSION = 1


class BilinearScorer(nn.Module):
    """Scores a candidate e after the state h as e · W h (Eq. 8)."""

    def __init__(self, hidden: int, dim: int) -> None:
        super().__init__()
        self.project = linear(hidden, dim, bias=False)

    def forward(self, states: Tensor, candidates: Tensor) -> Tensor:
        return self.project(states) @ candidates.mT


class AdditiveScorer(nn.Module):
    """Scores a candidate e after the state h as v · tanh(U h + W e + b), like the authors."""

    def __init__(self, hidden: int, dim: int) -> None:
        super().__init__()
        self.state = linear(hidden, hidden, bias=False)
        self.candidate = linear(dim, hidden)
        self.weigh = linear(hidden, 1, bias=False)

    def forward(self, states: Tensor, candidates: Tensor) -> Tensor:
        mixed = self.state(states)[:, :, None] + self.candidate(candidates)[:, None]
        return self.weigh(mixed.tanh())[..., 0]


SCORERS = {"bilinear": BilinearScorer, "additive": AdditiveScorer}


class WON(RecurrentModel):
    """Learns word vectors by putting a shuffled sentence back in order.

    Scores are `[sentences, places, candidates]`: the paper's permutation matrix before softmax.
    """

    checkpoint_use = "`order` and task=[ordering] read it"

    def __init__(
        self,
        *,
        scorer: str,
        feed: str,
        mask_placed: bool,
        fusion_weight: float,
        fuse_with: Reference | None = None,
        **recurrent_settings: Any,
    ) -> None:
        super().__init__(**recurrent_settings)
        check_choice("model.scorer", scorer, SCORERS)
        check_choice("model.feed", feed, ("gold", "argmax"))
        check_flag("model.mask_placed", mask_placed)
        check_number("model.fusion_weight", fusion_weight)
        self.scorer_name = scorer
        self.feed = feed
        self.mask_placed = mask_placed
        self.fusion_weight = fusion_weight
        self.fusion = Fusion(fuse_with, self.dim) if isinstance(fuse_with, Reference) else None

    def chance_loss(self) -> float:
        return math.log(self.data.max_length)

    def build(self, data: SentenceData) -> None:
        super().build(data)
        if self.fusion is not None:
            anchor = self.fusion.align(data.vocabulary).numpy()
            set_vectors(self, np.arange(len(anchor)), anchor)

    def save_extra_files(self, run: Path) -> None:
        content = {"max_length": self.data.max_length, "held_out": self.data.test_sentences()}
        write_json(run / _FILE, {"format_version": _FORMAT_VERSION, **content}, indent=None)

    def load_extra_files(self, run: Path) -> None:
        saved = read_json(run / _FILE, _FORMAT_VERSION)
        self.max_length = saved["max_length"]
        self.held_out = saved["held_out"]

    def make_layers(self) -> None:
        super().make_layers()
        self.summary = linear(self.dim, self.hidden)
        self.scorer = SCORERS[self.scorer_name](self.hidden, self.dim)

    def first_state(self, candidates: Tensor, mask: Tensor) -> State:
        """Summarise the shuffled words as the LSTM's first state (Eq. 2, and Eq. 5 at r = 0).

        `candidates` is `[sentences, words, dim]`, and `mask` is false for padding. The hidden
        state and the cell are each `[1, sentences, hidden]`, of the candidates' dtype. The order of
        the candidates must not matter.
        """
        summary = self.summary((candidates * mask[..., None]).sum(1)).tanh()[None]
        summary = summary.to(candidates.dtype)
        return summary, torch.zeros_like(summary)

    def advance(self, previous: Tensor, state: State, candidates: Tensor) -> tuple[Tensor, State]:
        """Feed the words placed last, and score the candidates after each (Eq. 5 and 8).

        `previous` is `[sentences, places, dim]`: the word before each place. Training gives all
        places at once, and decoding gives one. Return float32 scores `[sentences, places, words]`,
        and the next state. The layers are `self.lstm` and `self.scorer`.
        """
        outputs, state = self._run_lstm(previous, state)
        return self.scorer(outputs, candidates).float(), state

    def loss(self, batch: ShuffledSentences) -> Tensor:
        """Return the cross-entropy of the right word at each place (Eq. 7 and 9)."""
        candidates = functional.embedding(batch.shuffled, self.look_up(batch.rows))  # Eq. 1
        state = self.first_state(candidates, batch.mask)
        allowed = self._allowed(batch)
        placed = batch.gold if self.feed == "gold" else self._argmax(candidates, state, allowed)
        previous = self._after_start(candidates.take_along_dim(placed[..., None], dim=1))
        scores = self.advance(previous, state, candidates)[0].masked_fill(~allowed, -1e9)
        gold = batch.gold.masked_fill(~batch.mask, -1)
        return functional.cross_entropy(
            scores.flatten(0, 1), gold.flatten(), ignore_index=-1, reduction="sum"
        )

    def penalty(self, batch: ShuffledSentences) -> Tensor | float:
        """Return the weighted squared distance from the fused vectors (Eq. 12).

        With `sparse` it is the mean over the batch's words. Otherwise it is the whole table's,
        once for each sentence.
        """
        if self.fusion is None:
            return 0.0
        if self.sparse:
            distance = self.look_up(batch.rows) - self.fusion.anchor[batch.rows]
            return self.fusion_weight * distance.square().sum(1).mean()
        sentences_per_token = len(batch.mask) / self.data.tokens_per_batch
        every_word = torch.arange(len(self.fusion.anchor), device=self.device)
        distance = self.look_up(every_word) - self.fusion.anchor
        return self.fusion_weight * sentences_per_token * distance.square().sum()

    def validation_totals(self, batch: ShuffledSentences) -> dict[str, tuple[Tensor, int]]:
        """Return the loss, and the accuracy of greedy decoding that never sees the gold order."""
        words = batch.shuffled.masked_fill(~batch.mask, len(batch.rows)).sort(dim=1).values
        vectors = self.look_up(batch.rows)[words * batch.mask]
        order = decoding.beam_search(self, words, vectors, batch.mask, beam=1)
        right = (words.gather(1, order) == batch.ordered) & batch.mask
        return {
            "loss": (self.loss(batch), batch.n_tokens),
            "accuracy": (right.sum(), batch.n_tokens),
            "exact_match": ((right == batch.mask).all(1).sum(), len(right)),
        }

    @torch.no_grad()
    def order(self, sentences: Sequence[Sequence[str]], beam: int = 1) -> list[list[str]]:
        """Return each sentence's words, spelt as given, in the order that the model finds best."""
        ending = [EOS] if EOS in self.vocabulary else []
        # Sorting erases the given order, so that no tie can be broken in its favour.
        bags = [sorted((self._row(w), w) for w in [*words, *ending]) for words in sentences]
        orders = decoding.order_rows(self, [[row for row, _ in bag] for bag in bags], beam)
        ordered = [[bag[i][1] for i in order] for bag, order in zip(bags, orders, strict=True)]
        if ending:
            for words in ordered:
                words.remove(EOS)
        return ordered

    def _row(self, word: str) -> int:
        known = word if word in self.vocabulary else self.normalization(word)
        row = self.vocabulary.id(known if known in self.vocabulary else UNK)
        return len(self.vocabulary) if row == UNKNOWN else row

    def _allowed(self, batch: ShuffledSentences) -> Tensor:
        """Return which candidates may be chosen at each place."""
        allowed = batch.mask[:, None].expand(-1, batch.mask.shape[1], -1)
        if not self.mask_placed:
            return allowed
        places = torch.arange(allowed.shape[1], device=allowed.device)
        return allowed & (batch.gold.argsort(dim=1)[:, None] >= places[:, None])

    @torch.no_grad()
    def _argmax(self, candidates: Tensor, state: State, allowed: Tensor) -> Tensor:
        """Choose greedily at each place (Eq. 6). A choice has no gradient, so `loss` replays it."""
        previous = self.start.expand(len(candidates), 1, -1)
        choices = []
        for place in range(allowed.shape[1]):
            scores, state = self.advance(previous, state, candidates)
            choices.append(scores[:, 0].masked_fill(~allowed[:, place], -1e9).argmax(1))
            previous = candidates.take_along_dim(choices[-1][:, None, None], dim=1)
        return torch.stack(choices, dim=1)
