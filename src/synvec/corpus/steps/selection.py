"""Select the sentences to train on: those of some documents, of a resample, or all but a few."""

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
from synvec.corpus.encode.transcript import CorpusStep, load_types, write_transcript
from synvec.corpus.encoded import Block, positions_within, read_blocks
from synvec.disk.store import CacheEntry
from synvec.errors import SynvecError, check_flag
from synvec.normalize import Normalization

_HELD_OUT_VERSION = 2  # of the rule that says which sentences are held out
_HELD_OUT_SHARE = 0.05
_MAX_HELD_OUT_TOKENS = 200_000
_FOLDING = Normalization(lowercase=True, digits="0")


@dataclass(frozen=True)
class Selection:
    where: list[Condition]
    resample: bool
    seed: int
    held_out: bool

    def __post_init__(self) -> None:
        check_flag("corpus.resample", self.resample)
        check_flag("corpus.held_out", self.held_out)

    def steps(self, load_documents: Callable[[], Documents]) -> list[CorpusStep]:
        """Return the corpus step that selects, or none if every sentence is taken once.

        The step is known by the sentences that it takes, however the conditions are written.
        """
        if not (self.where or self.resample or self.held_out):
            return []
        documents = load_documents()
        chosen = documents.meeting(self.where)
        if self.where:
            documents.report(chosen, [condition.key for condition in self.where])
        sentences = hashlib.sha256(np.packbits(chosen.repeat(documents.sizes)).data).hexdigest()
        copies = _resampled(chosen, self.seed) if self.resample else chosen
        build = partial(self._write, copies.astype(np.int16).repeat(documents.sizes))
        settings = [sentences, self.resample, _HELD_OUT_VERSION if self.held_out else False]
        return [CorpusStep("selection", settings, build, self.seed if self.resample else None)]

    def split(self, transcript: CacheEntry, copies: np.ndarray) -> Iterator[tuple[Block, Any, Any]]:
        """Yield each block, how often each of its sentences is trained on, and which are held out.

        A sentence is held out by a hash of its words, so its copies are too, and so is its parse.
        """
        spellings = load_types(transcript.path).words if self.held_out else []
        word_hashes = np.array([_folded_hash(word) for word in spellings], np.uint32)
        share = held_out_share(transcript, copies)
        for block in read_blocks(transcript):
            in_block, copies = np.split(copies, [len(block.offsets) - 1])
            is_held = np.zeros(len(in_block), bool)
            if self.held_out:
                factors = 2 * positions_within(np.diff(block.offsets)).astype(np.uint32) + 1
                terms = word_hashes[block.tokens] * factors
                hashes = np.add.reduceat(terms, block.offsets[:-1], dtype="u4")
                is_held = (in_block > 0) & (hashes < share * 2**32)
            yield block, in_block * ~is_held, is_held

    def _write(self, copies: np.ndarray, transcript: CacheEntry, folder: Path) -> dict[str, Any]:
        blocks = (
            block.sentences(in_block > copy)
            for block, in_block, _ in self.split(transcript, copies)
            for copy in range(in_block.max())
        )
        return write_transcript(blocks, load_types(transcript.path).words, folder)


def held_out_share(transcript: CacheEntry, copies: np.ndarray) -> float:
    """Return the share to hold out of the sentences that have any `copies`."""
    n_tokens = transcript.facts["n_tokens"] * (copies > 0).mean()
    return min(_HELD_OUT_SHARE, float(_MAX_HELD_OUT_TOKENS / n_tokens))


def _folded_hash(word: str) -> int:
    """Hash alike the spellings that any corpus's rules for case and digits could make one word."""
    folded = _FOLDING(word.upper()).replace("\N{COMBINING DOT ABOVE}", "")  # of a Turkish İ
    return zlib.crc32(folded.encode())


def _resampled(chosen: np.ndarray, seed: int) -> np.ndarray:
    """Draw from the chosen documents with replacement, and return how often each was drawn."""
    candidates = np.flatnonzero(chosen)
    if len(candidates) < 2:
        raise SynvecError(
            "corpus.resample draws documents, and there is only one. Give a table with a document "
            "in each row, or a folder with one in each file."
        )
    drawn = np.random.default_rng(seed).choice(candidates, len(candidates))
    return np.bincount(drawn, minlength=len(chosen))
