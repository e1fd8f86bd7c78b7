"""Vectors that exist already, as `synvec evaluate` scores them."""

from pathlib import Path

from synvec.runs.directory import run_at
from synvec.runs.record import Flat, Record
from synvec.runs.state import State
from synvec.sources.base import VectorSource
from synvec.vectors.word_vectors import WordVectors, digest_vectors


class Given(VectorSource):
    needs = None

    def __init__(self, vectors: WordVectors, origin: Path) -> None:
        self.vectors = vectors
        self.origin = origin
        self.dim = vectors.dim
        self.provenance = vectors.provenance

    def content_record(self, postprocessing: Flat) -> Record:
        run = run_at(self.origin)
        name = (run.path if run else self.origin).resolve().name
        return Record(
            command="evaluate",
            labels={"command": "evaluate", "vectors": name},
            settings=postprocessing,
            inputs={"vectors": digest_vectors(self.vectors)},
        )

    def describe(self, state: State) -> None:
        state.source = str(self.origin)
        state.notes = list(self.vectors.notes)

    def word_vectors(self) -> WordVectors:
        return self.vectors
