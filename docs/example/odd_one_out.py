"""A task with a score for each item, so that the report can give it intervals and paired tests."""

from pathlib import Path
from typing import Any

import numpy as np

from synvec import SynvecError, WordVectors
from synvec.extend import Scores, Tally, Task


class OddOneOut(Task):
    """Each line has a few words, of which the last should be the least like the others."""

    metric = "accuracy"

    def read(self, path: Path) -> list[str]:
        self.lines = [line.split() for line in path.read_text("utf-8-sig").strip().splitlines()]
        if any(len(line) < 3 for line in self.lines):
            raise SynvecError(f"Each line of {path} needs three words or more.")
        return []

    def contents(self) -> list[list[str]]:
        return self.lines

    def protocol(self) -> dict[str, Any]:
        return {}

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        return sum(self._covered(vectors)), len(self.lines)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        covered, tally = self._covered(vectors), Tally()
        lines = zip(self.lines, covered, strict=True)
        tally.update([known and _last_is_odd(vectors, line) for line, known in lines], covered)
        return Scores(**tally.summary("line"))

    def _covered(self, vectors: WordVectors) -> list[bool]:
        return [all(word in vectors for word in line) for line in self.lines]


def _last_is_odd(vectors: WordVectors, words: list[str]) -> bool:
    rows = np.array([vectors[word] / np.linalg.norm(vectors[word]) for word in words])
    return (rows @ rows.sum(axis=0)).argmin() == len(words) - 1
