"""Word analogies by 3CosAdd, 3CosMul or LRCos."""

from collections import defaultdict
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from synvec.errors import check_choice, check_integer
from synvec.tasks.analogy.lrcos import answer_by_lrcos
from synvec.tasks.analogy.offsets import answer_by_offset
from synvec.tasks.base import SplitTask, rows_of
from synvec.tasks.datasets.analogies import Pair, Relation, read_analogies
from synvec.tasks.datasets.hash_split import in_split
from synvec.tasks.result import Category, Scores, ratio, ratio_summary, without_none
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN


class _Items(NamedTuple):
    """One relation's items as rows of the vectors. An item is a question, or for LRCos a pair."""

    given: np.ndarray  # (a, b, c) for a question; (word, first known answer) for a pair
    answers: np.ndarray  # [items, most answers], filled up with UNKNOWN
    covered: np.ndarray
    asked_pair: np.ndarray  # the number of the pair whose answer is asked for
    in_split: np.ndarray


class Analogy(SplitTask):
    """Scores the share of analogies for which the best word is a right answer."""

    metric = "accuracy"

    def __init__(
        self,
        *,
        method: str,
        unknown: str,
        max_words: int | None,
        seed: int,
        **source: Any,
    ) -> None:
        super().__init__(**source)
        self.method = str(method).lower()
        check_choice(f"{self.key}.method", self.method, ("3cosadd", "3cosmul", "lrcos"))
        check_choice(f"{self.key}.unknown", unknown, ("skip", "wrong"))
        check_integer(f"{self.key}.seed", seed, 0)
        if max_words is not None:
            check_integer(f"{self.key}.max_words", max_words)
        self.unknown = unknown
        self.max_words = max_words
        self.seed = seed
        self.is_lrcos = self.method == "lrcos"

    def read(self, path: Path) -> list[str]:
        self.relations, notes = read_analogies(path, self.encoding)
        self.pairs = [pair for relation in self.relations for pair in relation.pairs()]
        words = [pair.word for pair in self.pairs]
        self.asked_words = set(compress(words, in_split(self.split, words)))
        return notes

    def contents(self) -> list[Any]:
        is_named = len(self.relations) > 1  # a lone relation may be named after its file
        return [
            (relation.name if is_named else False, relation.group, item)
            for relation in self.relations
            for item in relation.listed_questions + relation.listed_pairs
        ]

    def protocol(self) -> dict[str, Any]:
        settings = {"method": self.method, "unknown": self.unknown, "max_words": self.max_words}
        if self.is_lrcos:
            settings["seed"] = self.seed
        return settings | super().protocol()

    def needed_words(self) -> list[str]:
        return [word for pair in self.pairs for word in (pair.word, *pair.answers)]

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        encoded = (self._encode(vectors, relation) for relation in self.relations)
        covered = np.concatenate([items.covered[items.in_split] for items in encoded])
        return int(covered.sum()), len(covered)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        self.converged = True
        outcomes = []
        for number, relation in enumerate(self.relations):
            items = self._encode(vectors, relation)
            numbers = np.full(len(items.covered), number)
            columns = self._answer(vectors, items), items.covered, items.asked_pair, numbers
            outcomes.append(np.stack(columns)[:, items.in_split])
        hits, covered, asked_pair, relation_of = np.hstack(outcomes)
        trials = covered | (self.unknown == "wrong")
        # Questions that ask for the same pair mostly stand or fall together.
        _, clusters = np.unique(asked_pair * len(outcomes) + relation_of, return_inverse=True)
        summary = ratio_summary(hits, trials, "pair" if self.is_lrcos else "question", clusters)
        categories, metrics = self._by_category(hits, trials, covered, relation_of)
        notes = [] if self.converged else ["Some of LRCos's classifiers did not converge."]
        if self._n_candidates(vectors) < (self.trained_rows or len(vectors)):
            notes.append(
                f"Only the first {self.max_words:,} words count; see {self.key}.max_words."
            )
        return Scores(**summary, metrics=metrics, categories=categories, notes=notes)

    def _answer(self, vectors: WordVectors, items: _Items) -> np.ndarray:
        """Answer the items, and tell for each whether the answer is right."""
        is_right = np.zeros_like(items.covered)
        used = items.covered & (items.in_split | self.is_lrcos)  # LRCos learns from all other pairs
        if not used.any():
            return is_right
        given = items.given[used]
        searched = self._n_candidates(vectors)
        if self.is_lrcos:
            found, converged = answer_by_lrcos(vectors.unit_matrix, given, self.seed, searched)
            self.converged &= converged
        else:
            found = answer_by_offset(vectors.unit_matrix, given, self.method == "3cosmul", searched)
        is_right[used] = (items.answers[used] == found[:, None]).any(axis=1) & (found != UNKNOWN)
        return is_right

    def _n_candidates(self, vectors: WordVectors) -> int:
        """Count the rows that may be answers. A composed row would give the answer away."""
        return len(vectors.matrix[: self.trained_rows][: self.max_words])

    def _encode(self, vectors: WordVectors, relation: Relation) -> _Items:
        if self.is_lrcos:
            pairs = relation.pairs()
            asked = np.arange(len(pairs))
            given, answers = self._pair_rows(vectors, pairs)
        else:
            pairs, examples, asked = _number_pairs(relation)
            rows, answers = self._pair_rows(vectors, pairs)
            given = np.hstack([rows[examples], rows[asked, :1]])
        covered = (given != UNKNOWN).all(axis=1) & (answers[asked] != UNKNOWN).any(axis=1)
        if self.is_lrcos:
            covered &= covered.sum() > 1  # one pair to ask, and one to learn from
        is_in_split = np.array([pair.word in self.asked_words for pair in pairs], bool)
        return _Items(given, answers[asked], covered, asked, is_in_split[asked])

    def _pair_rows(self, vectors: WordVectors, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        """Return each pair's rows (word, first known answer), and its answers among candidates."""
        most_answers = max((len(pair.answers) for pair in pairs), default=1)
        rows = np.full((len(pairs), 1 + most_answers), UNKNOWN)
        for row, pair in zip(rows, pairs, strict=True):
            row[: 1 + len(pair.answers)] = rows_of(vectors, (pair.word, *pair.answers))
        searched = self._n_candidates(vectors)
        is_beyond_max_words = (rows >= searched) & (rows < (self.trained_rows or len(vectors)))
        rows[is_beyond_max_words] = UNKNOWN
        answers = np.where(rows < searched, rows, UNKNOWN)[:, 1:]
        preferred = np.hstack([answers, rows[:, 1:]])  # a trained answer before a composed one
        first = preferred[np.arange(len(pairs)), (preferred != UNKNOWN).argmax(axis=1)]
        return np.stack([rows[:, 0], first], axis=1), answers

    def _by_category(
        self, hits: np.ndarray, trials: np.ndarray, covered: np.ndarray, relation_of: np.ndarray
    ) -> tuple[dict[str, Category], dict[str, float]]:
        """Return each relation and group as a category, and the groups and the mean as metrics."""
        relations = defaultdict(list)
        groups = defaultdict(list)
        for number, relation in enumerate(self.relations):
            relations[relation.name].append(number)
            if relation.group is not None:
                groups[relation.group].append(number)
        categories = {}
        for name, numbers in (relations | groups).items():
            inside = np.isin(relation_of, numbers)
            score = ratio(hits[inside], trials[inside])
            categories[name] = Category(score, int(covered[inside].sum()), int(inside.sum()))
        scored = without_none({name: part.score for name, part in categories.items()})
        metrics = {name: scored[name] for name in groups if name in scored}
        metrics["macro_accuracy"] = float(np.mean([scored[n] for n in relations if n in scored]))
        return categories, metrics


def _number_pairs(relation: Relation) -> tuple[list[Pair], np.ndarray, np.ndarray]:
    """Return the distinct pairs, and the numbers of each question's example and asked pair."""
    numbers: dict[Pair, int] = {}
    flat = [numbers.setdefault(pair, len(numbers)) for q in relation.questions() for pair in q]
    examples, asked = np.array(flat, np.int64).reshape(-1, 2).T
    return list(numbers), examples, asked
