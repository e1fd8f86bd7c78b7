"""Word similarity: Spearman's correlation between cosines and people's ratings."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from synvec.errors import SynvecError, check_choice
from synvec.tasks.base import Task, TaskSource, rows_of
from synvec.tasks.bootstrap import spearman, spearman_interval
from synvec.tasks.datasets.columns import Column, check_column
from synvec.tasks.datasets.hash_split import SPLITS, in_split, split_protocol
from synvec.tasks.datasets.ratings import read_pairs
from synvec.tasks.result import Scores
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN


class Similarity(Task):
    metric = "spearman"

    def __init__(
        self,
        *,
        unknown: str,
        column: Column,
        words: Sequence[Column] | None = None,
        split: str = "all",
        **source: Unpack[TaskSource],
    ) -> None:
        super().__init__(**source)
        check_choice(f"{self.key}.unknown", unknown, ("skip", "wrong"))
        check_choice(f"{self.key}.split", split, SPLITS)
        check_column(f"{self.key}.column", column)
        if words is None:
            words = (None, None)
        if not isinstance(words, list | tuple) or len(words) != 2:
            raise SynvecError(
                f"{self.key}.words must be two columns, such as [1,3]; got {words!r}."
            )
        for word in words:
            check_column(f"{self.key}.words", word)
        if self.dataset and self.dataset.columns:
            first, second, rating = self.dataset.columns
            words = (words[0] or first, words[1] or second)
            column = column or rating
        self.words = words
        self.column = column
        self.unknown = unknown
        self.split = split

    def read(self, path: Path) -> list[str]:
        self.pairs, notes = read_pairs(path, self.encoding, self.column, self.words, self.key)
        chosen = in_split(self.split, ["\t".join(sorted(pair[:2])) for pair in self.pairs])
        self.scored = list(compress(self.pairs, chosen))
        self.ratings = np.array([pair.rating for pair in self.scored])
        return notes

    def contents(self) -> list[Any]:
        return self.pairs

    def protocol(self) -> dict[str, Any]:
        return {"unknown": self.unknown} | split_protocol(self.split)

    def needed_words(self) -> list[str]:
        return [word for pair in self.scored for word in pair[:2]]

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        return int((self._rows(vectors) != UNKNOWN).all(axis=1).sum()), len(self.scored)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        rows = self._rows(vectors)
        known = (rows != UNKNOWN).all(axis=1)
        cosines = np.where(known, _cosines(vectors.matrix[rows]), 0.0)
        counted = known | (self.unknown == "wrong")
        items = {
            "statistic": "spearman",
            "unit": "pair",
            "gold": self.ratings.tolist(),
            "predicted": np.ma.masked_where(~counted, cosines).tolist(),  # None where masked
        }
        cosines = cosines[counted]
        ratings = self.ratings[counted]
        if np.ptp(cosines) == 0 or np.ptp(ratings) == 0:
            note = (
                "No score: a correlation needs covered pairs that differ in rating and in cosine."
            )
            return Scores(items=items, notes=[note])
        return Scores(spearman(cosines, ratings), spearman_interval(cosines, ratings), items=items)

    def _rows(self, vectors: WordVectors) -> np.ndarray:
        """Return the rows of each scored pair's words, as [pairs, 2]."""
        return rows_of(vectors, self.needed_words()).reshape(-1, 2)


def _cosines(pairs: np.ndarray) -> np.ndarray:
    """Return the cosines of [pairs, 2, dim], rounded so that equal ones tie. Zeros give 0."""
    first, second = pairs.astype(np.float64).transpose(1, 0, 2)
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return ((first * second).sum(axis=1) / np.where(lengths > 0, lengths, 1)).round(12)
