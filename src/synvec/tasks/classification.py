"""Text classification by logistic regression on the sum of a text's vectors (Li et al., 2017)."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from scipy.sparse import csr_array

from synvec.errors import SynvecError, check_flag, check_integer, check_number
from synvec.tasks.base import Task, TaskSource
from synvec.tasks.datasets.texts import read_texts
from synvec.tasks.logistic import convergence_notes, fit_logistic
from synvec.tasks.lookup import rows_of
from synvec.tasks.result import Category, Scores
from synvec.tasks.tally import Tally
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN

_TEXTS_AT_ONCE = 2000
_BORDER = "\ue000"  # a private-use character, which stands between texts tokenised together
_LINE_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)


class Bags:
    def __init__(self, texts: Sequence[str], tokenize: bool) -> None:
        ids: dict[str, int] = {}
        bags = [
            np.array([ids.setdefault(word, len(ids)) for word in text.split()], np.int32)
            for text in (_tokenized(texts) if tokenize else texts)
        ]
        tokens, offsets = np.concatenate(bags), np.cumsum([0, *map(len, bags)])
        self.words, self.tokens = list(ids), len(tokens)
        entries = (np.ones(len(tokens), np.float32), tokens, offsets)
        self._counts = csr_array(entries, shape=(len(texts), len(ids)))

    def counts(self, vectors: WordVectors) -> csr_array:
        """[texts, rows of the vectors]: how often each text has each known word."""
        rows = rows_of(vectors, self.words)
        known = np.flatnonzero(rows != UNKNOWN)
        entries = (np.ones(len(known), np.float32), (known, rows[known]))
        return self._counts @ csr_array(entries, shape=(len(rows), len(vectors)))


def _tokenized(texts: Sequence[str]) -> Iterator[str]:
    """By the rules that split a corpus of raw prose, so that the tokens match its words."""
    from synvec.corpus.tokenize.prose import tokenize_prose

    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = (text.replace(_BORDER, "") for text in texts[start : start + _TEXTS_AT_ONCE])
        prose = _LINE_BREAK_TAG.sub("\n", f"\n{_BORDER}\n".join(batch))
        yield from tokenize_prose(prose, "en").split(_BORDER)


class Classification(Task):
    """One test step for each fold, or a single one where the data has its own split."""

    metric = "accuracy"

    def __init__(
        self,
        *,
        tokenize: bool,
        folds: int,
        c: float,
        max_iter: int,
        seed: int,
        **source: Unpack[TaskSource],
    ) -> None:
        super().__init__(**source)
        check_flag(f"{self.key}.tokenize", tokenize)
        check_integer(f"{self.key}.folds", folds, 2)
        check_number(f"{self.key}.c", c, positive=True)
        check_integer(f"{self.key}.max_iter", max_iter)
        check_integer(f"{self.key}.seed", seed, 0)
        self.tokenize, self.folds, self.seed = tokenize, folds, seed
        self.c, self.max_iter = float(c), max_iter

    @cached_property
    def bags(self) -> Bags:
        return Bags([text.text for text in self.texts], self.tokenize)

    def read(self, path: Path) -> list[str]:
        self.texts, notes = read_texts(path, self.encoding)
        self.labels = np.array([text.label for text in self.texts])
        in_test = np.array([text.split == "test" for text in self.texts], bool)
        self.has_split = 0 < in_test.sum() < len(in_test)
        self.tested = in_test if self.has_split else np.ones_like(in_test)
        sizes = Counter(self.labels[~in_test] if self.has_split else self.labels)
        if len(sizes) < 2 or min(sizes.values()) < 2:
            raise SynvecError(f"{path} needs two or more classes, each with two or more texts.")
        if not self.has_split and min(sizes.values()) < self.folds:
            self.folds = min(sizes.values())
            notes.append(f"The smallest class has {self.folds} texts, so there are as many folds.")
        return notes

    def contents(self) -> list[Any]:
        return self.texts

    def protocol(self) -> dict[str, Any]:
        settings = {"tokenize": self.tokenize, "c": self.c, "max_iter": self.max_iter}
        return settings | ({} if self.has_split else {"folds": self.folds, "seed": self.seed})

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        return int(self._covered(self.bags.counts(vectors)).sum()), int(self.tested.sum())

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        counts = self.bags.counts(vectors)
        self.features = (counts @ vectors.matrix).astype(np.float64)
        self.fold_of = np.where(self.tested, 0, -1) if self.has_split else self._deal()
        self.right, self.converged = np.zeros(len(self.texts), bool), True
        self.run_test_loop(self.fold_of.max() + 1, "cpu")
        tally = Tally()
        tally.update(self.right[self.tested], np.ones(self.tested.sum()))
        return Scores(
            **tally.summary("text"),
            metrics={"token_coverage": float(counts.sum() / self.bags.tokens)},
            categories=self._classes(self._covered(counts)),
            notes=convergence_notes(self.converged, self.key),
        )

    def test_step(self, fold: int) -> None:
        held_out = self.fold_of == fold
        train, test = self.features[~held_out], self.features[held_out]
        mean, spread = train.mean(axis=0), np.where(np.ptp(train, axis=0) > 0, train.std(axis=0), 1)
        settings = {"C": self.c, "max_iter": self.max_iter, "solver": "newton-cg"}
        classifier, converged = fit_logistic(
            (train - mean) / spread, self.labels[~held_out], **settings
        )
        self.right[held_out] = classifier.predict((test - mean) / spread) == self.labels[held_out]
        self.converged &= converged

    def _deal(self) -> np.ndarray:
        """Stratified folds: shuffle, sort by class, and deal the texts out like cards."""
        shuffled = np.random.default_rng(self.seed).permutation(len(self.labels))
        order = shuffled[np.argsort(self.labels[shuffled], kind="stable")]
        return np.argsort(order) % self.folds

    def _covered(self, counts: csr_array) -> np.ndarray:
        return (counts.sum(axis=1) > 0) & self.tested

    def _classes(self, covered: np.ndarray) -> dict[str, Category]:
        names = np.unique(self.labels[self.tested])
        masks = {str(name): (self.labels == name) & self.tested for name in names}
        return {
            name: Category(float(self.right[own].mean()), int(covered[own].sum()), int(own.sum()))
            for name, own in masks.items()
        }
