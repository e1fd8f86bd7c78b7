"""What both taggers share: windows of frozen vectors in, one tag a token out."""

from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from synvec.errors import SynvecError, check_choice, check_integer
from synvec.tasks.base import rows_of
from synvec.tasks.datasets.treebanks import Sentence
from synvec.tasks.result import Scores
from synvec.tasks.sentence_task import SentenceTask, words_of
from synvec.tasks.tagging.scores import SPAN_TAG, span_scores, token_scores
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN

_PADDING = -2  # the table's last two rows are for padding and for UNKNOWN


class Tagger(SentenceTask):
    """Predicts each token's tag from the vectors of the `window` words on either side."""

    def __init__(self, *, window: int, scoring: str | None, **source: Any) -> None:
        super().__init__(**source)
        check_integer(f"{self.key}.window", window, 0)
        check_choice(f"{self.key}.scoring", scoring, ("accuracy", "conlleval", "iob2", None))
        self.window = window
        self.scoring = scoring

    @abstractmethod
    def predict(self, split: str) -> np.ndarray:
        """Return for each token of the split the index of its tag in `tag_names`."""

    def read(self, path: Path) -> list[str]:
        notes = super().read(path)
        self.tag_names, self.train_tags = np.unique(
            np.concatenate([sentence.tags for sentence in self.splits["train"]]),
            return_inverse=True,
        )
        if len(self.tag_names) < 2:
            raise SynvecError(
                f"Every training word in {path} has the same tag. Check {self.key}.column."
            )
        self.scoring = self._choose_scoring(path)
        self.metric = "accuracy" if self.scoring == "accuracy" else "f1"
        return notes

    def protocol(self) -> dict[str, Any]:
        return super().protocol() | {"window": self.window, "scoring": self.scoring}

    def encode(self, vectors: WordVectors) -> None:
        """Make `table`, and for each split the rows of it that each token's window holds."""
        rows = {name: rows_of(vectors, words_of(split)) for name, split in self.splits.items()}
        used = np.setdiff1d(np.concatenate(list(rows.values())), [UNKNOWN])
        unit = vectors.unit_matrix
        trained = unit[: self.trained_rows]
        self.table = np.vstack([unit[used], np.zeros_like(unit[0]), trained.mean(axis=0)])
        self.composed = {name: found >= len(trained) for name, found in rows.items()}
        self.windows = {}
        for name, found in rows.items():
            local = np.where(found == UNKNOWN, UNKNOWN, np.searchsorted(used, found))
            self.windows[name] = windows_of(local, self.splits[name], self.window)

    def scores_on(self, split: str) -> Scores:
        gold = [sentence.tags for sentence in self.splits[split]]
        ends = np.cumsum([len(tags) for tags in gold])[:-1]
        predicted = [tags.tolist() for tags in np.split(self.tag_names[self.predict(split)], ends)]
        known = self.windows[split][:, self.window] != UNKNOWN
        if self.scoring == "accuracy":
            return token_scores(gold, predicted, known, self.composed[split])
        return span_scores(gold, predicted, known, strict=self.scoring == "iob2")

    def final_scores(self, notes: list[str], metrics: dict[str, float]) -> Scores:
        """Score the chosen split, and add a subclass's notes and metrics."""
        scores = self.scores_on(self.split)
        notes = scores.notes + self.split_notes() + notes
        return replace(scores, metrics=scores.metrics | metrics, notes=notes)

    def _choose_scoring(self, path: Path) -> str:
        """Return the scoring that was asked for, or else F1 if most tags mark spans."""
        tags = {
            tag for split in self.splits.values() for sentence in split for tag in sentence.tags
        }
        odd = sorted(tag for tag in tags if not SPAN_TAG.fullmatch(tag))
        is_mostly_spans = 2 * len(odd) < len(tags)
        scoring = self.scoring or ("conlleval" if is_mostly_spans else "accuracy")
        if scoring != "accuracy" and odd:
            raise SynvecError(
                f"{path} has the tag {odd[0]!r}, and span F1 needs tags like B-PER, I-PER and O. "
                f"Mend the tag, or set {self.key}.scoring=accuracy."
            )
        return scoring


def windows_of(rows: np.ndarray, sentences: list[Sentence], window: int) -> np.ndarray:
    """Return the `2 * window + 1` rows around each token, padded at the edges of its sentence."""
    lengths = [len(sentence.words) for sentence in sentences]
    places = np.arange(len(rows)) + window * np.repeat(np.arange(1, len(lengths) + 1), lengths)
    padded = np.full(len(rows) + window * (len(lengths) + 1), _PADDING)
    padded[places] = rows
    return padded[places[:, None] + np.arange(-window, window + 1)]
