"""A transcript is a corpus with every token numbered by its type, exactly as it was written.

Reading is the slow part of preparation, so it is stored apart from the rules for case and counts.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from synvec.corpus.documents import write_documents
from synvec.corpus.encode.spans import SentenceSpans
from synvec.corpus.encode.type_table import TypeTable
from synvec.corpus.encoded import BLOCK_TOKENS, NO_HEAD, Block, BlockWriter, offsets_of, read_range
from synvec.corpus.flaws import MAX_DISTINCT_TOKENS
from synvec.disk.store import CacheEntry, Store
from synvec.errors import SynvecError
from synvec.vocabulary import Vocabulary


def load_types(folder: Path) -> Vocabulary:
    """Return the distinct strings of a transcript with their counts, in the order of their ids."""
    text = (folder / "types.bin").read_bytes()
    bounds = pairwise([0, *np.fromfile(folder / "type_ends.bin", "<i8").tolist()])
    spellings = [text[start:end].decode() for start, end in bounds]
    return Vocabulary(spellings, np.fromfile(folder / "type_counts.bin", "<i8"))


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
    return _finish(writer, words) | {
        "relation_names": list(relations) if has_arcs else None,
        "tag_names": list(tags) if tags.keys() - {"_"} else None,
    }


def write_transcript(blocks: Iterable[Block], spellings: list[str], folder: Path) -> dict[str, Any]:
    """Write the result of a corpus step into an empty folder, and return its sizes."""
    writer = BlockWriter(folder)
    for block in blocks:
        writer.write(block)
    if not writer.n_tokens:
        raise SynvecError("No sentence is left to train on. Use more text.")
    return _finish(writer, spellings)


def _finish(writer: BlockWriter, spellings: Iterable[str]) -> dict[str, Any]:
    """Save the types with their counts beside the written tokens, and return the sizes."""
    folder = writer.folder
    with (folder / "types.bin").open("wb") as stream:
        ends = np.cumsum([stream.write(spelling.encode()) for spelling in spellings], dtype="<i8")
    counts = np.zeros_like(ends)
    for start in range(0, writer.n_tokens, BLOCK_TOKENS):
        np.add.at(counts, read_range(folder / "tokens.bin", "<i4", start, start + BLOCK_TOKENS), 1)
    (folder / "type_ends.bin").write_bytes(ends.data)
    (folder / "type_counts.bin").write_bytes(counts.data)
    return {"n_tokens": writer.n_tokens, "n_sentences": writer.n_sentences}
