"""A split of a treebank as arrays, which the oracle or a model can parse."""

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
    """Configurations to train on, each with the oracle's move."""

    features: np.ndarray
    situations: np.ndarray
    moves: np.ndarray


class Attachments(NamedTuple):
    """For each sentence, counts of tokens other than punctuation."""

    heads: np.ndarray  # with the right head
    labels: np.ndarray  # with the right head and label
    scored: np.ndarray


@dataclass(frozen=True)
class Treebank:
    """Sentences as arrays. All but `lengths` have an entry for each token of `transitions`."""

    lengths: np.ndarray
    words: np.ndarray
    tags: np.ndarray
    heads: np.ndarray
    labels: np.ndarray
    is_scored: np.ndarray

    def derive(self) -> tuple[Examples, np.ndarray]:
        """Return the oracle's examples, and for each sentence whether its tree could be built."""
        states = initial_states(self.lengths)
        projective = np.ones(len(self.lengths), bool)
        steps = []
        for step in range(2 * self.lengths.max()):
            sentences = np.flatnonzero((2 * self.lengths > step) & projective)
            moves = oracle(states, sentences, self.heads, self.labels)
            steps.append((sentences, *describe(states, sentences, self.words, self.tags), moves))
            projective[sentences[moves == STUCK]] = False
            advance(states, sentences[moves != STUCK], moves[moves != STUCK])
        sentence_of, *columns = map(np.concatenate, zip(*steps, strict=True))
        return Examples(*(column[projective[sentence_of]] for column in columns)), projective

    def parse(self, choose: Chooser) -> States:
        """Decode greedily. All sentences step together, so each step is one batch."""
        states = initial_states(self.lengths)
        for step in range(2 * self.lengths.max()):
            sentences = np.flatnonzero(2 * self.lengths > step)
            advance(states, sentences, choose(*describe(states, sentences, self.words, self.tags)))
        return states

    def compare(self, parsed: States) -> Attachments:
        """Count the arcs of a parse that agree with the gold trees."""
        attached = (parsed.heads == self.heads) & self.is_scored
        flags = (attached, attached & (parsed.labels == self.labels), self.is_scored)
        roots = parsed.roots[:-1]
        return Attachments(*(np.add.reduceat(each, roots, dtype=np.int64) for each in flags))
