"""Text classification by logistic regression on the sum of a text's vectors (Li et al., 2017)."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from scipy.sparse import csr_array

from synvec.corpus.tokenize.version import RULES_VERSION
from synvec.disk.table_reader import QUOTINGS
from synvec.errors import SynvecError, check_choice, check_flag, check_integer, check_number
from synvec.normalize import ENGLISH, language_of
from synvec.tasks.base import Task, TaskSource, rows_of
from synvec.tasks.datasets.columns import Column, check_column
from synvec.tasks.datasets.hash_split import SPLITS, in_split, split_protocol
from synvec.tasks.datasets.text_table import TextTable
from synvec.tasks.datasets.texts import read_texts
from synvec.tasks.fitting import convergence_notes, fit_logistic
from synvec.tasks.result import Category, Scores, Tally
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN

_TEXTS_AT_ONCE = 2000
_SEPARATOR = "\ue000"  # a private-use character, which stands between texts tokenised together
_LINE_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)


class WordCounts:
    """How often each text has each word."""

    def __init__(self, texts: Iterable[list[str]]) -> None:
        ids: dict[str, int] = {}
        encoded = [
            np.array([ids.setdefault(w, len(ids)) for w in text], np.int32) for text in texts
        ]
        tokens = np.concatenate(encoded)
        offsets = np.cumsum([0, *map(len, encoded)])
        self.words = list(ids)
        self.n_tokens = len(tokens)
        ones = np.ones(len(tokens), np.float32)
        self._counts = csr_array((ones, tokens, offsets), shape=(len(encoded), len(ids)))

    def by_row(self, vectors: WordVectors) -> csr_array:
        """Return the counts of the known words, as [texts, rows of the vectors]."""
        rows = rows_of(vectors, self.words)
        known = np.flatnonzero(rows != UNKNOWN)
        entries = (np.ones(len(known), np.float32), (known, rows[known]))
        return self._counts @ csr_array(entries, shape=(len(rows), len(vectors)))


def _tokenized(texts: Sequence[str], language: str) -> Iterator[str]:
    """Tokenise the texts as a corpus of raw prose is, so that the tokens match its words."""
    from synvec.corpus.tokenize.prose import tokenize_prose

    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = (text.replace(_SEPARATOR, "") for text in texts[start : start + _TEXTS_AT_ONCE])
        prose = _LINE_BREAK_TAG.sub("\n", f"\n{_SEPARATOR}\n".join(batch))
        yield from tokenize_prose(prose, language).split(_SEPARATOR)


class Classification(Task):
    """Scores by cross-validation, unless the data has a training split of its own."""

    metric = "accuracy"

    def __init__(
        self,
        *,
        tokenize: bool,
        folds: int,
        c: float,
        max_iter: int,
        seed: int,
        split: str = "all",
        language: str = ENGLISH,
        text: Column = None,
        label: Column = None,
        quoted: bool | str | None = None,
        **source: Unpack[TaskSource],
    ) -> None:
        super().__init__(**source)
        check_flag(f"{self.key}.tokenize", tokenize)
        check_integer(f"{self.key}.folds", folds, 2)
        check_number(f"{self.key}.c", c, positive=True)
        check_integer(f"{self.key}.max_iter", max_iter)
        check_integer(f"{self.key}.seed", seed, 0)
        check_choice(f"{self.key}.split", split, SPLITS)
        code = language_of(language) if isinstance(language, str) else None
        if code is None:
            raise SynvecError(f"{self.key}.language must be a code such as de; got {language!r}.")
        check_column(f"{self.key}.text", text)
        check_column(f"{self.key}.label", label)
        check_choice(f"{self.key}.quoted", quoted, QUOTINGS)
        self.table = TextTable(text, label, self.key, quoted, self.encoding.name)
        self.split = split
        self.language = code
        self.tokenize = tokenize
        self.folds = folds
        self.seed = seed
        self.c = float(c)
        self.max_iter = max_iter
        self._last_counted: tuple[WordVectors, WordCounts] | None = None

    def read(self, path: Path) -> list[str]:
        self.all_texts, notes = read_texts(path, self.encoding, self.table)
        training, tested = self._training_and_tested(path)
        used = training | tested
        self.texts = list(compress(self.all_texts, used))
        self.tested = tested[used]
        self.labels = np.array([text.label for text in self.texts])
        self.has_split = bool(training.any())
        self.uses_dev = any(text.split == "dev" for text in self.texts)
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
        return notes

    def contents(self) -> list[Any]:
        """Return the texts, without a dev split that is not scored."""
        return [text for text in self.all_texts if self.uses_dev or text.split != "dev"]

    def protocol(self) -> dict[str, Any]:
        settings: dict[str, Any] = {
            "tokenize": self.tokenize,
            "c": self.c,
            "max_iter": self.max_iter,
        }
        if self.tokenize:
            settings["tokenizer"] = RULES_VERSION
            if self.language != ENGLISH:
                settings["language"] = self.language
        if not self.has_split:
            settings |= {"folds": self.folds, "seed": self.seed}
        return settings | split_protocol(self.split)

    def needed_words(self) -> list[str]:
        return self._default_counts.words

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        covered = self._covered(self._word_counts(vectors).by_row(vectors))
        return int(covered.sum()), int(self.tested.sum())

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        from sklearn.preprocessing import StandardScaler

        word_counts = self._word_counts(vectors)
        counts = word_counts.by_row(vectors)
        sums = (counts @ vectors.matrix).astype(np.float64)
        self.fold_of = np.where(self.tested, 0, -1) if self.has_split else self._stratified_folds()
        right = np.zeros(len(sums), bool)
        all_converged = True
        for fold in range(self.fold_of.max() + 1):
            test = self.fold_of == fold
            features = StandardScaler().fit(sums[~test]).transform(sums)
            classifier, converged = fit_logistic(
                features[~test],
                self.labels[~test],
                C=self.c,
                max_iter=self.max_iter,
                solver="newton-cg",
            )
            right[test] = classifier.predict(features[test]) == self.labels[test]
            all_converged &= converged
        tally = Tally()
        tally.update(right[self.tested], np.ones(self.tested.sum()))
        return Scores(
            **tally.summary("text"),
            metrics=self._token_shares(counts, word_counts.n_tokens),
            categories=self._scores_by_class(right, self._covered(counts)),
            notes=convergence_notes(all_converged, self.key),
        )

    @cached_property
    def _default_counts(self) -> WordCounts:
        texts = [text.text for text in self.texts]
        tokenized = _tokenized(texts, self.language) if self.tokenize else texts
        return WordCounts(map(str.split, tokenized))

    def _word_counts(self, vectors: WordVectors) -> WordCounts:
        """Count the words. Vectors of phrases or of tokenised text have their own rule."""
        rule = vectors.normalization
        if not rule.phrases and not (self.tokenize and rule.tokenizer != "prose"):
            return self._default_counts
        if self._last_counted is None or self._last_counted[0] is not vectors:
            texts = (_LINE_BREAK_TAG.sub("\n", text.text) for text in self.texts)
            inputs = texts if self.tokenize else map(str.split, texts)
            self._last_counted = vectors, WordCounts(map(vectors.splitter(self.language), inputs))
        return self._last_counted[1]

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

    def _covered(self, counts: csr_array) -> np.ndarray:
        return (counts.sum(axis=1) > 0) & self.tested

    def _token_shares(self, counts: csr_array, n_tokens: int) -> dict[str, float]:
        shares = {"token_coverage": float(counts.sum() / n_tokens)}
        if self.trained_rows is not None:
            composed = counts[:, self.trained_rows :].sum(dtype=np.float64)
            shares["composed_token_share"] = float(composed / n_tokens)
        return shares

    def _scores_by_class(self, right: np.ndarray, covered: np.ndarray) -> dict[str, Category]:
        scores = {}
        for label in np.unique(self.labels[self.tested]).tolist():
            members = (self.labels == label) & self.tested
            accuracy = float(right[members].mean())
            scores[label] = Category(accuracy, int(covered[members].sum()), int(members.sum()))
        return scores
