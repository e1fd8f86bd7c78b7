"""The corpus's words as a pretrained encoder reads them in their own sentences."""

from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.encoded import EncodedCorpus
from synvec.sources.base import VectorSource
from synvec.sources.snippets import choose_snippets
from synvec.sources.teacher import find_teacher
from synvec.vectors.combining import combined
from synvec.vectors.provenance import Provenance
from synvec.vectors.word_vectors import WordVectors

FORMAT_VERSION = 1  # of the teacher's output in the store


class Distilled(VectorSource):
    def __init__(
        self, *, teacher: str, revision: str | None, snippets: int, dim: int, accelerator: str
    ) -> None:
        found = find_teacher(str(teacher), revision)
        self.teacher = found
        self.provenance = Provenance(
            {found.name: {"revision": found.revision, "licence": found.licence}}
        )
        self.snippets = snippets
        self.dim = dim
        self.device = "cuda" if accelerator == "gpu" else "cpu"

    def resolve_settings(self, corpus: EncodedCorpus) -> dict[str, Any]:
        dim = min(self.dim, self.teacher.width or self.dim)
        return {"teacher": self.teacher.name, "revision": self.teacher.revision, "dim": dim}

    def word_vectors(self) -> WordVectors:
        vocabulary = self.corpus.vocabulary

        def encode(folder: Path) -> dict[str, Any]:
            texts = [word.replace("_", " ").strip() or word for word in vocabulary.words]
            chosen = choose_snippets(self.corpus, self.snippets)
            outputs = self.teacher.encode(texts, chosen, self.device, self.threads)
            np.save(folder / "outputs.npy", outputs)
            return {}

        settings = [FORMAT_VERSION, self.teacher.revision, self.corpus.key, self.snippets]
        stored = self.store.get("teacher", {"settings": settings}, encode).path / "outputs.npy"
        outputs = WordVectors(vocabulary, np.load(stored), self.corpus.normalization)
        return combined({self.teacher.name: outputs}, [1], self.dim)
