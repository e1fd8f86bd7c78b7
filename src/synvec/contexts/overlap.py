"""The contexts that two words share most."""

from typing import NamedTuple

import numpy as np

from synvec.contexts.extractor import Extractor


class SharedContext(NamedTuple):
    name: str
    counts: tuple[int, ...]  # with each word
    weight: float


def shared_contexts(extractor: Extractor, words: list[int]) -> list[SharedContext]:
    """Return the contexts that the words share, from the greatest weight.

    A word's weight on a context c is P(c | word) log(P(c | word) / P(c)). A shared context has the
    smallest of the words' weights, so it must be both common with and typical of each of them.
    """
    counts, totals = _count(extractor, words)
    chances = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    shared = np.flatnonzero(counts.all(axis=0))
    lifts = chances[:, shared] * totals.sum() / totals[shared]
    weights = (chances[:, shared] * np.log(lifts)).min(axis=0)
    return [
        SharedContext(extractor.contexts.words[c], tuple(counts[:, c].tolist()), float(weight))
        for weight, c in sorted(zip(weights, shared, strict=True), reverse=True)
        if weight > 0
    ]


def _count(extractor: Extractor, words: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Count how often each context occurs with each of the words, and with any word."""
    counts = np.zeros((len(words), extractor.n_contexts), np.int64)
    totals = np.zeros(extractor.n_contexts, np.int64)
    for bags in extractor.scan(extractor.bags):
        np.add.at(totals, bags.contexts, 1)
        for row, word in zip(counts, words, strict=True):
            np.add.at(row, bags.contexts[bags.pair_words == word], 1)
    return counts, totals
