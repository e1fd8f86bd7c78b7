"""Similarity of sentences: Spearman's correlation between their cosines and people's ratings."""

from pathlib import Path
from typing import Any

import numpy as np

from synvec.errors import SynvecError
from synvec.tasks.datasets.columns import Column
from synvec.tasks.datasets.data_files import files_by_split, visible_files
from synvec.tasks.datasets.hash_split import choose_file
from synvec.tasks.datasets.ratings import PairTable, RatedPair, members_of, pairs_in_split
from synvec.tasks.lexical import tfidf
from synvec.tasks.result import Scores
from synvec.tasks.similarity import correlation, cosines_of
from synvec.tasks.text_task import TextTask
from synvec.vectors.word_vectors import WordVectors


class SentencePairs(TextTask):
    """Scores a table of rated pairs, or the dev or test table of a folder."""

    metric = "spearman"
    recipe = "texts"

    def __init__(
        self,
        *,
        texts: list[Column] | None = None,
        column: Column = None,
        **source: Any,
    ) -> None:
        super().__init__(**source)
        self.table = PairTable("text", texts, column, self.key)

    def read(self, path: Path) -> list[str]:
        files = visible_files(path)
        if self.dataset:  # its folder holds other languages too
            files = self.dataset.stored_files(self.data_dir)
        self.pairs: dict[str, list[RatedPair]] = {}
        notes = {}
        for split, file in files_by_split(files, self.key).items():
            self.pairs[split], notes[split] = self.table.read(file, self.encoding)
        chosen, part = choose_file(self.pairs, self.split)
        scored = pairs_in_split(self.pairs[chosen], part)
        if not scored:
            raise SynvecError(f"{path} has too few pairs for {self.key}.split={self.split}.")
        self.texts = members_of(scored)
        self.ratings = np.array([pair.rating for pair in scored])
        return notes[chosen]

    def contents(self) -> list[Any]:
        return [(split, pair) for split, pairs in self.pairs.items() for pair in pairs]

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        known = self.embedded(vectors).any(axis=1).reshape(-1, 2)
        return int(known.all(axis=1).sum()), len(self.ratings)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        return correlation(cosines_of(self.embedded(vectors)), self.ratings)

    def score_baseline(self) -> float | None:
        """Score TF-IDF, which learns its words from the training pairs if there are any."""
        known_texts = members_of(self.pairs.get("train", [])) or self.texts
        rows = tfidf().fit(known_texts).transform(self.texts)
        cosines = rows[::2].multiply(rows[1::2]).sum(axis=1).A1
        return correlation(cosines.round(12), self.ratings).score
