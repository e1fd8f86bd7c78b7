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
# Each optional column, and the fact that is null where a corpus lacks it.
ANNOTATIONS = {"heads": "relation_names", "relations": "relation_names", "tags": "tag_names"}


@dataclass(frozen=True)
class Block:
    """Consecutive sentences. A rare word keeps its slot, with the id `UNKNOWN`."""

    tokens: np.ndarray  # int32 [tokens]
    offsets: np.ndarray  # int64 [sentences + 1], from 0
    heads: np.ndarray | None = None  # int32 [tokens]: position within the sentence, or NO_HEAD
    relations: np.ndarray | None = None  # int32 [tokens]: index into the corpus's relation names
    tags: np.ndarray | None = None  # int32 [tokens]: index into the corpus's tag names

    @property
    def annotations(self) -> dict[str, np.ndarray]:
        """Those of the other columns that it has."""
        return {name: own for name in ANNOTATIONS if (own := getattr(self, name)) is not None}

    def sentences(self, chosen: np.ndarray) -> "Block":
        lengths = np.diff(self.offsets)
        kept, offsets = chosen.repeat(lengths), np.append(0, lengths[chosen].cumsum())
        columns = {name: values[kept] for name, values in self.annotations.items()}
        return Block(self.tokens[kept], offsets, **columns)


def annotations_in(facts: dict[str, Any]) -> list[str]:
    return [name for name, names in ANNOTATIONS.items() if facts.get(names) is not None]


class EncodedCorpus:
    """A store entry with `vocabulary.json` (commonest word first) and the arrays of a `Block`.

    Each array is a headerless little-endian file: `tokens.bin`, `offsets.bin` and any of the
    `ANNOTATIONS`. The entry's facts give `normalization`, `relation_names` and `tag_names`.
    """

    def __init__(self, path: Path, digests: dict[str, str] | None = None) -> None:
        entry = Entry.open(path)
        self.digests = digests or {}  # of what it was made from, for a run's record
        self.path, self.key, self.facts = path, entry.key, entry.facts
        self.normalization = Normalization(**entry.facts["normalization"])
        self.relation_names: list[str] | None = entry.facts["relation_names"]
        self.tag_names: list[str] | None = entry.facts.get("tag_names")
        self.tokens = self._map("tokens", "<i4")
        self.offsets = self._map("offsets", "<i8")
        self.annotations = {name: self._map(name, "<i4") for name in annotations_in(entry.facts)}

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
        columns = {name: values[span] for name, values in self.annotations.items()}
        return Block(self.tokens[span], offsets - offsets[0], **columns)

    def _map(self, name: str, dtype: str) -> np.ndarray:
        return np.asarray(np.memmap(self.path / f"{name}.bin", dtype, mode="r"))
