"""Which sentences are trained on: those of some documents, of a resample, or all but a few."""

import hashlib
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from synvec.conditions import Condition
from synvec.corpus.documents import Documents
from synvec.corpus.encode.arrays import BlockWriter, read_blocks
from synvec.corpus.encode.spans import positions_within
from synvec.corpus.encode.transcript import Types
from synvec.corpus.encoded import Block
from synvec.corpus.stages.base import Stage
from synvec.disk.store import Entry
from synvec.errors import SynvecError, check_flag

_HELD_OUT_SHARE, _MOST_HELD_OUT_TOKENS = 0.05, 200_000


@dataclass(frozen=True)
class Selection:
    where: list[Condition]
    resample: bool
    seed: int
    held_out: bool

    def __post_init__(self) -> None:
        check_flag("corpus.resample", self.resample)
        check_flag("corpus.held_out", self.held_out)

    def stages(self, documents: Callable[[], Documents]) -> list[Stage]:
        """A stage is known by the sentences that it takes, however the conditions are written."""
        if not (self.where or self.resample or self.held_out):
            return []
        chosen = (found := documents()).meeting(self.where)
        sentences = hashlib.sha256(np.packbits(chosen.repeat(found.sizes)).data).hexdigest()
        copies = _resampled(chosen, self.seed) if self.resample else chosen
        build = partial(self._write, copies.astype(np.int16).repeat(found.sizes))
        settings = [sentences, self.resample, self.held_out]
        return [Stage("selection", settings, build, self.seed if self.resample else None)]

    def split(self, transcript: Entry, copies: np.ndarray) -> Iterator[tuple[Block, Any, Any]]:
        """Each block, with how often each of its sentences is trained on, and which are held out.

        A sentence is held out by its words, so its copies are too, and so is its parse.
        """
        spellings = Types.load(transcript.path).spellings.strings() if self.held_out else []
        hashes = np.array([zlib.crc32(word.encode()) for word in spellings], np.uint32)
        size = transcript.facts["n_tokens"] * (copies > 0).mean()
        share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT_TOKENS / size)
        for block in read_blocks(transcript):
            own, copies = np.split(copies, [len(block.offsets) - 1])
            is_held = own > 0 if self.held_out else np.zeros(len(own), bool)
            if self.held_out:
                places = 2 * positions_within(np.diff(block.offsets)).astype(np.uint32) + 1
                sums = np.add.reduceat(
                    hashes[block.tokens] * places, block.offsets[:-1], dtype="u4"
                )
                is_held &= sums < share * 2**32
            yield block, own * ~is_held, is_held

    def _write(self, copies: np.ndarray, transcript: Entry, folder: Path) -> dict[str, Any]:
        types, writer = Types.load(transcript.path), BlockWriter(folder)
        counts = np.zeros_like(types.counts)
        for block, own, _ in self.split(transcript, copies):
            for copy in range(own.max()):
                writer.write(taken := block.sentences(own > copy))
                np.add.at(counts, taken.tokens, 1)
        if not writer.n_tokens:
            raise SynvecError("No sentence is left to train on. Use more text.")
        Types(types.spellings, counts).save(folder)
        return {"n_tokens": writer.n_tokens, "n_sentences": writer.n_sentences}


def _resampled(chosen: np.ndarray, seed: int) -> np.ndarray:
    """How often each document is drawn."""
    if (size := chosen.sum()) < 2:
        raise SynvecError(
            "corpus.resample draws documents, and there is only one. Give a table with a document "
            "in each row, or a folder with one in each file."
        )
    drawn = np.random.default_rng(seed).choice(np.flatnonzero(chosen), size)
    return np.bincount(drawn, minlength=len(chosen))
