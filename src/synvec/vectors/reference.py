"""What a key that takes a run or a vector file gives to the class that has it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from synvec.vectors.loading import as_word_vectors
from synvec.vectors.word_vectors import WordVectors, digest_vectors


@dataclass(frozen=True)
class Reference:
    """A run or a file, named by its path, by `best:TASK`, or by the overrides that train it."""

    path: Path
    asked: str | list[str]  # as it was typed
    method: str | None = None  # of a run that was trained to order, which differs by seed

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def vectors(self) -> WordVectors:
        return as_word_vectors(self.path)

    @property
    def digest(self) -> str:
        return self.method or digest_vectors(self.vectors)
