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
from synvec.disk.table import QUOTINGS, Column
from synvec.errors import SynvecError, check_choice, check_flag, check_integer, check_number
from synvec.normalize import ENGLISH, language_of
from synvec.tasks.base import Task, TaskSource
from synvec.tasks.datasets.dev_test import SPLITS, in_split, split_protocol
from synvec.tasks.datasets.table import check_column
from synvec.tasks.datasets.text_table import TextTable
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
    def __init__(self, texts: Iterable[list[str]]) -> None:
        ids: dict[str, int] = {}
        bags = [np.array([ids.setdefault(w, len(ids)) for w in words], np.int32) for words in texts]
        tokens, offsets = np.concatenate(bags), np.cumsum([0, *map(len, bags)])
        self.words, self.tokens = list(ids), len(tokens)
        entries = (np.ones(len(tokens), np.float32), tokens, offsets)
        self._counts = csr_array(entries, shape=(len(bags), len(ids)))

    def counts(self, vectors: WordVectors) -> csr_array:
        """[texts, rows of the vectors]: how often each text has each known word."""
        rows = rows_of(vectors, self.words)
        known = np.flatnonzero(rows != UNKNOWN)
        entries = (np.ones(len(known), np.float32), (known, rows[known]))
        return self._counts @ csr_array(entries, shape=(len(rows), len(vectors)))


def _tokenized(texts: Sequence[str], language: str) -> Iterator[str]:
    """By the rules that split a corpus of raw prose, so that the tokens match its words."""
    from synvec.corpus.tokenize.prose import tokenize_prose

    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = (text.replace(_BORDER, "") for text in texts[start : start + _TEXTS_AT_ONCE])
        prose = _LINE_BREAK_TAG.sub("\n", f"\n{_BORDER}\n".join(batch))
        yield from tokenize_prose(prose, language).split(_BORDER)


class Classification(Task):
    """Cross-validates, unless the data has a training split of its own."""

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
        self.split, self.language = split, code
        self.tokenize, self.folds, self.seed = tokenize, folds, seed
        self.c, self.max_iter = float(c), max_iter
        self._last: tuple[WordVectors, Bags] | None = None

    @cached_property
    def bags(self) -> Bags:
        texts = [text.text for text in self.texts]
        return Bags(map(str.split, _tokenized(texts, self.language) if self.tokenize else texts))

    def bags_for(self, vectors: WordVectors) -> Bags:
        """With the words that the vectors' corpus had, if its rule is not that of prose."""
        rule = vectors.normalization
        if not rule.phrases and not (self.tokenize and rule.tokenizer != "prose"):
            return self.bags
        if self._last is None or self._last[0] is not vectors:
            texts = (_LINE_BREAK_TAG.sub("\n", text.text) for text in self.texts)
            split = vectors.splitter(self.language)
            self._last = (
                vectors,
                Bags(map(split, texts if self.tokenize else map(str.split, texts))),
            )
        return self._last[1]

    def read(self, path: Path) -> list[str]:
        self.all_texts, notes = read_texts(path, self.encoding, self.table)
        training, tested = self._parts(path)
        used = training | tested
        self.texts, self.tested = list(compress(self.all_texts, used)), tested[used]
        self.labels = np.array([text.label for text in self.texts])
        self.has_split = bool(training.any())
        if self.split == "all" and any(text.split == "dev" for text in self.texts):
            notes.append("There is no test split, so the dev split is scored.")
        sizes = Counter(self.labels[~self.tested] if self.has_split else self.labels)
        if len(sizes) < 2 or min(sizes.values()) < 2:
            where = (
                "" if self.split == "all" else f" to train on with {self.key}.split={self.split}"
            )
            raise SynvecError(
                f"{path} needs two or more classes, each with two or more texts{where}."
            )
        if not self.has_split and min(sizes.values()) < self.folds:
            self.folds = min(sizes.values())
            notes.append(f"The smallest class has {self.folds} texts, so there are as many folds.")
        return notes

    def contents(self) -> list[Any]:
        """A dev split counts only where it is scored."""
        unused = None if any(text.split == "dev" for text in self.texts) else "dev"
        return [text for text in self.all_texts if not unused or text.split != unused]

    def protocol(self) -> dict[str, Any]:
        settings: dict[str, Any] = {
            "tokenize": self.tokenize,
            "c": self.c,
            "max_iter": self.max_iter,
        }
        if self.tokenize:
            settings["tokenizer"] = RULES_VERSION
        if self.tokenize and self.language != ENGLISH:
            settings["language"] = self.language
        folds = {} if self.has_split else {"folds": self.folds, "seed": self.seed}
        return settings | folds | split_protocol(self.split)

    def needed_words(self) -> list[str]:
        return self.bags.words

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        return int(self._covered(self.bags_for(vectors).counts(vectors)).sum()), int(
            self.tested.sum()
        )

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        counts = self.bags_for(vectors).counts(vectors)
        self.features = (counts @ vectors.matrix).astype(np.float64)
        self.fold_of = np.where(self.tested, 0, -1) if self.has_split else self._deal()
        self.right, self.converged = np.zeros(len(self.texts), bool), True
        for fold in range(self.fold_of.max() + 1):
            self._test(fold)
        tally = Tally()
        tally.update(self.right[self.tested], np.ones(self.tested.sum()))
        return Scores(
            **tally.summary("text"),
            metrics=self._token_shares(counts, self.bags_for(vectors).tokens),
            categories=self._classes(self._covered(counts)),
            notes=convergence_notes(self.converged, self.key),
        )

    def _parts(self, path: Path) -> tuple[np.ndarray, np.ndarray]:
        """Which texts only train, and which are scored. Without the former, folds take turns."""
        own = np.array([text.split for text in self.all_texts])
        dev, test = own == "dev", own == "test"
        train = ~(dev | test)
        if train.all() or not train.any():
            return np.zeros_like(train), self._drawn(self.split, ~dev, 1 / 2)
        if self.split == "dev" and not dev.any():
            dev = self._drawn("dev", train, 1 / 5)
            return train & ~dev, dev
        if self.split == "test" and not test.any():
            raise SynvecError(f"{path} has no test split. Add one, or set {self.key}.split=dev.")
        return train, dev if self.split == "dev" or not test.any() else test

    def _drawn(self, part: str, among: np.ndarray, dev_share: float) -> np.ndarray:
        """The same share of each class."""
        labels, drawn = np.array([text.label for text in self.all_texts]), np.zeros_like(among)
        for label in np.unique(labels):
            own = np.flatnonzero(among & (labels == label))
            drawn[own] = in_split(part, [self.all_texts[index].text for index in own], dev_share)
        return drawn

    def _token_shares(self, counts: csr_array, tokens: int) -> dict[str, float]:
        by_row = counts.sum(axis=0, dtype=np.float64) / tokens
        shares = {"token_coverage": float(counts.sum() / tokens)}
        if self.trained_rows is not None:
            shares["composed_token_share"] = float(by_row[self.trained_rows :].sum())
        return shares

    def _test(self, fold: int) -> None:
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
