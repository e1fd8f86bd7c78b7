"""The teacher of `model=texts`. It reads words and sentences once, and the store keeps them."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.encoded import EncodedCorpus
from synvec.disk.store import Store, digest
from synvec.errors import SynvecError
from synvec.sources.precision import precision_on
from synvec.sources.teacher import Teacher, find_teacher, teacher_device, with_spaces
from synvec.vectors.postprocessing import top_components
from synvec.vocabulary import Vocabulary

FORMAT_VERSION = 1  # of the teacher's output in the store
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextTeacher:
    encoder: Teacher
    dim: int
    device: str

    def read(
        self, corpus: EncodedCorpus, sentences: list[np.ndarray], store: Store, threads: int
    ) -> tuple[Vocabulary, np.ndarray, np.ndarray]:
        """Return the corpus's words and then the teacher's, their vectors, and the sentences'.

        Both sets of vectors are centred, and reduced by PCA to `dim` columns. A word that the
        teacher cannot spell has zeros.
        """
        own = corpus.vocabulary
        spellings = with_spaces(own.words)
        texts = [" ".join(spellings[word] for word in sentence) for sentence in sentences]

        def encode(texts: list[str], file: Path) -> None:
            np.save(file, self.encoder.encode_texts(texts, self.device, threads))

        def read_corpus(folder: Path) -> dict[str, Any]:
            np.save(folder / "is_spelt.npy", self.encoder.can_spell(spellings))
            log.info(f"The teacher reads {len(own):,} words and {len(texts):,} sentences.")
            encode(spellings, folder / "words.npy")
            encode(texts, folder / "sentences.npy")
            return {}

        def read_own_words(folder: Path) -> dict[str, Any]:
            words: dict[str, str] = {}
            for spelling in self.encoder.whole_words():  # of `The` and `the`, the commoner is first
                words.setdefault(corpus.normalization(spelling), spelling)
            log.info(f"The teacher reads {len(words):,} words of its own.")
            encode(list(words.values()), folder / "words.npy")
            return {"words": list(words)}

        version = {"version": FORMAT_VERSION, "revision": self.encoder.revision}
        version["precision"] = precision_on(self.device)
        of_corpus = store.get("teacher", version | {"of": digest([spellings, texts])}, read_corpus)
        whole = store.get("teacher", version | corpus.normalization.settings(), read_own_words)
        added = {word: row for row, word in enumerate(whole.facts["words"]) if word not in own}
        vocabulary = Vocabulary([*own.words, *added], np.pad(own.counts, (0, len(added))))
        of_added = np.load(whole.path / "words.npy")[list(added.values())]
        words = np.vstack([np.load(of_corpus.path / "words.npy"), of_added])
        words -= words.mean(axis=0)
        words[np.flatnonzero(~np.load(of_corpus.path / "is_spelt.npy"))] = 0
        targets = np.load(of_corpus.path / "sentences.npy")
        targets -= targets.mean(axis=0)
        # The sentences count as much as the words, so a narrow model keeps the corpus's topics.
        balance = math.sqrt(len(words) / len(targets))
        width = words.shape[1]
        if self.dim > width:
            raise SynvecError(f"With this teacher, model.dim can be at most {width}.")
        both = np.vstack([words, balance * targets])
        basis = top_components(both, np.zeros(width), self.dim).astype(np.float32)
        return vocabulary, words @ basis, targets @ basis


def text_teacher(
    *, name: str | None, revision: str | None, dim: int, accelerator: str, devices: Any
) -> TextTeacher | None:
    """Find the teacher that `model.teacher` names, if it names one."""
    if name is None:
        return None
    device = teacher_device(accelerator, devices)
    return TextTeacher(find_teacher(str(name), revision), dim, device)
