"""The array files of `encoded.py`, written and read piece by piece.

Mapping them would be shorter, but a pass over a mapped file counts all of it as memory in use.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from synvec.corpus.encoded import ANNOTATIONS, Block, annotations_in
from synvec.disk.store import Entry

BLOCK_TOKENS = 1 << 20
_DTYPES = {"tokens": "<i4", "offsets": "<i8"} | dict.fromkeys(ANNOTATIONS, "<i4")


class BlockWriter:
    def __init__(self, folder: Path) -> None:
        self.folder, self.n_tokens, self.n_sentences = folder, 0, 0
        self._append("offsets", np.zeros(1))

    def write(self, block: Block) -> None:
        self._append("tokens", block.tokens)
        self._append("offsets", block.offsets[1:].astype(np.int64) + self.n_tokens)
        for name, values in block.annotations.items():
            self._append(name, values)
        self.n_tokens += len(block.tokens)
        self.n_sentences += len(block.offsets) - 1

    def _append(self, name: str, values: np.ndarray) -> None:
        # Not `tofile`, whose error on a full disk does not say so.
        with (self.folder / f"{name}.bin").open("ab") as stream:
            stream.write(np.ascontiguousarray(values, _DTYPES[name]).data)


def read_blocks(transcript: Entry) -> Iterator[Block]:
    """All the sentences, about BLOCK_TOKENS tokens at a time."""
    sentence, folder, names = 0, transcript.path, annotations_in(transcript.facts)
    while len(offsets := _read(folder, "offsets", sentence, sentence + BLOCK_TOKENS // 8)) > 1:
        offsets = offsets[: np.searchsorted(offsets, offsets[0] + BLOCK_TOKENS) + 1]
        start, stop = int(offsets[0]), int(offsets[-1])
        columns = {name: _read(folder, name, start, stop) for name in names}
        yield Block(_read(folder, "tokens", start, stop), offsets - start, **columns)
        sentence += len(offsets) - 1


def _read(folder: Path, name: str, start: int, stop: int) -> np.ndarray:
    dtype = np.dtype(_DTYPES[name])
    return np.fromfile(folder / f"{name}.bin", dtype, stop - start, offset=start * dtype.itemsize)
