"""Word ordering: a trained WON puts the words of held-out sentences back in order."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, Unpack, runtime_checkable

import numpy as np
from torchmetrics.functional.text import bleu_score

from synvec.errors import SynvecError, check_integer
from synvec.tasks.base import Task, TaskSource
from synvec.tasks.result import Scores
from synvec.tasks.tally import Tally
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import EOS


@runtime_checkable
class Orderer(Protocol):
    """A trained model that can put words in order."""

    max_length: int
    held_out: list[list[str]]

    def order(self, sentences: list[list[str]], beam: int) -> list[list[str]]: ...


class WordOrdering(Task):
    """Accuracy is by word, so copies of a word are interchangeable.

    This alone among the tasks needs the model as well as its vectors: `attach` it first.
    """

    metric = "accuracy"

    def __init__(self, *, beam: int, **source: Unpack[TaskSource]) -> None:
        super().__init__(**source)
        check_integer(f"{self.key}.beam", beam)
        self.beam = beam
        self.orderer: Orderer | None = None

    def attach(self, load_model: Callable[[], Any]) -> None:
        model = load_model()
        self.orderer, self._dataset_digest = model if isinstance(model, Orderer) else None, None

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
        gold, predicted = self._decode(vectors)
        hits, trials = np.zeros((2, len(self.sentences)), np.int64)
        pairs = zip(gold, predicted, strict=True)
        hits[self._covered()] = [sum(map(str.__eq__, *pair)) for pair in pairs]
        trials[self._covered()] = [len(words) for words in gold]
        tally = Tally()
        tally.update(hits, trials)
        bleu = bleu_score([" ".join(p) for p in predicted], [[" ".join(g)] for g in gold])
        metrics = {"exact_match": float((hits == trials)[trials > 0].mean()), "bleu": float(bleu)}
        return Scores(**tally.summary("sentence"), metrics=metrics)

    def _covered(self) -> np.ndarray:
        limit = self.orderer.max_length if self.orderer else 0
        return np.array([len(words) <= limit for words in self.sentences], bool)

    def _decode(self, vectors: WordVectors) -> tuple[list[list[str]], list[list[str]]]:
        assert self.orderer is not None
        chosen = (self.sentences[index] for index in np.flatnonzero(self._covered()))
        gold = [[vectors.normalization(word) for word in words] for words in chosen]
        draw = random.Random(0)
        shuffled = [draw.sample(words, len(words)) for words in gold]
        return gold, self.orderer.order(shuffled, self.beam)
