"""Tagging by logistic regression on a window of concatenated vectors (Li et al., 2017)."""

from typing import Any

import numpy as np

from synvec.errors import check_integer, check_number
from synvec.tasks.fitting import convergence_notes, fit_classifier
from synvec.tasks.result import Scores
from synvec.tasks.tagging.base import Tagger
from synvec.vectors.word_vectors import WordVectors


class LinearTagger(Tagger):
    def __init__(self, *, c: float, tol: float, max_iter: int, **settings: Any) -> None:
        super().__init__(**settings)
        check_number(f"{self.key}.c", c, positive=True)
        check_number(f"{self.key}.tol", tol, positive=True)
        check_integer(f"{self.key}.max_iter", max_iter)
        self.c = float(c)
        self.tol = tol
        self.max_iter = max_iter

    def protocol(self) -> dict[str, Any]:
        return super().protocol() | {"c": self.c, "tol": self.tol, "max_iter": self.max_iter}

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        from sklearn.linear_model import LogisticRegression

        self.encode(vectors)
        # Centring and scaling leave the optimum as it is, and the solver reaches it much sooner.
        rows = self.windows["train"].ravel() % len(self.table)
        counts = np.bincount(rows, minlength=len(self.table))
        self.table -= np.average(self.table, axis=0, weights=counts).astype(np.float32)
        scale = self.table.shape[1] ** 0.5
        self.table *= scale
        self.classifier = LogisticRegression(
            C=self.c / scale**2, tol=self.tol, max_iter=self.max_iter
        )
        converged = fit_classifier(self.classifier, self._features("train"), self.train_tags)
        return self.final_scores(convergence_notes(converged, self.key), {})

    def predict(self, split: str) -> np.ndarray:
        return self.classifier.predict(self._features(split))

    def _features(self, split: str) -> np.ndarray:
        return self.table[self.windows[split]].reshape(len(self.windows[split]), -1)
