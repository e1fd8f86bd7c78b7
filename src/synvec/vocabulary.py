"""Words and their counts, to and from ids."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from synvec.disk.files import read_json, write_json

FORMAT_VERSION = 1
UNKNOWN = -1  # the id of any word outside the vocabulary
UNK = "<UNK>"  # the word that stands for all rare words, under corpus.unk
EOS = "<EOS>"  # the word that ends each sentence, under corpus.eos


class Vocabulary:
    """Distinct words in id order. Counts are zero where they are not known."""

    def __init__(self, words: Sequence[str], counts: Sequence[int] | np.ndarray | None = None):
        self.words = list(words)
        self.counts = np.asarray([0] * len(self.words) if counts is None else counts, np.int64)
        if self.counts.shape != (len(self.words),):
            raise ValueError("a vocabulary needs one count for each word")

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._ids

    def id(self, word: str) -> int:
        return self._ids.get(word, UNKNOWN)

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter((self._ids.get(word, UNKNOWN) for word in words), np.int32)

    def select(self, ids: np.ndarray) -> "Vocabulary":
        return Vocabulary([self.words[index] for index in ids.tolist()], self.counts[ids])

    def save(self, path: Path) -> None:
        content = {"words": self.words, "counts": self.counts.tolist()}
        write_json(path, {"format_version": FORMAT_VERSION, **content}, indent=None)

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        content = read_json(path, FORMAT_VERSION)
        return cls(content["words"], content["counts"])
