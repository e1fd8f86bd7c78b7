"""Word ordering: a trained WON puts the words of held-out sentences back in order."""

import random
from collections.abc import Callable
from itertools import compress
from operator import eq
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from torchmetrics.functional.text import bleu_score

from synvec.errors import SynvecError, check_integer
from synvec.tasks.base import Task
from synvec.tasks.result import Scores, ratio_summary
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import EOS


@runtime_checkable
class Orderer(Protocol):
    """A trained model that can put words in order."""

    max_length: int
    held_out: list[list[str]]

    def order(self, sentences: list[list[str]], beam: int) -> list[list[str]]: ...


class WordOrdering(Task):
    """Scores the share of words that a model puts in their right place.

    Copies of a word are interchangeable. This task needs the model itself, so `attach` it first.
    """

    metric = "accuracy"

    def __init__(self, *, beam: int, **source: Any) -> None:
        super().__init__(**source)
        check_integer(f"{self.key}.beam", beam)
        self.beam = beam
        self.orderer: Orderer | None = None

    def attach(self, load_model: Callable[[], Any]) -> None:
        model = load_model()
        self.orderer = model if isinstance(model, Orderer) else None
        self._dataset_digest = None  # so that the model's held-out sentences are read

    def locate(self) -> Path:
        return Path() if self.path is None else super().locate()

    def read(self, path: Path) -> list[str]:
        if self.path is None:
            held_out = self.orderer.held_out if self.orderer else []
            self.sentences = [[word for word in words if word != EOS] for words in held_out]
            return [] if self.orderer else ["Only a run of WON can put words in order."]
        self.sentences = [line.split() for line in self.encoding.lines(path) if line.strip()]
        if not self.sentences:
            raise SynvecError(f"{path} is empty. Give one tokenised sentence a line.")
        return []

    def contents(self) -> list[Any]:
        return self.sentences

    def protocol(self) -> dict[str, Any]:
        return {"beam": self.beam}

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        return int(self._covered().sum()), len(self.sentences)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        assert self.orderer is not None
        covered = self._covered()
        gold = [list(map(vectors.normalization, s)) for s in compress(self.sentences, covered)]
        shuffler = random.Random(0)
        shuffled = [shuffler.sample(words, len(words)) for words in gold]
        predicted = self.orderer.order(shuffled, self.beam)
        hits = np.zeros(len(covered))
        hits[covered] = [sum(map(eq, *pair)) for pair in zip(gold, predicted, strict=True)]
        trials = covered * [len(words) for words in self.sentences]
        bleu = bleu_score([" ".join(p) for p in predicted], [[" ".join(g)] for g in gold])
        metrics = {"exact_match": float((hits == trials)[trials > 0].mean()), "bleu": float(bleu)}
        return Scores(**ratio_summary(hits, trials, "sentence"), metrics=metrics)

    def _covered(self) -> np.ndarray:
        """Tell for each sentence whether it is short enough for the model."""
        limit = self.orderer.max_length if self.orderer else 0
        return np.array([len(words) <= limit for words in self.sentences], bool)
