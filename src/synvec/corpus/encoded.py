"""A corpus as memory-mapped arrays of ids."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from synvec.disk.store import Entry
from synvec.normalize import Normalization
from synvec.vocabulary import Vocabulary

NO_HEAD = -1


@dataclass(frozen=True)
class Block:
    """Consecutive sentences. A rare word keeps its slot, with the id `UNKNOWN`."""

    tokens: np.ndarray  # int32 [tokens]
    offsets: np.ndarray  # int64 [sentences + 1], from 0
    heads: np.ndarray | None = None  # int32 [tokens]: position within the sentence, or NO_HEAD
    relations: np.ndarray | None = None  # int32 [tokens]: index into the corpus's relation names


class EncodedCorpus:
    """A store entry with `vocabulary.json` (commonest word first) and the arrays of a `Block`.

    Each array is a headerless little-endian file: `tokens.bin`, `offsets.bin` and, with trees,
    `heads.bin` and `relations.bin`. The entry's facts give `normalization` and `relation_names`.
    """

    def __init__(self, path: Path, digests: dict[str, str] | None = None) -> None:
        entry = Entry.open(path)
        self.digests = digests or {}  # of what it was made from, for a run's record
        self.path, self.key, self.facts = path, entry.key, entry.facts
        self.normalization = Normalization(**entry.facts["normalization"])
        self.relation_names: list[str] | None = entry.facts["relation_names"]
        self.tokens = self._map("tokens", "<i4")
        self.offsets = self._map("offsets", "<i8")
        self.heads = self._map("heads", "<i4") if self.has_trees else None
        self.relations = self._map("relations", "<i4") if self.has_trees else None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, self.digests)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.path / "vocabulary.json")

    @property
    def has_trees(self) -> bool:
        return self.relation_names is not None

    @property
    def n_tokens(self) -> int:
        return len(self.tokens)

    @property
    def n_sentences(self) -> int:
        return len(self.offsets) - 1

    def block(self, start: int, stop: int) -> Block:
        """Sentences `start` to `stop`."""
        offsets = self.offsets[start : stop + 1]
        span = slice(offsets[0], offsets[-1])
        if self.heads is None or self.relations is None:
            return Block(self.tokens[span], offsets - offsets[0])
        return Block(
            self.tokens[span], offsets - offsets[0], self.heads[span], self.relations[span]
        )

    def _map(self, name: str, dtype: str) -> np.ndarray:
        return np.asarray(np.memmap(self.path / f"{name}.bin", dtype, mode="r"))
