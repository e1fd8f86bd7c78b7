"""Text classification by logistic regression on the texts' vectors."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from synvec.disk.table_reader import QUOTINGS
from synvec.errors import SynvecError, check_choice, check_flag, check_integer, check_number
from synvec.tasks.datasets.columns import Column, check_column
from synvec.tasks.datasets.hash_split import in_split
from synvec.tasks.datasets.text_table import TextTable
from synvec.tasks.datasets.texts import read_texts
from synvec.tasks.fitting import convergence_notes, fit_classifier
from synvec.tasks.lexical import tfidf
from synvec.tasks.result import Scores, accuracy_by_label, ratio_summary
from synvec.tasks.text_task import TextTask
from synvec.vectors.word_vectors import WordVectors

_SAMPLE_SIZE = 300  # texts, since splitting all of them a second time would take long
_LINE_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)  # as in IMDB's reviews


class Classification(TextTask):
    """Scores by cross-validation, unless the data has a training split of its own."""

    metric = "accuracy"
    version = 2

    def __init__(
        self,
        *,
        tokenize: bool,
        folds: int,
        c: float,
        max_iter: int,
        seed: int,
        standardize: bool = True,
        solver: str = "newton-cg",
        text: Column = None,
        label: Column = None,
        quoted: bool | str | None = None,
        **source: Any,
    ) -> None:
        super().__init__(**source)
        check_flag(f"{self.key}.tokenize", tokenize)
        check_flag(f"{self.key}.standardize", standardize)
        check_choice(f"{self.key}.solver", solver, ("newton-cg", "lbfgs"))
        check_integer(f"{self.key}.folds", folds, 2)
        check_number(f"{self.key}.c", c, positive=True)
        check_integer(f"{self.key}.max_iter", max_iter)
        check_integer(f"{self.key}.seed", seed, 0)
        check_column(f"{self.key}.text", text)
        check_column(f"{self.key}.label", label)
        check_choice(f"{self.key}.quoted", quoted, QUOTINGS)
        self.table = TextTable(text, label, self.key, quoted, self.encoding.name)
        self.standardize = standardize
        self.solver = solver
        self.tokenize = tokenize
        self.folds = folds
        self.seed = seed
        self.c = float(c)
        self.max_iter = max_iter

    def read(self, path: Path) -> list[str]:
        self.all_texts, notes = read_texts(path, self.encoding, self.table)
        training, tested = self._training_and_tested(path)
        used = training | tested
        rows = list(compress(self.all_texts, used))
        self.texts = [_LINE_BREAK_TAG.sub("\n", row.text) for row in rows]
        self.tested = tested[used]
        self.labels = np.array([row.label for row in rows])
        self.has_split = bool(training.any())
        self.uses_dev = any(row.split == "dev" for row in rows)
        if self.split == "all" and self.uses_dev:
            notes.append("There is no test split, so the dev split is scored.")
        sizes = Counter(self.labels[~self.tested] if self.has_split else self.labels).values()
        if len(sizes) < 2 or min(sizes) < 2:
            raise SynvecError(
                f"{path} needs two or more classes, each with two or more texts to train on with "
                f"{self.key}.split={self.split}."
            )
        if not self.has_split and min(sizes) < self.folds:
            self.folds = min(sizes)
            notes.append(f"The smallest class has {self.folds} texts, so there are as many folds.")
        self.fold_of = np.where(self.tested, 0, -1) if self.has_split else self._stratified_folds()
        return notes

    def contents(self) -> list[Any]:
        """Return the texts, without a dev split that is not scored."""
        return [text for text in self.all_texts if self.uses_dev or text.split != "dev"]

    def protocol(self) -> dict[str, Any]:
        settings = super().protocol() | {
            "tokenize": self.tokenize,
            "standardize": self.standardize,
            "solver": self.solver,
            "c": self.c,
            "max_iter": self.max_iter,
        }
        if not self.has_split:
            settings |= {"folds": self.folds, "seed": self.seed}
        return settings

    def embed(self, vectors: WordVectors, texts: Iterable[Any]) -> np.ndarray:
        return super().embed(vectors, texts if self.tokenize else map(str.split, texts))

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        return int(self._covered(vectors).sum()), int(self.tested.sum())

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        model = make_pipeline(
            StandardScaler() if self.standardize else None,
            LogisticRegression(C=self.c, max_iter=self.max_iter, solver=self.solver),
        )
        right, converged = self._test(model, self.embedded(vectors).astype(np.float64))
        covered = self._covered(vectors)
        hits = right[self.tested] & covered  # a lucky guess for a text with no known word is no hit
        return Scores(
            **ratio_summary(hits, np.ones_like(hits), "text"),
            metrics=self._token_shares(vectors),
            categories=accuracy_by_label(self.labels[self.tested], hits, covered),
            notes=convergence_notes(converged, self.key),
        )

    def score_baseline(self) -> float:
        """Score TF-IDF with a linear SVM, which fits it much faster than a logistic regression."""
        from sklearn.svm import LinearSVC

        right, _ = self._test(LinearSVC(random_state=0), tfidf().fit_transform(self.texts))
        return float(right[self.tested].mean())

    def _test(self, model: Any, features: Any) -> tuple[np.ndarray, bool]:
        """Return which texts a model of the other folds labels rightly, and if it converged."""
        right = np.zeros(len(self.labels), bool)
        converged = True
        for fold in range(self.fold_of.max() + 1):
            test = self.fold_of == fold
            converged &= fit_classifier(model, features[~test], self.labels[~test])
            right[test] = model.predict(features[test]) == self.labels[test]
        return right, converged

    def _training_and_tested(self, path: Path) -> tuple[np.ndarray, np.ndarray]:
        """Return which texts only train (none in cross-validation), and which are scored."""
        splits = np.array([text.split for text in self.all_texts])
        dev = splits == "dev"
        test = splits == "test"
        train = ~(dev | test)
        if train.all() or not train.any():
            return np.zeros_like(train), self._stratified_split(self.split, ~dev, 1 / 2)
        if self.split == "dev" and not dev.any():
            dev = self._stratified_split("dev", train, 1 / 5)
            return train & ~dev, dev
        if self.split == "test" and not test.any():
            raise SynvecError(f"{path} has no test split. Add one, or set {self.key}.split=dev.")
        return train, dev if self.split == "dev" or not test.any() else test

    def _stratified_split(self, split: str, among: np.ndarray, dev_share: float) -> np.ndarray:
        """Return which texts are in the split, which takes the same share of each class."""
        labels = np.array([text.label for text in self.all_texts])
        chosen = np.zeros_like(among)
        for label in np.unique(labels):
            members = among & (labels == label)
            texts = [text.text for text in compress(self.all_texts, members)]
            chosen[members] = in_split(split, texts, dev_share)
        return chosen

    def _stratified_folds(self) -> np.ndarray:
        """Return each text's fold: shuffle, sort by class, and assign the folds in turn."""
        shuffled = np.random.default_rng(self.seed).permutation(len(self.labels))
        order = shuffled[np.argsort(self.labels[shuffled], kind="stable")]
        return np.argsort(order) % self.folds

    def _covered(self, vectors: WordVectors) -> np.ndarray:
        """Return which of the tested texts have a known word."""
        return np.count_nonzero(self.embedded(vectors), axis=1)[self.tested] > 0

    def _token_shares(self, vectors: WordVectors) -> dict[str, float]:
        """Return the shares of tokens that have a vector, in an even sample of the texts."""
        sample = self.texts[:: len(self.texts) // _SAMPLE_SIZE + 1]
        text = "\n".join(sample)
        tokens = vectors.tokenize(text if self.tokenize else text.split(), self.language)
        counts = Counter(tokens)
        weights = np.array(list(counts.values())) / max(len(tokens), 1)
        has_vector: Any = vectors.look_up(list(counts)).any(axis=1)
        shares = {"token_coverage": float(weights @ has_vector)}
        if vectors.subwords:
            is_composed = has_vector & [token not in vectors for token in counts]
            shares["composed_token_share"] = float(weights @ is_composed)
        return shares
