"""A transcript is a corpus with every token numbered by its type, exactly as it was written.

Reading is the slow part of preparation, so it is stored apart from the rules for case and counts.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from synvec.corpus.documents import write_documents
from synvec.corpus.encode.spans import SentenceSpans, Spans
from synvec.corpus.encode.type_table import TypeTable, at_least
from synvec.corpus.encoded import NO_HEAD, Block, BlockWriter, offsets_of
from synvec.corpus.flaws import MAX_DISTINCT_TOKENS
from synvec.disk.store import CacheEntry, Store
from synvec.errors import SynvecError


class Types(NamedTuple):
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


class CorpusStep(NamedTuple):
    """Makes one transcript from another, by selecting sentences or by joining phrases."""

    name: str  # of its cache entry
    settings: Any  # all that shapes its result, as plain data
    build: Callable[
        [CacheEntry, Path], dict[str, Any]
    ]  # into an empty folder; returns the new facts
    seed: int | None = None  # apart from the settings, since runs that differ by it form a group

    def applied(self, transcript: CacheEntry, store: Store) -> CacheEntry:
        """Return the new transcript, which is made now unless the store has it."""
        settings = {"parent": transcript.key, "settings": self.settings, "seed": self.seed}
        return store.get(
            self.name, settings, lambda folder: transcript.facts | self.build(transcript, folder)
        )


def transcribe(batches: Iterable[SentenceSpans], folder: Path) -> dict[str, Any]:
    """Write a reader's sentences into an empty folder, and return the transcript's facts."""
    writer = BlockWriter(folder)
    words, relations, tags = TypeTable(), TypeTable(), TypeTable()
    counts = np.zeros(0, np.int64)
    has_arcs = False
    with tqdm(desc="Reading", unit=" tokens", unit_scale=True, leave=False, disable=None) as bar:
        for batch in batches:
            tokens = words.ids(batch.words)
            if len(words) > MAX_DISTINCT_TOKENS:
                raise SynvecError(
                    f"The corpus has more than the limit of {MAX_DISTINCT_TOKENS:,} distinct "
                    "tokens. Check that it is text and is split into words, or set "
                    "corpus.max_tokens."
                )
            counts = at_least(counts, len(words))
            np.add.at(counts, tokens, 1)
            documents = ((writer.n_sentences + start, fields) for start, fields in batch.documents)
            write_documents(folder, documents)
            annotations = []
            if batch.trees:
                has_arcs |= (batch.trees.heads != NO_HEAD).any()
                annotations = [
                    batch.trees.heads,
                    relations.ids(batch.trees.relations),
                    tags.ids(batch.trees.tags),
                ]
            writer.write(Block(tokens, offsets_of(batch.lengths), *annotations))
            bar.update(len(tokens))
    Types(words.types(), counts[: len(words)]).save(folder)
    tag_names = tags.types().strings()
    return {
        "n_tokens": writer.n_tokens,
        "n_sentences": writer.n_sentences,
        "relation_names": relations.types().strings() if has_arcs else None,
        "tag_names": tag_names if set(tag_names) - {"_"} else None,
    }


def write_transcript(blocks: Iterable[Block], spellings: Spans, folder: Path) -> dict[str, Any]:
    """Write the result of a corpus step into an empty folder, and return its sizes."""
    writer = BlockWriter(folder)
    counts = np.zeros(len(spellings), np.int64)
    for block in blocks:
        writer.write(block)
        np.add.at(counts, block.tokens, 1)
    if not writer.n_tokens:
        raise SynvecError("No sentence is left to train on. Use more text.")
    Types(spellings, counts).save(folder)
    return {"n_tokens": writer.n_tokens, "n_sentences": writer.n_sentences}
