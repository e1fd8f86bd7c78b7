"""Whether a context is a bare word, or a word bound to its position or relation."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np


class Representation(ABC):
    """Turns neighbours into contexts. A subclass is a dataclass, whose fields are its settings."""

    keys_are_words: ClassVar[bool] = False

    @abstractmethod
    def keys(self, neighbors: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return a non-negative integer for each pair, equal where the context is the same."""

    @abstractmethod
    def name(self, key: int, words: list[str], label_name: Callable[[int], str]) -> str: ...


@dataclass(frozen=True)
class Unbound(Representation):
    keys_are_words = True

    def keys(self, neighbors: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return neighbors

    def name(self, key: int, words: list[str], label_name: Callable[[int], str]) -> str:
        return words[key]


@dataclass(frozen=True)
class Bound(Representation):
    def keys(self, neighbors: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return pack(neighbors, labels)

    def name(self, key: int, words: list[str], label_name: Callable[[int], str]) -> str:
        word, label = divmod(key, 2**32)
        name = label_name(label)
        return f"{words[word]}/{name}" if name else words[word]


def pack(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """Join two arrays of non-negative int32 into int64 keys, which `divmod(key, 2**32)` splits."""
    keys = np.left_shift(high, 32, dtype=np.int64)
    return np.bitwise_or(keys, low, out=keys)
