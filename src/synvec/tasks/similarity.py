"""Word similarity: Spearman's correlation between cosines and people's ratings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from synvec.errors import check_choice
from synvec.tasks.base import SplitTask, rows_of
from synvec.tasks.bootstrap import spearman, spearman_interval
from synvec.tasks.datasets.columns import Column
from synvec.tasks.datasets.ratings import PairTable, members_of, pairs_in_split
from synvec.tasks.result import Scores
from synvec.vectors.pooling import unit_rows
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN


class Similarity(SplitTask):
    metric = "spearman"

    def __init__(
        self,
        *,
        unknown: str,
        column: Column,
        words: Sequence[Column] | None = None,
        **source: Any,
    ) -> None:
        super().__init__(**source)
        check_choice(f"{self.key}.unknown", unknown, ("skip", "wrong"))
        if self.dataset and self.dataset.columns:
            words = words or self.dataset.columns[:2]
            column = column or self.dataset.columns[2]
        self.table = PairTable("word", words, column, self.key)
        self.unknown = unknown

    def read(self, path: Path) -> list[str]:
        self.pairs, notes = self.table.read(path, self.encoding)
        self.scored = pairs_in_split(self.pairs, self.split)
        self.ratings = np.array([pair.rating for pair in self.scored])
        return notes

    def contents(self) -> list[Any]:
        return self.pairs

    def protocol(self) -> dict[str, Any]:
        return {"unknown": self.unknown} | super().protocol()

    def needed_words(self) -> list[str]:
        return members_of(self.scored)

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        return int((self._rows(vectors) != UNKNOWN).all(axis=1).sum()), len(self.scored)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        rows = self._rows(vectors)
        known = (rows != UNKNOWN).all(axis=1)
        cosines = np.where(known, cosines_of(vectors.matrix[rows.ravel()]), 0.0)
        return correlation(cosines, self.ratings, skipped=~known & (self.unknown == "skip"))

    def _rows(self, vectors: WordVectors) -> np.ndarray:
        """Return the rows of each scored pair's words, as [pairs, 2]."""
        return rows_of(vectors, self.needed_words()).reshape(-1, 2)


def correlation(cosines: np.ndarray, ratings: np.ndarray, skipped: Any = False) -> Scores:
    """Return Spearman's correlation over the pairs, but for those that the mask `skipped` marks."""
    predicted = np.ma.masked_where(skipped, cosines)
    items = {
        "statistic": "spearman",
        "unit": "pair",
        "gold": ratings.tolist(),
        "predicted": predicted.tolist(),  # None where masked
    }
    cosines = predicted.compressed()
    ratings = np.ma.masked_where(skipped, ratings).compressed()
    if len(set(cosines)) < 2 or len(set(ratings)) < 2:
        note = "No score: a correlation needs covered pairs that differ in rating and in cosine."
        return Scores(items=items, notes=[note])
    return Scores(spearman(cosines, ratings), spearman_interval(cosines, ratings), items=items)


def cosines_of(rows: np.ndarray) -> np.ndarray:
    """Return the cosine of each two rows in turn, rounded so that equal ones tie. Zeros give 0."""
    unit = unit_rows(rows.astype(np.float64))
    return (unit[::2] * unit[1::2]).sum(axis=1).round(12)
