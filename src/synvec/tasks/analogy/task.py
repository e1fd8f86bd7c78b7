"""Word analogies by 3CosAdd, 3CosMul or LRCos; one test step for each relation."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from synvec.errors import check_choice, check_integer
from synvec.tasks.analogy.lrcos import answer_by_lrcos
from synvec.tasks.analogy.offsets import answer_by_offset
from synvec.tasks.base import Task, TaskSource
from synvec.tasks.datasets.analogies import Pair, Relation, read_analogies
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


class Analogy(Task):
    metric = "accuracy"

    def __init__(
        self,
        *,
        method: str,
        unknown: str,
        max_words: int | None,
        seed: int,
        **source: Unpack[TaskSource],
    ) -> None:
        super().__init__(**source)
        self.method = str(method).lower()
        check_choice(f"{self.key}.method", self.method, ("3cosadd", "3cosmul", "lrcos"))
        check_choice(f"{self.key}.unknown", unknown, ("skip", "wrong"))
        check_integer(f"{self.key}.seed", seed, 0)
        if max_words is not None:
            check_integer(f"{self.key}.max_words", max_words)
        self.unknown, self.max_words, self.seed = unknown, max_words, seed
        self.by_pairs = self.method == "lrcos"
        self.tally = Tally()

    def read(self, path: Path) -> list[str]:
        self.relations, notes = read_analogies(path, self.encoding)
        return notes

    def contents(self) -> list[Any]:
        listed = ((r, item) for r in self.relations for item in r.listed_questions + r.listed_pairs)
        named = len(self.relations) > 1  # a lone relation may be named after its file
        return [(named and relation.name, relation.group, item) for relation, item in listed]

    def protocol(self) -> dict[str, Any]:
        settings = {"method": self.method, "unknown": self.unknown, "max_words": self.max_words}
        return settings | ({"seed": self.seed} if self.by_pairs else {})

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        covered = np.concatenate([self._encode(vectors, r).covered for r in self.relations])
        return int(covered.sum()), len(covered)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        self.candidates = vectors.unit_matrix[: self.max_words]
        self.encoded = [self._encode(vectors, relation) for relation in self.relations]
        self.converged = True
        self.tally.reset()
        self.run_test_loop(len(self.relations), "cpu")  # the search is in NumPy and Numba
        categories, metrics = self._breakdown()
        summary = self.tally.summary("pair" if self.by_pairs else "question", self._clusters())
        return Scores(**summary, metrics=metrics, categories=categories, notes=self._notes(vectors))

    def test_step(self, index: int) -> None:
        given, answers, covered, _ = self.encoded[index]
        right = np.zeros(len(covered), bool)
        if covered.any():
            found = self._answer(given[covered])[:, None]
            right[covered] = ((answers[covered] == found) & (found != UNKNOWN)).any(axis=1)
        self.tally.update(right, covered | (self.unknown == "wrong"))

    def _answer(self, given: np.ndarray) -> np.ndarray:
        if not self.by_pairs:
            return answer_by_offset(self.candidates, given, multiply=self.method == "3cosmul")
        answers, converged = answer_by_lrcos(self.candidates, given, self.seed)
        self.converged &= converged
        return answers

    def _encode(self, vectors: WordVectors, relation: Relation) -> _Items:
        if self.by_pairs:
            words, answers = self._pair_rows(vectors, relation.pairs())
            covered = (words != UNKNOWN).all(axis=1)
            enough = covered.sum() > 1  # one pair to ask, and one to learn from
            return _Items(words, answers, covered & enough, np.arange(len(words)))
        numbers: dict[Pair, int] = {}
        flat = [numbers.setdefault(p, len(numbers)) for two in relation.questions() for p in two]
        example, asked = np.array(flat, np.int64).reshape(-1, 2).T
        words, answers = self._pair_rows(vectors, list(numbers))
        four = np.hstack([words[example], words[asked]])
        return _Items(four[:, :3], answers[asked], (four != UNKNOWN).all(axis=1), asked)

    def _pair_rows(self, vectors: WordVectors, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, (word, first known answer) and all of its answers."""
        rows = np.full((len(pairs), 1 + max((len(p.answers) for p in pairs), default=1)), UNKNOWN)
        for row, pair in zip(rows, pairs, strict=True):
            row[: 1 + len(pair.answers)] = rows_of(vectors, (pair.word, *pair.answers))
        rows[rows >= (self.max_words or len(vectors))] = UNKNOWN
        answers = rows[:, 1:]
        first = answers[np.arange(len(pairs)), (answers != UNKNOWN).argmax(axis=1)]
        return np.stack([rows[:, 0], first], axis=1), answers

    def _clusters(self) -> np.ndarray:
        """Questions that ask for the same pair mostly stand or fall together."""
        keys = [items.asked * len(self.encoded) + i for i, items in enumerate(self.encoded)]
        return np.unique(np.concatenate(keys), return_inverse=True)[1]

    def _breakdown(self) -> tuple[dict[str, Category], dict[str, float]]:
        """Each relation and each group as a category; the groups and the mean as metrics."""
        hits, trials = self.tally.counts()
        covered = np.concatenate([items.covered for items in self.encoded])
        owner = np.repeat(np.arange(len(self.encoded)), [len(i.covered) for i in self.encoded])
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
        if len(self.candidates) < len(vectors):
            notes.append(
                f"Only the first {self.max_words:,} words count; see {self.key}.max_words."
            )
        return notes
