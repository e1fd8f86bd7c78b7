"""The first stage of preparation: every token numbered by its type, exactly as it was written.

Reading is the slow part, so it is stored apart from the rules for case and rare words.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from synvec.corpus.documents import write_documents
from synvec.corpus.encode.arrays import BlockWriter
from synvec.corpus.encode.spans import SentenceSpans, Spans
from synvec.corpus.encode.type_table import TypeTable, at_least
from synvec.corpus.encoded import NO_HEAD, Block
from synvec.corpus.flaws import MAX_DISTINCT_TOKENS
from synvec.errors import SynvecError


@dataclass(frozen=True)
class Types:
    """The distinct strings of a transcript, in the order of their ids."""

    spellings: Spans
    counts: np.ndarray

    def save(self, folder: Path) -> None:
        (folder / "types.bin").write_bytes(self.spellings.text)
        (folder / "type_ends.bin").write_bytes(self.spellings.ends.astype("<i8").data)
        (folder / "type_counts.bin").write_bytes(self.counts.astype("<i8").data)

    @classmethod
    def load(cls, folder: Path) -> "Types":
        bounds = np.append(0, np.fromfile(folder / "type_ends.bin", "<i8"))
        spellings = Spans((folder / "types.bin").read_bytes(), bounds[:-1], bounds[1:])
        return cls(spellings, np.fromfile(folder / "type_counts.bin", "<i8"))


class Transcriber:
    def __init__(self, folder: Path) -> None:
        self.writer = BlockWriter(folder)
        self.words, self.relations, self.tags = TypeTable(), TypeTable(), TypeTable()
        self.counts = np.zeros(0, np.int64)
        self.has_arcs = False

    def add(self, batch: SentenceSpans) -> None:
        tokens = self.words.ids(batch.words)
        if len(self.words) > MAX_DISTINCT_TOKENS:
            raise SynvecError(
                f"The corpus has more than the limit of {MAX_DISTINCT_TOKENS:,} distinct tokens. "
                "Check that it is text and is split into words, or set corpus.max_tokens."
            )
        self.counts = at_least(self.counts, len(self.words))
        np.add.at(self.counts, tokens, 1)
        relations = None if batch.relations is None else self.relations.ids(batch.relations)
        self.has_arcs |= batch.heads is not None and bool((batch.heads != NO_HEAD).any())
        offsets = np.append(0, np.cumsum(batch.lengths))
        tags = None if batch.tags is None else self.tags.ids(batch.tags)
        first = self.writer.n_sentences
        write_documents(self.writer.folder, ((first + n, own) for n, own in batch.documents))
        self.writer.write(Block(tokens, offsets, batch.heads, relations, tags))

    def finish(self) -> dict[str, Any]:
        Types(self.words.types(), self.counts[: len(self.words)]).save(self.writer.folder)
        tags = self.tags.types().strings()
        return {
            "n_tokens": self.writer.n_tokens,
            "n_sentences": self.writer.n_sentences,
            "relation_names": self.relations.types().strings() if self.has_arcs else None,
            "tag_names": tags if set(tags) - {"_"} else None,
        }


def transcribe(batches: Iterable[SentenceSpans], folder: Path) -> dict[str, Any]:
    """Write the transcript into an empty folder, and return its facts."""
    transcriber = Transcriber(folder)
    with tqdm(desc="Reading", unit=" tokens", unit_scale=True, leave=False, disable=None) as bar:
        for batch in batches:
            transcriber.add(batch)
            bar.update(len(batch.words))
    return transcriber.finish()
