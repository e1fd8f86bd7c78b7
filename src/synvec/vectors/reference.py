"""What a key that takes a run or a vector file gives to the class that has the key."""

from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from synvec.vectors.loading import as_word_vectors
from synvec.vectors.word_vectors import WordVectors, digest_vectors


@dataclass(frozen=True)
class Reference:
    """A run or a file, named by its path, by `best:TASK`, or by the overrides that train it."""

    path: Path
    asked: str | list[str]  # as it was typed
    identity: str | None = None  # of a prerequisite run
    encoding: str | None = None
    lenient: bool = False

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Reference, astuple(self)  # another process reads the vectors itself

    @property
    def is_prerequisite(self) -> bool:
        return self.identity is not None

    @cached_property
    def vectors(self) -> WordVectors:
        return as_word_vectors(self.path, encoding=self.encoding, lenient=self.lenient)

    @property
    def digest(self) -> str:
        """Identify a prerequisite run by its method, so that all seeds form one group."""
        return self.identity or digest_vectors(self.vectors)
