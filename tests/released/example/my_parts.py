"""A context type, a model and a task that live outside synvec."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from synvec import SynvecError, WordVectors
from synvec.extend import GSG, BagBatch, ContextBags, ContextType, Scores, Tally, Task


@dataclass(frozen=True)
class Previous(ContextType):
    """The word before, within the sentence."""

    def neighbors(
        self, corpus: Any, block: Any, visible: np.ndarray, shrink: Any = None
    ) -> ContextBags:
        places = np.setdiff1d(np.arange(len(visible)), block.offsets)  # all but first words
        offsets, labels = np.arange(len(places) + 1), np.zeros(len(places), np.int32)
        return ContextBags(visible[places], offsets, visible[places - 1], labels).known()

    def label_name(self, corpus: Any, label: int) -> str:
        return "before"


class Hinge(GSG):
    """Skip-gram that asks the word to outscore each negative by a margin."""

    def __init__(self, *, margin: float, **settings: Any) -> None:
        super().__init__(**settings)
        self.margin = margin

    def loss(self, batch: BagBatch) -> torch.Tensor:
        contexts, targets = self.contexts[batch.contexts], self.words[batch.targets[batch.owners]]
        scores = torch.einsum("pd,ptd->pt", contexts, targets)
        return (self.margin - scores[:, :1] + scores[:, 1:]).relu().sum()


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
