"""What every corpus offers: its sentences, and their ids as a cache entry of the store."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from synvec.conditions import Condition
from synvec.corpus.documents import Documents
from synvec.corpus.encode.numbering import WordRules, encode
from synvec.corpus.encode.spans import SentenceSpans, first_sentences
from synvec.corpus.encode.transcript import CorpusStep, transcribe
from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.flaws import Flaws, warn
from synvec.corpus.steps.phrases import found_phrases, given_phrases, listed_phrases, with_inherited
from synvec.corpus.steps.selection import Selection
from synvec.disk.code_digest import code_digest
from synvec.disk.files import as_path
from synvec.disk.store import CacheEntry, Store, digest, stamp_files
from synvec.errors import SynvecError, check_choice, check_flag, check_integer, check_number
from synvec.normalize import (
    ENGLISH,
    Normalization,
    checked_language,
    has_own_case_rule,
)
from synvec.threads import map_ahead

if TYPE_CHECKING:
    from synvec.corpus.parsers.base import TreeParser

FORMAT_VERSION = 1  # a reader that changes its tokens says so in its own settings instead
LAYOUT_VERSION = 2  # of the cache entries' files. It is no part of a run's identity.
Needs = Literal["words", "tags", "trees", "pairs"]  # what a context type reads from a corpus

log = logging.getLogger(__name__)


class Corpus(ABC):
    """Text in some format. A subclass gives its names, `files`, `reader_settings` and `batches`.

    For raw text, subclass `RunningText` instead, and write `texts`.
    """

    name: str  # in the names of runs
    origin: str  # in messages
    encoding: str | None = None
    is_prose = False  # whether corpus.tokenizer asks for sentences and words to be found
    comes_tokenized = False  # whether it is running text whose tokens are taken as they are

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
        language: str = ENGLISH,
        max_tokens: float | None = None,
        where: Sequence[str] | str = (),
        date_format: str | None = None,
        resample: bool = False,
        resample_seed: int = 0,
        held_out: bool = False,
        phrases: str | None = None,
        phrase_threshold: float = 10,
        form: str = "word",
    ) -> None:
        if max_sentences is not None:
            check_integer("corpus.max_sentences", max_sentences)
        if max_tokens is not None:
            check_number("corpus.max_tokens", max_tokens, positive=True)
            max_tokens = int(max_tokens)  # it may be typed as 1e6
        check_flag("corpus.skip_malformed", skip_malformed)
        check_choice("corpus.form", form, ("word", "lemma"))
        check_number("corpus.phrase_threshold", phrase_threshold)
        self.max_sentences = max_sentences
        self.max_tokens = max_tokens
        self.skip_malformed = skip_malformed
        self.form = form
        self.date_format = date_format
        self.language = checked_language("corpus.language", language)

        # Only a language that changes the words may change the digests of a corpus and its runs.
        matters = self.is_prose or (lowercase and has_own_case_rule(self.language))
        tokenizer = "whitespace" if self.comes_tokenized else "prose"
        normalization = Normalization(
            lowercase, digits, self.language if matters else ENGLISH, tokenizer
        )
        self.rules = WordRules(normalization, min_count, max_words, unk, eos)

        texts = [where] if isinstance(where, str) else where or []
        conditions = [Condition.of(str(text), "year>=1946") for text in texts]
        self.selection = Selection(conditions, resample, resample_seed, held_out)
        self.phrases = self._phrase_step(phrases, float(phrase_threshold))
        self._stamp: str | None = None  # of the files, when they were last digested

    @abstractmethod
    def files(self) -> list[Path]:
        """Return the files to read, in order."""

    @abstractmethod
    def reader_settings(self) -> dict[str, Any]:
        """Return the format's name and the settings that shape its sentences."""

    @abstractmethod
    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        """Yield all the sentences, a bounded number at a time."""

    def source_key(self, store: Store, *, of_paragraphs: bool = False) -> str:
        """Return a digest that changes whenever `sentences` would, or else `paragraphs`."""
        files = self.files()
        self._stamp = stamp_files(files)
        content = store.digest_files(files)
        if code := code_digest(type(self)):
            content = digest([content, code])
        settings = self.reader_settings()
        if self.is_prose and self.language != ENGLISH and not of_paragraphs:
            settings["words"] = "icu"
        shared: list[Any] = [FORMAT_VERSION, self.max_sentences, self.skip_malformed]
        if self.max_tokens is not None:
            shared.append(self.max_tokens)
        return digest([content, settings, shared])

    def sentences(self, threads: int = 1) -> Iterator[list[str]]:
        """Yield each sentence's tokens, as they were written."""
        flaws = Flaws(self.skip_malformed)
        for batch in self._read(flaws, threads):
            yield from batch.sentences()
        warn(flaws.warnings())

    def paragraphs(self) -> Iterator[str]:
        """Yield the text for a parser that tokenises by itself."""
        return map(" ".join, self.sentences())

    def prepare(
        self,
        store: Store,
        *,
        needs: Needs,
        parser: "TreeParser | None",
        threads: int,
        inherited_phrases: Sequence[str] = (),
    ) -> EncodedCorpus:
        """Return the corpus as arrays of ids, which are made now unless the store has them.

        The phrases of initial vectors are joined too, unless the context needs each word apart.
        """
        if self.phrases and needs != "words":
            raise SynvecError("corpus.phrases joins words of running text. Use context=linear.")
        if needs == "pairs":
            return self._as_pairs()._encode(store, threads)
        corpus = self.parsed(store, parser, threads) if self.needs_parser(needs) else self
        encoded = corpus._encode(store, threads, inherited_phrases if needs == "words" else ())
        if needs == "trees" and not encoded.has_trees:
            raise SynvecError(
                f"context=deps needs dependency trees, and no word in {self.origin} has a HEAD. "
                "Use context=linear, or parse the corpus first with `synvec parse`."
            )
        if needs == "tags" and encoded.tag_names is None:
            raise SynvecError(f"This context needs tags, and no word in {self.origin} has a UPOS.")
        return encoded

    def needs_parser(self, needs: Needs) -> bool:
        return False

    def parsed(self, store: Store, parser: "TreeParser | None", threads: int) -> "Corpus":
        """Return the corpus as a treebank."""
        return self

    def transcript(self, store: Store, threads: int) -> CacheEntry:
        """Return the cache entry that holds every token as it was written."""

        def build(folder: Path) -> dict[str, Any]:
            log.info("Reading %s", self.origin)
            flaws = Flaws(self.skip_malformed)
            batches = self._read(flaws, threads)
            facts = transcribe(_read_ahead(batches) if threads > 1 else batches, folder)
            if not facts["n_tokens"]:
                empty = f"The corpus is empty: there are no words in {self.origin}."
                remedy = "Set corpus.path to a file that has some."
                raise SynvecError(" ".join([empty, *flaws.warnings(), remedy]))
            return {**facts, "warnings": flaws.warnings()}

        return store.get("transcript", self._transcript_settings(store), build)

    def documents(self, store: Store, threads: int) -> Documents:
        return Documents.of(self.transcript(store, threads), self.files(), self.date_format)

    def _encode(self, store: Store, threads: int, inherited: Sequence[str] = ()) -> EncodedCorpus:
        steps = self.selection.steps(lambda: self.documents(store, threads))
        if inherited:
            own = self.phrases or given_phrases(self.rules.normalization, [])
            steps.append(with_inherited(own, inherited))
        elif self.phrases:
            steps.append(self.phrases)
        reading = self._transcript_settings(store)
        rules = self.rules.settings()
        if steps:
            rules["stages"] = [[step.name, step.settings] for step in steps]  # a stored name
        digests = {"corpus": store.key("corpus", {"source": reading["source"], **rules})}
        if "tokenizer" in reading:
            digests["tokenizer"] = reading["tokenizer"]

        def build(folder: Path) -> dict[str, Any]:
            transcript = self.transcript(store, threads)
            for step in steps:
                transcript = step.applied(transcript, store)
            return encode(transcript, self.rules, self._speller(), folder)

        # These shape the cache entry, but runs that differ by them have the same corpus digest.
        rest = [self.rules.normalization.tokenizer, *(step.seed for step in steps)]
        entry = store.get("corpus", {**reading, **rules, "rest": rest}, build)
        warn(entry.facts["warnings"])
        return EncodedCorpus(entry.path, digests)

    def _transcript_settings(self, store: Store) -> dict[str, Any]:
        return {"source": self.source_key(store), "layout": LAYOUT_VERSION}

    def _speller(self) -> Callable[[str], str]:
        """Return the function from a token to its entry in the vocabulary."""
        return self.rules.normalization

    def _as_pairs(self) -> "Corpus":
        raise SynvecError(
            "context=pairs reads files of word-context pairs: set corpus=text corpus.path=FILE."
        )

    def _phrase_step(self, phrases: str | None, threshold: float) -> CorpusStep | None:
        if phrases is None:
            return None
        if phrases == "auto":
            return found_phrases(self.rules.normalization, self.rules.min_count, threshold)
        file = as_path(phrases)
        if not file.is_file():
            raise SynvecError(f"corpus.phrases must be auto or a file; there is no file {phrases}.")
        language = None if self.comes_tokenized else self.language
        return given_phrases(
            self.rules.normalization, listed_phrases(file, self.encoding, language)
        )

    def _read(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        """Yield the batches, as far as corpus.max_sentences and corpus.max_tokens allow."""
        batches = self.batches(flaws, threads)
        yield from first_sentences(batches, self.max_sentences, self.max_tokens)
        self._check_unchanged()

    def _check_unchanged(self) -> None:
        """Refuse files that changed since their digest, under which their text would be stored."""
        if self._stamp and self._stamp != stamp_files(self.files()):
            raise SynvecError(
                f"{self.origin} changed while it was read, so nothing was kept. Repeat the "
                "command once no program writes to it."
            )


def _read_ahead(batches: Iterator[SentenceSpans]) -> Iterator[Any]:
    """Read the next batch on another thread while the caller works on this one."""
    return takewhile(bool, map_ahead(lambda _: next(batches, None), repeat(None), threads=1))
