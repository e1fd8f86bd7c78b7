"""What a job asks of whatever makes its vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from synvec.corpus.base import Needs
from synvec.corpus.encoded import EncodedCorpus
from synvec.disk.store import Store
from synvec.runs.directory import Run
from synvec.runs.record import Flat, Record
from synvec.runs.state import State
from synvec.vectors.provenance import Provenance
from synvec.vectors.word_vectors import WordVectors


class VectorSource(ABC):
    """Makes a run's vectors. A subclass has to write only `word_vectors`.

    The constructor checks the settings. A job then calls the methods in the order below.
    """

    dim: int
    needs: Needs | None = "words"  # of the corpus; None if the source needs no corpus
    processes = 1  # that share the work
    provenance = Provenance()  # what it has seen, apart from the corpus and the job's references

    @classmethod  # noqa: B027
    def check_settings(cls, settings: dict[str, Any]) -> None:
        """Refuse what can be refused before any prerequisite run is trained."""

    def content_record(self, postprocessing: Flat) -> Record:
        """Say what the run is, for a source that needs no corpus, given the job's last steps."""
        raise NotImplementedError

    def resolve_settings(self, corpus: EncodedCorpus) -> dict[str, Any]:
        """Return the values that settings take on this corpus, as `{"epochs": 8}` for `auto`."""
        return {}

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int) -> None:
        """Build or find the data that the vectors are made from."""
        self.corpus = corpus
        self.store = store
        self.threads = threads

    def describe(self, state: State) -> None:
        """Note in the run's state what is known before any work."""
        state.path = "none"

    def train(self, run: Run, loggers: Sequence[Any] = ()) -> None:  # noqa: B027
        """Do any work that is saved in the run as it goes."""

    @abstractmethod
    def word_vectors(self) -> WordVectors: ...

    def model_and_data(self) -> tuple[Any, Any]:
        """Return what `synvec.build` gives: without gradient steps, the source and no data."""
        return self, None
