"""Find the order of a bag of words that WON scores highest, by beam search."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from synvec.errors import check_integer
from synvec.vectors.subwords import in_blocks

if TYPE_CHECKING:
    from synvec.models.won import WON

_HYPOTHESES_AT_ONCE = 512


def order_rows(model: "WON", bags: list[list[int]], beam: int) -> list[list[int]]:
    """Return the best order found for each ascending list of table rows, as indexes into it."""
    check_integer("beam", beam)
    orders: list[list[int]] = [[] for _ in bags]
    by_length = np.argsort([len(bag) for bag in bags], kind="stable")
    size = max(1, _HYPOTHESES_AT_ONCE // beam)
    for block in in_blocks(len(bags), size):
        group = by_length[block]
        tensors = [torch.tensor(bags[index], dtype=torch.long) for index in group]
        words = pad_sequence(tensors, batch_first=True, padding_value=-1).to(model.start.device)
        vectors = model.look_up(words.clamp(min=0).flatten()).unflatten(0, words.shape)
        found = beam_search(model, words, vectors, words >= 0, beam)
        for index, order in zip(group, found.tolist(), strict=True):
            orders[index] = order[: len(bags[index])]
    return orders


@torch.no_grad()
def beam_search(model: "WON", words: Tensor, vectors: Tensor, mask: Tensor, beam: int) -> Tensor:
    """Return a permutation of each sentence's candidates, with the padding last.

    Copies of a word must be adjacent. Only the first free copy may be placed, with the
    probability of them all, so that no two hypotheses read the same.
    """
    n_sentences, length = words.shape
    words, vectors, free = (t.repeat_interleave(beam, dim=0) for t in (words, vectors, mask))
    same_word = (words[:, :, None] == words[:, None]).float()
    state = model.first_state(vectors, free)
    previous = model.start.expand(len(words), 1, -1)
    totals = torch.full([n_sentences, beam], -torch.inf, device=words.device)
    totals[:, 0] = 0
    first_hypothesis = torch.arange(n_sentences, device=words.device)[:, None] * beam
    orders = words.new_empty(len(words), 0)
    for place in range(length):
        scores, state = model.advance(previous, state, vectors)
        gains = _log_probabilities(scores[:, 0], free, same_word, place)
        totals, best = (totals.view(-1, 1) + gains).view(n_sentences, -1).topk(beam)
        parents = (first_hypothesis + best // length).flatten()
        choices = (best % length).view(-1, 1)
        state = state[0][:, parents], state[1][:, parents]
        free = free[parents].scatter(1, choices, False)
        orders = torch.cat([orders[parents], choices], dim=1)
        previous = vectors.take_along_dim(choices[..., None], dim=1)
    return orders[::beam]


def _log_probabilities(scores: Tensor, free: Tensor, same_word: Tensor, place: int) -> Tensor:
    copies = (same_word * free[:, None]).sum(2)
    earlier_copies = (same_word.tril(-1) * free[:, None]).sum(2)
    allowed = free & (earlier_copies == 0)
    logs = (scores + copies.log()).masked_fill(~allowed, -torch.inf).log_softmax(1)
    # A finished sentence takes its padding in turn, at no cost.
    padding = torch.full_like(logs, -torch.inf)
    padding[:, place] = 0
    return torch.where(free.any(1, keepdim=True), logs, padding)
