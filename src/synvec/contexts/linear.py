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
        tokens, places, bounds = _kept(visible, block.offsets, self.close_gaps)
        if shrink is None:
            reaches = np.full(len(tokens), self.window, np.int32)
        else:
            size = len(tokens) if self.close_gaps else len(visible)
            reaches = shrink.integers(1, self.window + 1, size, np.int32)
            reaches = reaches if self.close_gaps else reaches[places]
        longest = int(np.diff(bounds).max(initial=0))
        size = len(tokens) * min(2 * self.window, longest) + 1
        room = np.empty(size, np.int32), np.empty(size, np.int32)  # NumPy's are on huge pages
        return ContextBags(*_windows(tokens, places, bounds, reaches, self.window, *room))

    def label_name(self, corpus: EncodedCorpus, label: int) -> str:
        return f"{label - self.window + (label >= self.window):+d}"

    def distances(self, labels: np.ndarray) -> np.ndarray:
        return np.abs(labels - self.window + (labels >= self.window))


@kernel
def _kept(tokens: np.ndarray, bounds: np.ndarray, close_gaps: bool) -> tuple[np.ndarray, ...]:
    """The visible tokens, the places at which windows see them, and their sentences' bounds."""
    kept, places = np.zeros(len(tokens) + 1, np.int32), np.zeros(len(tokens) + 1, np.int32)
    new_bounds, size = np.zeros(len(bounds), np.int64), 0
    for sentence in range(len(bounds) - 1):
        for i in range(bounds[sentence], bounds[sentence + 1]):
            kept[size], places[size] = tokens[i], size if close_gaps else i
            size += tokens[i] >= 0
        new_bounds[sentence + 1] = size
    return kept[:size], places[:size], new_bounds


@kernel
def _windows(
    tokens: np.ndarray, places: np.ndarray, bounds: np.ndarray, reaches: np.ndarray,
    window: int, contexts: np.ndarray, labels: np.ndarray,
) -> tuple[np.ndarray, ...]:  # fmt: skip
    words, offsets = np.empty(len(tokens), np.int32), np.zeros(len(tokens) + 1, np.int64)
    bags = pairs = 0
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        for i in range(first, last):
            place, reach = places[i], reaches[i]
            start = max(first, i - reach)
            # Every slot is written and only the good ones are counted, which needs no branch.
            for j in range(np.uint64(start), np.uint64(i)):
                at, distance = np.uint64(pairs), place - places[j]
                contexts[at], labels[at] = tokens[j], window - distance
                pairs += distance <= reach
            for j in range(np.uint64(i + 1), np.uint64(min(last, i + reach + 1))):
                at, distance = np.uint64(pairs), places[j] - place
                contexts[at], labels[at] = tokens[j], window - 1 + distance
                pairs += distance <= reach
            words[bags], offsets[bags + 1] = tokens[i], pairs
            bags += pairs > offsets[bags]
    return words[:bags], offsets[: bags + 1], contexts[:pairs], labels[:pairs]
