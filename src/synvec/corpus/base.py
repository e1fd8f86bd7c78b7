"""What every corpus offers: its sentences, and their encoding in the store."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import repeat, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from synvec.corpus.encode.numbering import WordRules, encode
from synvec.corpus.encode.spans import SentenceSpans, first_sentences
from synvec.corpus.encode.transcript import transcribe
from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.flaws import Flaws, warn
from synvec.errors import SynvecError, check_flag, check_integer
from synvec.normalize import Normalization
from synvec.store import Store, digest, digest_files
from synvec.threads import map_ahead

if TYPE_CHECKING:
    from synvec.corpus.parsers.base import TreeParser

FORMAT_VERSION = 1  # of both stages; raise it too when a reader starts to give other tokens
Needs = Literal["words", "trees", "pairs"]

log = logging.getLogger(__name__)


class Corpus(ABC):
    """A subclass gives `name`, `files`, `reader_settings` and `batches`."""

    name: str

    def __init__(
        self,
        *,
        min_count: int,
        max_words: int | None,
        lowercase: bool,
        digits: str | None,
        unk: bool,
        eos: bool,
        max_sentences: int | None,
        skip_malformed: bool,
    ) -> None:
        if max_sentences is not None:
            check_integer("corpus.max_sentences", max_sentences)
        check_flag("corpus.skip_malformed", skip_malformed)
        self.rules = WordRules(Normalization(lowercase, digits), min_count, max_words, unk, eos)
        self.max_sentences, self.skip_malformed = max_sentences, skip_malformed

    @abstractmethod
    def files(self) -> list[Path]:
        """The files to read, in order."""

    @abstractmethod
    def reader_settings(self) -> dict[str, Any]:
        """The format's name, and all else that shapes the sentences but the files' contents."""

    @abstractmethod
    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        """All the sentences, a bounded number at a time."""

    def source_key(self) -> str:
        """A digest that changes whenever `sentences` would."""
        shared = [FORMAT_VERSION, self.max_sentences, self.skip_malformed]
        return digest([digest_files(self.files()), self.reader_settings(), shared])

    def sentences(self) -> Iterator[list[str]]:
        """Tokenised, and not normalised."""
        flaws = Flaws(self.skip_malformed)
        for batch in first_sentences(self.batches(flaws, threads=1), self.max_sentences):
            yield from batch.sentences()
        warn(flaws.warnings())

    def paragraphs(self) -> Iterator[str]:
        """Text for a parser that tokenises by itself."""
        return map(" ".join, self.sentences())

    def prepare(
        self, store: Store, *, needs: Needs, parser: "TreeParser | None", threads: int
    ) -> EncodedCorpus:
        """The corpus as arrays of ids, made now unless the store has them."""
        if needs == "pairs":
            return self._prepare_pairs(store, threads)
        if needs == "trees":
            return self._prepare_trees(store, parser, threads)
        return self._encode(store, threads)

    def _prepare_trees(
        self, store: Store, parser: "TreeParser | None", threads: int
    ) -> EncodedCorpus:
        encoded = self._encode(store, threads)
        if not encoded.has_trees:
            raise SynvecError(
                f"context=deps needs dependency trees, and no word in {self._origin()} has a HEAD. "
                "Use context=linear, or parse the corpus first with `synvec parse`."
            )
        return encoded

    def _prepare_pairs(self, store: Store, threads: int) -> EncodedCorpus:
        raise SynvecError(
            "context=pairs reads files of word-context pairs: set corpus=text corpus.path=FILE."
        )

    def _encode(
        self, store: Store, threads: int, spell: Callable[[str], str] | None = None
    ) -> EncodedCorpus:
        source = {"source": self.source_key()}

        def build(folder: Path) -> dict[str, Any]:
            transcript = store.get("transcript", source, lambda to: self._transcribe(to, threads))
            return encode(transcript, self.rules, spell or self.rules.normalization, folder)

        entry = store.get("corpus", {**source, **self.rules.settings()}, build)
        warn(entry.facts["warnings"])
        return EncodedCorpus(entry.path)

    def _transcribe(self, folder: Path, threads: int) -> dict[str, Any]:
        log.info("Reading %s", self._origin())
        flaws = Flaws(self.skip_malformed)
        batches = first_sentences(self.batches(flaws, threads), self.max_sentences)
        facts = transcribe(_read_ahead(batches) if threads > 1 else batches, folder)
        if not facts["n_tokens"]:
            empty = f"The corpus is empty: there are no words in {self._origin()}."
            remedy = "Set corpus.path to a file that has some."
            raise SynvecError(" ".join([empty, *flaws.warnings(), remedy]))
        return {**facts, "warnings": flaws.warnings()}

    def _origin(self) -> str:
        """The corpus, as messages call it."""
        return self.name


def _read_ahead(batches: Iterator[SentenceSpans]) -> Iterator[Any]:
    """Read the next batch on another thread while the caller works on this one."""
    return takewhile(bool, map_ahead(lambda _: next(batches, None), repeat(None), threads=1))
