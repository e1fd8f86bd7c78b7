"""A corpus as arrays of ids, each in a little-endian file without a header."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from synvec.disk.store import CacheEntry
from synvec.normalize import Normalization
from synvec.vocabulary import Vocabulary

NO_HEAD = -1
BLOCK_TOKENS = 1 << 20
# Each optional array, and the fact of a cache entry that is null where the array is absent.
ANNOTATIONS = {"heads": "relation_names", "relations": "relation_names", "tags": "tag_names"}


@dataclass(frozen=True)
class Block:
    """Consecutive sentences. A rare word keeps its place, with the id `UNKNOWN`."""

    tokens: np.ndarray  # int32 [tokens]
    offsets: np.ndarray  # int64 [sentences + 1], from 0
    heads: np.ndarray | None = None  # int32 [tokens]: position within the sentence, or NO_HEAD
    relations: np.ndarray | None = None  # int32 [tokens]: index into the corpus's relation names
    tags: np.ndarray | None = None  # int32 [tokens]: index into the corpus's tag names

    @property
    def columns(self) -> dict[str, np.ndarray]:
        """Return the arrays that have a value for each token, by name."""
        arrays = vars(self).items()
        return {name: array for name, array in arrays if array is not None and name != "offsets"}

    def sentences(self, chosen: np.ndarray) -> "Block":
        """Return the sentences for which `chosen` is true."""
        lengths = np.diff(self.offsets)
        kept = chosen.repeat(lengths)
        columns = {name: values[kept] for name, values in self.columns.items()}
        return Block(offsets=offsets_of(lengths[chosen]), **columns)


class EncodedCorpus:
    """A cache entry with `vocabulary.json` (commonest word first) and the arrays of a `Block`."""

    def __init__(self, path: Path, digests: dict[str, str] | None = None) -> None:
        entry = CacheEntry.open(path)
        self.path = path
        self.key = entry.key
        self.facts = entry.facts
        self.digests = digests or {}  # of what it was made from, for a run's record
        self.normalization = Normalization(**self.facts["normalization"])
        self.relation_names: list[str] | None = self.facts["relation_names"]
        self.tag_names: list[str] | None = self.facts.get("tag_names")
        self.has_trees = self.relation_names is not None
        self.columns = {name: self._map(name) for name in _column_names(entry)}
        self.tokens = self.columns["tokens"]
        self.offsets = self._map("offsets")
        self.n_tokens = len(self.tokens)
        self.n_sentences = len(self.offsets) - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, self.digests)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.path / "vocabulary.json")

    def block(self, start: int, stop: int) -> Block:
        """Return sentences `start` to `stop`."""
        offsets = self.offsets[start : stop + 1]
        columns = {name: values[offsets[0] : offsets[-1]] for name, values in self.columns.items()}
        return Block(offsets=offsets - offsets[0], **columns)

    def _map(self, name: str) -> np.ndarray:
        return np.asarray(np.memmap(self.path / f"{name}.bin", _dtype(name), mode="r"))


class BlockWriter:
    """Appends blocks to the array files of a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.n_tokens = self.n_sentences = 0
        self._append("offsets", np.zeros(1))

    def write(self, block: Block) -> None:
        self._append("offsets", block.offsets[1:].astype(np.int64) + self.n_tokens)
        for name, values in block.columns.items():
            self._append(name, values)
        self.n_tokens += len(block.tokens)
        self.n_sentences += len(block.offsets) - 1

    def _append(self, name: str, values: np.ndarray) -> None:
        # Not `tofile`, whose error on a full disk does not say so.
        with (self.folder / f"{name}.bin").open("ab") as stream:
            stream.write(np.ascontiguousarray(values, _dtype(name)).data)


def read_blocks(transcript: CacheEntry) -> Iterator[Block]:
    """Yield all the sentences, about BLOCK_TOKENS tokens at a time.

    The files are read and not mapped, since a pass over a mapped file counts as memory in use.
    """

    def read(name: str, start: int, stop: int) -> np.ndarray:
        return read_range(transcript.path / f"{name}.bin", _dtype(name), start, stop)

    sentence = 0
    while len(offsets := read("offsets", sentence, sentence + BLOCK_TOKENS // 8)) > 1:
        offsets = offsets[: offsets.searchsorted(offsets[0] + BLOCK_TOKENS) + 1]
        columns = {name: read(name, offsets[0], offsets[-1]) for name in _column_names(transcript)}
        yield Block(offsets=offsets - offsets[0], **columns)
        sentence += len(offsets) - 1


def read_range(file: Path, dtype: str, start: int, stop: int) -> np.ndarray:
    """Read items `start` to `stop` of an array file."""
    return np.fromfile(file, dtype, stop - start, offset=start * np.dtype(dtype).itemsize)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Return where each group begins and the last one ends: lengths 2, 3 give 0, 2, 5."""
    return np.append(0, lengths.cumsum())


def positions_within(lengths: np.ndarray) -> np.ndarray:
    """Return each item's position in its group: lengths 2, 3 give 0, 1, 0, 1, 2."""
    return np.arange(lengths.sum()) - offsets_of(lengths)[:-1].repeat(lengths)


def _column_names(entry: CacheEntry) -> list[str]:
    return ["tokens", *(name for name, fact in ANNOTATIONS.items() if entry.facts.get(fact))]


def _dtype(name: str) -> str:
    return "<i8" if name == "offsets" else "<i4"
