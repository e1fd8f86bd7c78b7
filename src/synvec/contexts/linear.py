"""Linear contexts: the words within a window, never across the end of a sentence."""

from dataclasses import dataclass

import numpy as np

from synvec.contexts.base import ContextBags, ContextType
from synvec.corpus.encoded import Block, EncodedCorpus
from synvec.errors import check_flag, check_integer
from synvec.kernels.lanes import kernel


@dataclass(frozen=True, kw_only=True)
class Linear(ContextType):
    """Labels 0 to 2 * window - 1 stand for the offsets -window, ..., -1, +1, ..., +window."""

    window: int
    close_gaps: bool

    def __post_init__(self) -> None:
        check_integer("context.window", self.window)
        check_flag("context.close_gaps", self.close_gaps)

    def neighbors(
        self,
        corpus: EncodedCorpus,
        block: Block,
        visible: np.ndarray,
        shrink: np.random.Generator | None = None,
    ) -> ContextBags:
        tokens, bounds = visible, block.offsets
        if self.close_gaps:
            tokens, bounds = _without_gaps(tokens, bounds)
        if shrink is None:
            reaches = np.full(len(tokens), self.window, np.int32)
        else:
            reaches = shrink.integers(1, self.window + 1, len(tokens), np.int32)
        return ContextBags(*_windows(tokens, bounds, reaches, self.window))

    def label_name(self, corpus: EncodedCorpus, label: int) -> str:
        return f"{label - self.window + (label >= self.window):+d}"

    def distances(self, labels: np.ndarray) -> np.ndarray:
        return np.abs(labels - self.window + (labels >= self.window))


@kernel
def _without_gaps(tokens: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept, new_bounds, size = np.empty(len(tokens), np.int32), np.zeros(len(bounds), np.int64), 0
    for sentence in range(len(bounds) - 1):
        for i in range(bounds[sentence], bounds[sentence + 1]):
            kept[size] = tokens[i]
            size += tokens[i] >= 0
        new_bounds[sentence + 1] = size
    return kept[:size], new_bounds


@kernel
def _windows(
    tokens: np.ndarray, bounds: np.ndarray, reaches: np.ndarray, window: int
) -> tuple[np.ndarray, ...]:
    words, offsets = np.empty(len(tokens), np.int32), np.zeros(len(tokens) + 1, np.int64)
    lengths = bounds[1:] - bounds[:-1]
    contexts = np.empty((lengths * np.minimum(lengths, 2 * window)).sum() + 1, np.int32)
    labels = np.empty_like(contexts)
    bags = pairs = 0
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        for i in range(first, last):
            if tokens[i] < 0:
                continue
            # Every slot is written and only the good ones are counted, which needs no branch.
            for j in range(max(first, i - reaches[i]), min(last, i + reaches[i] + 1)):
                contexts[pairs], labels[pairs] = tokens[j], j - i + window - (j > i)
                pairs += (tokens[j] >= 0) & (j != i)
            words[bags], offsets[bags + 1] = tokens[i], pairs
            bags += pairs > offsets[bags]
    return words[:bags], offsets[: bags + 1], contexts[:pairs], labels[:pairs]
