"""What a job asks of whatever makes its vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from synvec.corpus.base import Needs
from synvec.corpus.encoded import EncodedCorpus
from synvec.disk.store import Store
from synvec.runs.directory import Run
from synvec.runs.state import State
from synvec.vectors.word_vectors import WordVectors


class VectorSource(ABC):
    """The constructor checks the settings. A job then calls the methods in this order."""

    needs: Needs = "words"

    @classmethod  # noqa: B027
    def check_settings(cls, settings: dict[str, Any]) -> None:
        """Refuse what can be refused before the runs that it starts from are trained."""

    def settle(self, corpus: EncodedCorpus) -> dict[str, Any]:
        """The values that settings really take on this corpus, by the last part of their keys."""
        return {}

    def describe(self, state: State) -> None:
        """Note in the run's state what is known before any work."""
        state.path = "none"

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int) -> None:
        """Build or find the data that the vectors are made from."""
        self.corpus, self.store, self.threads = corpus, store, threads

    def train(self, run: Run, loggers: Sequence[Any] = ()) -> None:  # noqa: B027
        """Do any work that is saved in the run as it goes."""

    @abstractmethod
    def word_vectors(self) -> WordVectors: ...
