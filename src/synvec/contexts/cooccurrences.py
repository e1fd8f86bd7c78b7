"""The collection M-bar: each distinct pair with its count, shuffled, on disk."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from synvec.contexts.extractor import Extractor
from synvec.contexts.representations import pack
from synvec.disk.store import Store
from synvec.errors import SynvecError
from synvec.kernels import hashing
from synvec.kernels.counting import KeyCounter

FORMAT_VERSION = 1
WEIGHTINGS = ("flat", "harmonic")
_COLUMNS: dict[str, np.dtype] = {
    "words": np.dtype("<i4"),
    "contexts": np.dtype("<i4"),
    "counts": np.dtype("<f8"),
}
_ONE = 2**24  # counts add up in fixed point, so that no sum depends on its order


class CooccurrenceFile:
    """Cells are read, not mapped, so that a pass over them holds none of them in memory."""

    def __init__(
        self, extractor: Extractor, *, weighting: str, memory_bytes: int, store: Store
    ) -> None:
        settings = [FORMAT_VERSION, extractor.key, extractor.min_pair_count, weighting]
        count = partial(_count, extractor, weighting, memory_bytes)
        entry = store.get("cooccurrences", {"settings": settings}, count)
        self.path, self.key, self.n_cells = entry.path, entry.key, entry.facts["cells"]
        if self.n_cells == 0:
            raise SynvecError("No word-context pair is left. Lower context.min_pair_count.")

    def read(self, start: int, stop: int) -> list[np.ndarray]:
        """The words, contexts and counts of cells `start` to `stop`."""
        return [
            np.fromfile(self.path / f"{name}.bin", kind, stop - start, offset=start * kind.itemsize)
            for name, kind in _COLUMNS.items()
        ]


def _count(extractor: Extractor, weighting: str, memory_bytes: int, folder: Path) -> dict[str, Any]:
    tally = KeyCounter(folder / "spill", memory_bytes)
    for scrambled, amounts in extractor.scan(partial(_weighted_pairs, extractor, weighting)):
        tally.add(scrambled, amounts)
    cells = 0
    with ExitStack() as stack:
        streams = [stack.enter_context((folder / f"{name}.bin").open("wb")) for name in _COLUMNS]
        for keys, amounts in tally.drain():
            columns = keys >> 32, keys & (2**32 - 1), amounts / _ONE
            for stream, column, kind in zip(streams, columns, _COLUMNS.values(), strict=True):
                stream.write(column.astype(kind, copy=False).data)
            cells += len(keys)
    return {"cells": cells}


def _weighted_pairs(
    extractor: Extractor, weighting: str, start: int, stop: int
) -> tuple[np.ndarray, np.ndarray]:
    bags = extractor.bags(start, stop)
    if weighting == "flat":
        amounts = np.full(len(bags.contexts), _ONE)
    else:
        labels = np.arange(bags.labels.max(initial=0) + 1)
        amounts = np.rint(_ONE / extractor.context.distances(labels)).astype(np.int64)[bags.labels]
    if bags.weights is not None:
        amounts = np.ceil(amounts * bags.weights).astype(np.int64)
    return hashing.scramble(pack(bags.pair_words, bags.contexts)), amounts
