"""Retrieval: how early a ranking of all documents by cosine has those that answer a query."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from synvec.disk.store import digest
from synvec.tasks.datasets.beir import read_collection
from synvec.tasks.lexical import bm25
from synvec.tasks.result import Scores, ratio_summary
from synvec.tasks.text_task import TextTask
from synvec.vectors.subwords import in_blocks
from synvec.vectors.word_vectors import WordVectors

_DEPTH = 10
_RECALL_DEPTHS = 10, 100
_QUERIES_AT_ONCE = 64


class Retrieval(TextTask):
    """Gives nDCG@10 as trec_eval does: a grade is its own gain, and one below zero gains nothing.

    Unlike there, a tie is decided against the better document, and not by the ids.
    """

    metric = "ndcg@10"
    recipe = "texts"
    baseline_method = "BM25"

    def read(self, path: Path) -> list[str]:
        self.documents, self.texts, self.grades = read_collection(
            path, self.split, self.encoding, self.key
        )
        if hopeless := self.grades.count({}):
            return [f"Queries without a relevant document score 0, and there are {hopeless:,}."]
        return []

    def contents(self) -> list[Any]:
        # One digest of all the documents would need two more copies of them in memory.
        return [*map(digest, self.documents), *zip(self.texts, self.grades, strict=True)]

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        return int(self.embedded(vectors).any(axis=1).sum()), len(self.texts)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        documents = self.embed(vectors, self.documents)
        ndcg, *recalls = self._measure(_cosines(self.embedded(vectors), documents))
        metrics = {"document_coverage": float(documents.any(axis=1).mean())}
        for depth, recall in zip(_RECALL_DEPTHS, recalls, strict=True):
            metrics[f"recall_at_{depth}"] = float(recall.mean())
        return Scores(**ratio_summary(ndcg, [1] * len(ndcg), "query"), metrics=metrics)

    def score_baseline(self) -> float:
        ndcg, *_ = self._measure(bm25(self.texts, self.documents))
        return float(ndcg.mean())

    def _measure(self, scores: Iterable[np.ndarray]) -> np.ndarray:
        """Return nDCG and the recalls, as [measures, queries]."""
        return np.transpose(list(map(measure, scores, self.grades)))


def measure(scores: np.ndarray, grades: dict[int, float]) -> list[float]:
    """Return one query's nDCG and recalls, given the grades of its relevant documents.

    A document with the score -inf is not retrieved at all.
    """
    relevant = sorted(grades, key=lambda document: (-scores[document], grades[document]))
    gains = np.array([grades[document] for document in relevant])
    places = np.arange(1, len(relevant) + 1)
    others = np.sort(np.delete(scores, relevant))
    others_ahead = len(others) - np.searchsorted(others, scores[relevant])  # with those that tie
    ranks = np.where(scores[relevant] > -np.inf, places + others_ahead, np.inf)
    ideal = _dcg(np.sort(gains)[::-1], places)
    recalls = [sum(ranks <= depth) / max(len(ranks), 1) for depth in _RECALL_DEPTHS]
    return [_dcg(gains, ranks) / (ideal or 1), *recalls]


def _dcg(gains: np.ndarray, ranks: np.ndarray) -> float:
    return sum((gains / np.log2(ranks + 1))[ranks <= _DEPTH])


def _cosines(queries: np.ndarray, documents: np.ndarray) -> Iterator[np.ndarray]:
    """Yield each query's cosine with every document, or -inf where either has no known word."""
    is_known = documents.any(axis=1)
    for block in in_blocks(len(queries), _QUERIES_AT_ONCE):
        for query, cosines in zip(queries[block], queries[block] @ documents.T, strict=True):
            # Rounding lets equal documents tie, although a product's last digit depends on its row.
            yield np.where(is_known & query.any(), cosines.round(6), -np.inf)
