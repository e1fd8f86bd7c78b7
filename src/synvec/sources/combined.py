"""A combination of runs or files, as the vectors of a corpus."""

from typing import Any

from synvec.corpus.encoded import EncodedCorpus
from synvec.errors import SynvecError
from synvec.sources.base import VectorSource
from synvec.vectors.combining import check_weights, combined
from synvec.vectors.reference import Reference
from synvec.vectors.word_vectors import WordVectors


class Combined(VectorSource):
    """The parts and their weights go by name, so that a sweep can vary one weight."""

    def __init__(self, *, parts: dict[str, Reference], weights: dict[str, float], dim: int) -> None:
        self.parts, self.weights, self.dim = parts, weights, dim

    @classmethod
    def check_settings(cls, settings: dict[str, Any]) -> None:
        parts, weights = settings["parts"], settings["weights"]
        if not isinstance(weights, dict) or weights.keys() != parts.keys():
            keys = ", ".join(f"model.weights.{name}" for name in parts)
            raise SynvecError(f"model.weights needs one weight for each part: {keys}.")
        check_weights("model.weights", list(weights.values()), len(parts))

    def settle(self, corpus: EncodedCorpus) -> dict[str, Any]:
        return {"dim": min(self.dim, sum(part.vectors.dim for part in self.parts.values()))}

    def word_vectors(self) -> WordVectors:
        parts = {f"model.parts.{name}": part.vectors for name, part in self.parts.items()}
        return combined(parts, [self.weights[name] for name in self.parts], self.dim)
