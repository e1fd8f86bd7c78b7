"""The co-occurrence matrix, shuffled on disk. A cell is a distinct pair with its count."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from synvec.contexts.extractor import Extractor
from synvec.contexts.representations import pack
from synvec.corpus.encoded import read_range
from synvec.disk.store import Store
from synvec.errors import SynvecError
from synvec.kernels import hashing
from synvec.kernels.counting import KeyCounter

FORMAT_VERSION = 1
WEIGHTINGS = ("flat", "harmonic")
_COLUMNS = {"words.bin": "<i4", "contexts.bin": "<i4", "counts.bin": "<f8"}
_ONE = 2**24  # counts add up in fixed point, so that no sum depends on its order


class CooccurrenceFile:
    """Cells are read, not mapped, so that a pass over them holds none of them in memory."""

    def __init__(
        self, extractor: Extractor, *, weighting: str, memory_bytes: int, store: Store
    ) -> None:
        settings = [FORMAT_VERSION, extractor.key, extractor.min_pair_count, weighting]
        count = partial(_count, extractor, weighting, memory_bytes)
        entry = store.get("cooccurrences", {"settings": settings}, count)
        self.path = entry.path
        self.key = entry.key
        self.n_cells = entry.facts["cells"]
        if self.n_cells == 0:
            raise SynvecError("No word-context pair is left. Lower context.min_pair_count.")

    def read(self, start: int, stop: int) -> list[np.ndarray]:
        """Return the words, contexts and counts of cells `start` to `stop`."""
        return [
            read_range(self.path / name, dtype, start, stop) for name, dtype in _COLUMNS.items()
        ]


def _count(extractor: Extractor, weighting: str, memory_bytes: int, folder: Path) -> dict[str, Any]:
    counter = KeyCounter(folder / "spill", memory_bytes)
    for scrambled, amounts in extractor.scan(partial(_weighted_pairs, extractor, weighting)):
        counter.add(scrambled, amounts)
    cells = 0
    for keys, amounts in counter.drain():
        columns = keys >> 32, keys & (2**32 - 1), amounts / _ONE
        for column, (name, dtype) in zip(columns, _COLUMNS.items(), strict=True):
            with (folder / name).open("ab") as stream:
                stream.write(column.astype(dtype, copy=False).data)
        cells += len(keys)
    return {"cells": cells}


def _weighted_pairs(
    extractor: Extractor, weighting: str, start: int, stop: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the scrambled key of each pair, and the amount that it adds to its cell."""
    bags = extractor.bags(start, stop)
    if weighting == "flat":
        amounts = np.full(len(bags.contexts), _ONE)
    else:
        labels = np.arange(bags.labels.max(initial=0) + 1)
        amounts = np.rint(_ONE / extractor.context.distances(labels)).astype(np.int64)[bags.labels]
    if bags.weights is not None:
        amounts = np.ceil(amounts * bags.weights).astype(np.int64)
    return hashing.scramble(pack(bags.pair_words, bags.contexts)), amounts
