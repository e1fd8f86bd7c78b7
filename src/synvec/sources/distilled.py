"""The corpus's words as a pretrained encoder reads them in their own sentences."""

from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.encoded import EncodedCorpus
from synvec.disk.store import Store
from synvec.sources.base import VectorSource
from synvec.sources.precision import precision_on
from synvec.sources.snippets import choose_snippets
from synvec.sources.teacher import find_teacher, teacher_device, with_spaces
from synvec.vectors.combining import combined
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary

FORMAT_VERSION = 2  # of the teacher's output in the store


class Distilled(VectorSource):
    """A word's vector is the mean of its tokens' last states in snippets of the corpus.

    The teacher's own whole words follow the corpus's, each read alone and with a count of 0.
    """

    def __init__(
        self,
        *,
        teacher: str,
        revision: str | None,
        snippets: int,
        teacher_words: int,
        dim: int,
        accelerator: str,
        devices: Any,
    ) -> None:
        self.teacher = find_teacher(str(teacher), revision)
        self.provenance = self.teacher.provenance
        self.snippets = snippets
        self.teacher_words = teacher_words
        self.dim = dim
        self.device = teacher_device(accelerator, devices)

    def resolve_settings(self, corpus: EncodedCorpus) -> dict[str, Any]:
        return self.teacher.settings | {"dim": min(self.dim, self.teacher.width or self.dim)}

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int) -> None:
        super().prepare(corpus, store, threads)
        self.spelt = np.flatnonzero(self.teacher.can_spell(with_spaces(corpus.vocabulary.words)))

    def word_vectors(self) -> WordVectors:
        settings = [FORMAT_VERSION, self.teacher.revision, precision_on(self.device)]
        settings += [self.corpus.key, self.snippets, self.teacher_words]
        stored = self.store.get("teacher", {"settings": settings}, self._encode)
        outputs = WordVectors.load(stored.path / "outputs")
        return combined({self.teacher.name: outputs}, [1], self.dim)

    def _encode(self, folder: Path) -> dict[str, Any]:
        """Save the teacher's output for the corpus's words, and then for words of its own."""
        vocabulary = self.corpus.vocabulary
        normalization = self.corpus.normalization
        whole = map(normalization, self.teacher.whole_words(self.teacher_words))
        words = list(dict.fromkeys([*vocabulary.words, *whole]))
        own = np.arange(len(vocabulary), len(words))
        snippets = [*choose_snippets(self.corpus, self.snippets), *own[:, None]]
        outputs = self.teacher.encode(with_spaces(words), snippets, self.device, self.threads)
        kept = np.append(self.spelt, own)
        counted = Vocabulary(words, np.pad(vocabulary.counts, (0, len(own))))
        WordVectors(counted.select(kept), outputs[kept], normalization).save(folder / "outputs")
        return {}
