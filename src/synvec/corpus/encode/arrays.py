"""The array files of `encoded.py`, written and read piece by piece.

Mapping them would be shorter, but a pass over a mapped file counts all of it as memory in use.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from synvec.corpus.encoded import Block

BLOCK_TOKENS = 1 << 20
_DTYPES = {"tokens": "<i4", "offsets": "<i8", "heads": "<i4", "relations": "<i4"}


class BlockWriter:
    def __init__(self, folder: Path) -> None:
        self.folder, self.n_tokens, self.n_sentences = folder, 0, 0
        self._append("offsets", np.zeros(1))

    def write(self, block: Block) -> None:
        self._append("tokens", block.tokens)
        self._append("offsets", block.offsets[1:].astype(np.int64) + self.n_tokens)
        if block.heads is not None and block.relations is not None:
            self._append("heads", block.heads)
            self._append("relations", block.relations)
        self.n_tokens += len(block.tokens)
        self.n_sentences += len(block.offsets) - 1

    def _append(self, name: str, values: np.ndarray) -> None:
        # Not `tofile`, whose error on a full disk does not say so.
        with (self.folder / f"{name}.bin").open("ab") as stream:
            stream.write(np.ascontiguousarray(values, _DTYPES[name]).data)


def read_blocks(folder: Path, with_trees: bool) -> Iterator[Block]:
    """All the sentences, about BLOCK_TOKENS tokens at a time."""
    sentence = 0
    while len(offsets := _read(folder, "offsets", sentence, sentence + BLOCK_TOKENS // 8)) > 1:
        offsets = offsets[: np.searchsorted(offsets, offsets[0] + BLOCK_TOKENS) + 1]
        start, stop = int(offsets[0]), int(offsets[-1])
        trees = [_read(folder, name, start, stop) for name in ("heads", "relations") if with_trees]
        yield Block(_read(folder, "tokens", start, stop), offsets - start, *trees)
        sentence += len(offsets) - 1


def _read(folder: Path, name: str, start: int, stop: int) -> np.ndarray:
    dtype = np.dtype(_DTYPES[name])
    return np.fromfile(folder / f"{name}.bin", dtype, stop - start, offset=start * dtype.itemsize)
