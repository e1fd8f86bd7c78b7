"""A split of a treebank as arrays, and the walks through it: with the oracle, and with a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from synvec.tasks.parsing.transitions import (
    STUCK,
    States,
    advance,
    describe,
    initial_states,
    oracle,
)

Chooser = Callable[[np.ndarray, np.ndarray], np.ndarray]  # features, situations -> moves


class Examples(NamedTuple):
    features: np.ndarray
    situations: np.ndarray
    moves: np.ndarray


@dataclass(frozen=True)
class Treebank:
    """All but `lengths` have an entry for each token, numbered as in `transitions`."""

    lengths: np.ndarray
    words: np.ndarray
    tags: np.ndarray
    heads: np.ndarray
    labels: np.ndarray
    is_scored: np.ndarray

    def derive(self) -> tuple[Examples, np.ndarray]:
        """The oracle's configurations, and for each sentence whether its tree could be built."""
        states, projective = initial_states(self.lengths), np.ones(len(self.lengths), bool)
        steps = []
        for step in range(2 * self.lengths.max()):
            sentences = np.flatnonzero((2 * self.lengths > step) & projective)
            moves = oracle(states, sentences, self.heads, self.labels)
            steps.append((sentences, *describe(states, sentences, self.words, self.tags), moves))
            projective[sentences[moves == STUCK]] = False
            advance(states, sentences[moves != STUCK], moves[moves != STUCK])
        owners, *columns = map(np.concatenate, zip(*steps, strict=True))
        return Examples(*(column[projective[owners]] for column in columns)), projective

    def parse(self, choose: Chooser) -> States:
        """Decode greedily. All sentences step together, so each step is one batch."""
        states = initial_states(self.lengths)
        for step in range(2 * self.lengths.max()):
            sentences = np.flatnonzero(2 * self.lengths > step)
            advance(states, sentences, choose(*describe(states, sentences, self.words, self.tags)))
        return states

    def matches(self, parsed: States) -> tuple[np.ndarray, np.ndarray]:
        """The scored tokens that have the right head, and those that have the right label too."""
        attached = (parsed.heads == self.heads) & self.is_scored
        return attached, attached & (parsed.labels == self.labels)

    def per_sentence(self, flags: np.ndarray) -> np.ndarray:
        return np.add.reduceat(flags, np.cumsum(self.lengths + 1) - self.lengths, dtype=np.int64)
