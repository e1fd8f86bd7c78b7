"""What the tasks on whole texts share: the texts' vectors, a dev split, and a lexical baseline."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from synvec.corpus.tokenize.version import RULES_VERSION
from synvec.normalize import checked_language
from synvec.tasks.base import SplitTask
from synvec.tasks.result import Result, without_none
from synvec.vectors.word_vectors import WordVectors


class TextTask(SplitTask):
    """Scores the vectors that `WordVectors.embed` gives to texts, as a user's program gets them."""

    baseline_method: ClassVar[str] = "TF-IDF"
    texts: list[str]  # set by `read`: those on which the coverage depends

    def __init__(self, *, language: str | None = None, **source: Any) -> None:
        super().__init__(**source)
        key = f"{self.key}.language"
        self.language = None if language is None else checked_language(key, language)
        self._embedded: dict[WordVectors, np.ndarray] = {}

    @abstractmethod
    def score_baseline(self) -> float | None:
        """Return the score of `baseline_method` on the same items."""

    @cached_property
    def baseline(self) -> float | None:
        return self.score_baseline()

    def protocol(self) -> dict[str, Any]:
        return {
            "tokenizer": RULES_VERSION,
            "language": self.language,
            "baseline": self.baseline_method,
            **super().protocol(),
        }

    def embed(self, vectors: WordVectors, texts: Iterable[Any]) -> np.ndarray:
        """Return the texts' vectors at length one. A text with no known word has zeros."""
        from sklearn.preprocessing import normalize

        return normalize(vectors.embed(texts, self.language), copy=False)

    def embedded(self, vectors: WordVectors) -> np.ndarray:
        """Return the vectors of `texts`, which are made once for the coverage and the score."""
        if vectors not in self._embedded:
            self._embedded[vectors] = self.embed(vectors, self.texts)
        return self._embedded[vectors]

    def _result(self, *arguments: Any) -> Result:
        result = super()._result(*arguments)
        self._embedded.clear()
        result.metrics.update(without_none({"baseline": self.baseline}))
        return result
