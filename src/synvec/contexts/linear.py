"""Linear contexts: the words within a window, never across the end of a sentence."""

from dataclasses import dataclass

import numpy as np

from synvec.contexts.base import ContextBags, ContextType
from synvec.corpus.encoded import Block, EncodedCorpus
from synvec.errors import check_flag, check_integer
from synvec.kernels.lanes import LANES, copy_plus, kernel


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
        tokens, places, n_before, bounds = _kept(visible, block.offsets, self.close_gaps)
        if shrink is None:
            reaches = np.full(bounds[-1], self.window, np.int32)
        else:
            size = bounds[-1] if self.close_gaps else len(visible)
            reaches = shrink.integers(1, self.window + 1, size, np.int32)
            reaches = reaches if self.close_gaps else reaches[places[: bounds[-1]]]
        longest = int(np.diff(bounds).max(initial=0))
        size = len(reaches) * min(2 * self.window, longest) + LANES
        room = np.empty(size, np.int32), np.empty(size, np.int32)  # NumPy's are on huge pages
        arrays = _windows(tokens, places, n_before, bounds, reaches, self.window, *room)
        return ContextBags(*arrays)

    def label_name(self, corpus: EncodedCorpus, label: int) -> str:
        return f"{label - self.window + (label >= self.window):+d}"

    def distances(self, labels: np.ndarray) -> np.ndarray:
        return np.abs(labels - self.window + (labels >= self.window))


@kernel
def _kept(tokens: np.ndarray, bounds: np.ndarray, close_gaps: bool) -> tuple[np.ndarray, ...]:
    """Gather the visible tokens.

    Returns them and the places at which windows see them, both with room to spare, the number of
    them before each place, and their sentences' bounds.
    """
    kept, places = np.empty((2, len(tokens) + LANES), np.int32)
    n_before = np.empty(len(tokens) + 1, np.int32)
    new_bounds = np.zeros(len(bounds), np.int64)
    size = 0
    for sentence in range(len(bounds) - 1):
        for i in range(np.uint64(bounds[sentence]), np.uint64(bounds[sentence + 1])):
            at = np.uint64(size)
            kept[at] = tokens[i]
            places[at] = at if close_gaps else i
            n_before[i] = i if close_gaps else at
            size += tokens[i] >= 0
        new_bounds[sentence + 1] = size
    n_before[-1] = size
    return kept, places, n_before, new_bounds


@kernel
def _windows(
    tokens: np.ndarray, places: np.ndarray, n_before: np.ndarray, bounds: np.ndarray,
    reaches: np.ndarray, window: int, contexts: np.ndarray, labels: np.ndarray,
) -> tuple[np.ndarray, ...]:  # fmt: skip
    """Return the arrays of `ContextBags`.

    Neighbours are copied a SIMD vector at a time, and the next ones overwrite what was too much.
    """
    words = np.empty(len(reaches), np.int32)
    offsets = np.zeros(len(reaches) + 1, np.int64)
    bags = pairs = 0
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        for i in range(first, last):
            place, reach = places[i], reaches[i]
            start = max(first, n_before[max(place - reach, 0)])
            stop = min(last, n_before[min(place + reach + 1, len(n_before) - 1)])
            for begin, end, zero in ((start, i, window), (i + 1, stop, window - 1)):
                for j in range(begin, end, LANES):
                    copy_plus(contexts, pairs + j - begin, tokens, j, 0)
                    copy_plus(labels, pairs + j - begin, places, j, zero - place)
                pairs += end - begin
            words[bags] = tokens[i]
            offsets[bags + 1] = pairs
            bags += pairs > offsets[bags]
    return words[:bags], offsets[: bags + 1], contexts[:pairs], labels[:pairs]
