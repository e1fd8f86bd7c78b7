"""A combination of runs or files, for `synvec combine` and `model=combined` alike."""

from functools import cached_property
from typing import Any

from synvec.corpus.encoded import EncodedCorpus
from synvec.disk.store import digest
from synvec.errors import SynvecError, check_flag
from synvec.runs.directory import run_at
from synvec.runs.record import Flat, Record
from synvec.runs.state import State
from synvec.sources.base import VectorSource
from synvec.vectors.combining import check_weights, combined
from synvec.vectors.reference import Reference
from synvec.vectors.word_vectors import WordVectors


class Combined(VectorSource):
    """The parts and their weights go by name, so that a sweep can vary one weight.

    The corpus and the seed matter only if a part is a prerequisite run, which is trained on them.
    """

    def __init__(
        self,
        *,
        parts: dict[Any, Reference],
        weights: dict[Any, float],
        dim: int,
        by_frequency: bool,
    ) -> None:
        check_flag("by_frequency", by_frequency)
        self.by_frequency = by_frequency
        self.parts = parts
        self.weights = [float(weights[name]) for name in parts]
        self.dim = min(dim, sum(part.vectors.dim for part in parts.values()))
        self.needs = "words" if any(part.is_prerequisite for part in parts.values()) else None
        for part in parts.values():
            self.provenance |= part.vectors.provenance

    @classmethod
    def check_settings(cls, settings: dict[str, Any]) -> None:
        parts, weights = settings["parts"], settings["weights"]
        if not isinstance(weights, dict) or weights.keys() != parts.keys():
            keys = ", ".join(f"model.weights.{name}" for name in parts)
            raise SynvecError(f"model.weights needs one weight for each part: {keys}.")
        check_weights("model.weights", list(weights.values()), len(parts))

    def content_record(self, postprocessing: Flat) -> Record:
        """Use the keys of `synvec combine`, so that the names of the parts make no other run."""
        parts = self.parts.values()
        settings = {"vectors": list(map(str, parts)), "weights": self.weights, "dim": self.dim}
        settings["by_frequency"] = self.by_frequency
        return Record(
            command="combine",
            labels={"model": "combined"},
            settings=settings | postprocessing,
            inputs={"vectors": digest([part.digest for part in parts])},
        )

    def resolve_settings(self, corpus: EncodedCorpus) -> dict[str, Any]:
        return {"dim": self.dim}

    def describe(self, state: State) -> None:
        super().describe(state)
        runs = filter(None, (run_at(part.path) for part in self.parts.values()))
        state.timings["parts"] = sum(run.state.training_seconds or 0 for run in runs)

    def word_vectors(self) -> WordVectors:
        return self._joined

    @cached_property
    def _joined(self) -> WordVectors:
        parts = {f"Part {name}, {part},": part.vectors for name, part in self.parts.items()}
        return combined(parts, self.weights, self.dim, self.by_frequency)
