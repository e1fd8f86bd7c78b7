"""Word analogies by 3CosAdd, 3CosMul or LRCos."""

from collections import defaultdict
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from synvec.errors import check_choice, check_integer
from synvec.tasks.analogy.lrcos import answer_by_lrcos
from synvec.tasks.analogy.offsets import answer_by_offset
from synvec.tasks.base import Task, TaskSource
from synvec.tasks.datasets.analogies import Pair, Relation, read_analogies
from synvec.tasks.datasets.dev_test import SPLITS, in_split, split_protocol
from synvec.tasks.lookup import rows_of
from synvec.tasks.result import Category, Scores
from synvec.tasks.tally import Tally, ratio
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN


class _Items(NamedTuple):
    """One relation's items in terms of rows of the vectors."""

    given: np.ndarray  # (a, b, c) for a question; (word, first known answer) for LRCos
    answers: np.ndarray  # [items, most answers], filled up with UNKNOWN
    covered: np.ndarray
    asked: np.ndarray  # a number for each distinct asked pair
    chosen: np.ndarray  # which of them are in the split that is scored


class Analogy(Task):
    metric = "accuracy"

    def __init__(
        self,
        *,
        method: str,
        unknown: str,
        max_words: int | None,
        seed: int,
        split: str = "all",
        **source: Unpack[TaskSource],
    ) -> None:
        super().__init__(**source)
        self.method = str(method).lower()
        check_choice(f"{self.key}.method", self.method, ("3cosadd", "3cosmul", "lrcos"))
        check_choice(f"{self.key}.unknown", unknown, ("skip", "wrong"))
        check_choice(f"{self.key}.split", split, SPLITS)
        check_integer(f"{self.key}.seed", seed, 0)
        if max_words is not None:
            check_integer(f"{self.key}.max_words", max_words)
        self.unknown, self.max_words, self.seed = unknown, max_words, seed
        self.split, self.by_pairs = split, self.method == "lrcos"

    def read(self, path: Path) -> list[str]:
        self.relations, notes = read_analogies(path, self.encoding)
        self.pairs = [pair for relation in self.relations for pair in relation.pairs()]
        words = [pair.word for pair in self.pairs]
        self.asked_words = set(compress(words, in_split(self.split, words)))
        return notes

    def contents(self) -> list[Any]:
        listed = ((r, item) for r in self.relations for item in r.listed_questions + r.listed_pairs)
        named = len(self.relations) > 1  # a lone relation may be named after its file
        return [(named and relation.name, relation.group, item) for relation, item in listed]

    def protocol(self) -> dict[str, Any]:
        settings = {"method": self.method, "unknown": self.unknown, "max_words": self.max_words}
        return (
            settings | ({"seed": self.seed} if self.by_pairs else {}) | split_protocol(self.split)
        )

    def needed_words(self) -> list[str]:
        return [word for pair in self.pairs for word in (pair.word, *pair.answers)]

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        encoded = (self._encode(vectors, relation) for relation in self.relations)
        covered = np.concatenate([items.covered[items.chosen] for items in encoded])
        return int(covered.sum()), len(covered)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        encoded = [self._encode(vectors, relation) for relation in self.relations]
        self.converged, tally = True, Tally()
        for items in encoded:
            trials = items.covered | (self.unknown == "wrong")
            tally.update(self._right(vectors, items)[items.chosen], trials[items.chosen])
        categories, metrics = self._breakdown(tally, [i.covered[i.chosen] for i in encoded])
        summary = tally.summary("pair" if self.by_pairs else "question", _clusters(encoded))
        return Scores(**summary, metrics=metrics, categories=categories, notes=self._notes(vectors))

    def _right(self, vectors: WordVectors, items: _Items) -> np.ndarray:
        right = np.zeros(len(items.covered), bool)
        used = items.covered & (items.chosen | self.by_pairs)  # LRCos learns from all other pairs
        if used.any():
            found = self._answer(vectors, items.given[used])[:, None]
            right[used] = ((items.answers[used] == found) & (found != UNKNOWN)).any(axis=1)
        return right

    def _answer(self, vectors: WordVectors, given: np.ndarray) -> np.ndarray:
        unit, searched = vectors.unit_matrix, self._searched(vectors)
        if not self.by_pairs:
            return answer_by_offset(unit, given, self.method == "3cosmul", searched)
        answers, converged = answer_by_lrcos(unit, given, self.seed, searched)
        self.converged &= converged
        return answers

    def _searched(self, vectors: WordVectors) -> int:
        """How many rows are candidates. A composed row is none: it would give the answer away."""
        return len(vectors.matrix[: self.trained_rows][: self.max_words])

    def _encode(self, vectors: WordVectors, relation: Relation) -> _Items:
        pairs, examples, asked = (_as_pairs if self.by_pairs else _as_questions)(relation)
        words, answers = self._pair_rows(vectors, pairs)
        given = words if self.by_pairs else np.hstack([words[examples], words[asked, :1]])
        covered = (given != UNKNOWN).all(axis=1) & (answers[asked] != UNKNOWN).any(axis=1)
        if self.by_pairs:
            covered &= covered.sum() > 1  # one pair to ask, and one to learn from
        chosen = np.array([pair.word in self.asked_words for pair in pairs], bool)
        return _Items(given, answers[asked], covered, asked, chosen[asked])

    def _pair_rows(self, vectors: WordVectors, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, (word, first known answer) and those of its answers that are searched."""
        rows = np.full((len(pairs), 1 + max((len(p.answers) for p in pairs), default=1)), UNKNOWN)
        for row, pair in zip(rows, pairs, strict=True):
            row[: 1 + len(pair.answers)] = rows_of(vectors, (pair.word, *pair.answers))
        searched = self._searched(vectors)
        rows[(rows >= searched) & (rows < (self.trained_rows or len(vectors)))] = UNKNOWN
        answers = np.where(rows < searched, rows, UNKNOWN)[:, 1:]
        either = np.hstack([answers, rows[:, 1:]])  # a trained answer before a composed one
        first = either[np.arange(len(pairs)), (either != UNKNOWN).argmax(axis=1)]
        return np.stack([rows[:, 0], first], axis=1), answers

    def _breakdown(
        self, tally: Tally, by_relation: list[np.ndarray]
    ) -> tuple[dict[str, Category], dict[str, float]]:
        """Each relation and each group as a category; the groups and the mean as metrics."""
        (hits, trials), covered = tally.counts(), np.concatenate(by_relation)
        owner = np.repeat(np.arange(len(by_relation)), list(map(len, by_relation)))
        relations, groups = defaultdict(list), defaultdict(list)
        for index, relation in enumerate(self.relations):
            relations[relation.name].append(index)
            if relation.group is not None:
                groups[relation.group].append(index)
        categories = {}
        for name, members in (relations | groups).items():
            own = np.isin(owner, members)
            score = ratio(hits[own], trials[own]) if covered[own].any() else None
            categories[name] = Category(score, int(covered[own].sum()), int(own.sum()))
        scored = {name: part.score for name, part in categories.items() if part.score is not None}
        metrics = {name: scored[name] for name in groups if name in scored}
        metrics["macro_accuracy"] = float(np.mean([scored[n] for n in relations if n in scored]))
        return categories, metrics

    def _notes(self, vectors: WordVectors) -> list[str]:
        notes = [] if self.converged else ["Some of LRCos's classifiers did not converge."]
        if self._searched(vectors) < (self.trained_rows or len(vectors)):
            notes.append(
                f"Only the first {self.max_words:,} words count; see {self.key}.max_words."
            )
        return notes


def _as_pairs(relation: Relation) -> tuple[list[Pair], np.ndarray, np.ndarray]:
    pairs = relation.pairs()
    return pairs, np.arange(len(pairs)), np.arange(len(pairs))


def _as_questions(relation: Relation) -> tuple[list[Pair], np.ndarray, np.ndarray]:
    """The distinct pairs, and for each question the numbers of its example and its asked pair."""
    numbers: dict[Pair, int] = {}
    flat = [numbers.setdefault(p, len(numbers)) for two in relation.questions() for p in two]
    examples, asked = np.array(flat, np.int64).reshape(-1, 2).T
    return list(numbers), examples, asked


def _clusters(encoded: list[_Items]) -> np.ndarray:
    """Questions that ask for the same pair mostly stand or fall together."""
    keys = [items.asked[items.chosen] * len(encoded) + i for i, items in enumerate(encoded)]
    return np.unique(np.concatenate(keys), return_inverse=True)[1]
