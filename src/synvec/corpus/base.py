"""What every corpus offers: its sentences, and their encoding in the store."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import repeat, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from synvec.conditions import Condition
from synvec.corpus.documents import Documents
from synvec.corpus.encode.numbering import WordRules, encode
from synvec.corpus.encode.spans import SentenceSpans, first_sentences
from synvec.corpus.encode.transcript import transcribe
from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.flaws import Flaws, warn
from synvec.corpus.stages.base import Stage
from synvec.corpus.stages.phrases import found_phrases, given_phrases
from synvec.corpus.stages.selection import Selection
from synvec.corpus.tokenize.prose import tokenize_prose
from synvec.disk.code_digest import code_digest
from synvec.disk.store import Entry, Store, digest, digest_files, stamp_files
from synvec.disk.text import read_lines
from synvec.errors import SynvecError, check_choice, check_flag, check_integer, check_number
from synvec.normalize import ENGLISH, Normalization, has_own_case_rule, language_of
from synvec.threads import map_ahead

if TYPE_CHECKING:
    from synvec.corpus.parsers.base import TreeParser

FORMAT_VERSION = 1  # a reader that changes its tokens says so in its settings
LAYOUT_VERSION = 2  # of the stages' files, which is no part of a run's identity
Needs = Literal["words", "tags", "trees", "pairs"]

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
        language: str = ENGLISH,
        max_tokens: float | None = None,
        where: Sequence[str] | str = (),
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
        self.max_tokens = None if max_tokens is None else int(max_tokens)  # it may be typed as 1e6
        check_flag("corpus.skip_malformed", skip_malformed)
        self.language = _checked_language(language)
        # Only a language that changes the words may change the names of their corpus and runs.
        matters = self._is_split_by_icu() or (lowercase and has_own_case_rule(self.language))
        tokenizer = "whitespace" if self._comes_tokenized() else "prose"
        normalization = Normalization(
            lowercase, digits, self.language if matters else ENGLISH, tokenizer
        )
        self.rules = WordRules(normalization, min_count, max_words, unk, eos)
        self.max_sentences, self.skip_malformed = max_sentences, skip_malformed
        check_choice("corpus.form", form, ("word", "lemma"))
        check_number("corpus.phrase_threshold", phrase_threshold)
        texts = [where] if isinstance(where, str) else where or []
        conditions = [Condition.of(str(text), "year>=1946") for text in texts]
        self.selection, self.form = Selection(conditions, resample, resample_seed, held_out), form
        self.phrases = self._phrase_stage(phrases, float(phrase_threshold))
        self._stamp: str | None = None  # from the last `source_key`

    @abstractmethod
    def files(self) -> list[Path]:
        """The files to read, in order."""

    @abstractmethod
    def reader_settings(self) -> dict[str, Any]:
        """The format's name, and all else that shapes the sentences but the files' contents."""

    @abstractmethod
    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        """All the sentences, a bounded number at a time."""

    def source_key(self, store: Store | None = None, *, of_paragraphs: bool = False) -> str:
        """A digest that changes whenever `sentences` would, or else `paragraphs`."""
        files = self.files()
        self._stamp = stamp_files(files)
        content = digest_files(files) if store is None else store.digest_files(files)
        splitting = {"words": "icu"} if self._is_split_by_icu() and not of_paragraphs else {}
        shared = [FORMAT_VERSION, self.max_sentences, self.skip_malformed]
        if self.max_tokens is not None:
            shared.append(self.max_tokens)
        if code := code_digest(type(self)):
            content = digest([content, code])
        return digest([content, self.reader_settings() | splitting, shared])

    def sentences(self, threads: int = 1) -> Iterator[list[str]]:
        """Yield each sentence's tokens, as they were written."""
        flaws = Flaws(self.skip_malformed)
        for batch in self._limited_batches(flaws, threads):
            yield from batch.sentences()
        self._check_unchanged()
        warn(flaws.warnings())

    def paragraphs(self) -> Iterator[str]:
        """Text for a parser that tokenises by itself."""
        return map(" ".join, self.sentences())

    def prepare(
        self, store: Store, *, needs: Needs, parser: "TreeParser | None", threads: int
    ) -> EncodedCorpus:
        """The corpus as arrays of ids, made now unless the store has them."""
        if self.phrases and needs != "words":
            raise SynvecError("corpus.phrases joins words of running text. Use context=linear.")
        if needs == "pairs":
            return self._prepare_pairs(store, threads)
        corpus = self.parsed(store, parser, threads) if self.needs_parser(needs) else self
        encoded = corpus._encode(store, threads)
        if needs == "trees" and not encoded.has_trees:
            raise SynvecError(
                f"context=deps needs dependency trees, and no word in {self._origin()} has a HEAD. "
                "Use context=linear, or parse the corpus first with `synvec parse`."
            )
        if needs == "tags" and encoded.tag_names is None:
            raise SynvecError(
                f"This context needs tags, and no word in {self._origin()} has a UPOS."
            )
        return encoded

    def needs_parser(self, needs: Needs) -> bool:
        return False

    def parsed(self, store: Store, parser: "TreeParser | None", threads: int) -> "Corpus":
        """The corpus as a treebank."""
        return self

    def transcript(self, store: Store, threads: int) -> Entry:
        return store.get(
            "transcript", self._source(store), lambda to: self._transcribe(to, threads)
        )

    def documents(self, store: Store, threads: int) -> Documents:
        return Documents.of(self.transcript(store, threads), self.files())

    def _prepare_pairs(self, store: Store, threads: int) -> EncodedCorpus:
        raise SynvecError(
            "context=pairs reads files of word-context pairs: set corpus=text corpus.path=FILE."
        )

    def _encode(
        self, store: Store, threads: int, spell: Callable[[str], str] | None = None
    ) -> EncodedCorpus:
        stages = self.selection.stages(lambda: self.documents(store, threads))
        stages += [self.phrases] if self.phrases else []
        source, rules = self._source(store), self.rules.settings()
        if stages:
            rules["stages"] = [[stage.name, stage.settings] for stage in stages]
        digests = {"corpus": store.key("corpus", {"source": source["source"], **rules})}
        if "tokenizer" in source:
            digests["tokenizer"] = source["tokenizer"]

        def build(folder: Path) -> dict[str, Any]:
            transcript = self.transcript(store, threads)
            for stage in stages:
                transcript = stage.applied(transcript, store)
            try:
                return encode(transcript, self.rules, spell or self.rules.normalization, folder)
            except SynvecError:
                warn(transcript.facts["warnings"])  # they may say why no word is frequent
                raise

        rest = [self.rules.normalization.tokenizer, *(stage.seed for stage in stages)]
        entry = store.get("corpus", {**source, **rules, "rest": rest}, build)
        warn(entry.facts["warnings"])
        return EncodedCorpus(entry.path, digests)

    def _source(self, store: Store) -> dict[str, Any]:
        source = {"source": self.source_key(store), "layout": LAYOUT_VERSION}
        return source | ({"tokenizer": version} if (version := self._tokenizer_version()) else {})

    def _phrase_stage(self, phrases: str | None, threshold: float) -> Stage | None:
        if phrases is None:
            return None
        if phrases == "auto":
            return found_phrases(self.rules.normalization, self.rules.min_count, threshold)
        if not (file := Path(str(phrases)).expanduser()).is_file():
            raise SynvecError(f"corpus.phrases must be auto or a file; there is no file {phrases}.")
        lines = read_lines(file, getattr(self, "encoding", None), "corpus.encoding")
        split = str if self._comes_tokenized() else partial(tokenize_prose, language=self.language)
        return given_phrases(self.rules.normalization, list(map(split, lines)))

    def _transcribe(self, folder: Path, threads: int) -> dict[str, Any]:
        log.info("Reading %s", self._origin())
        flaws = Flaws(self.skip_malformed)
        batches = self._limited_batches(flaws, threads)
        facts = transcribe(_read_ahead(batches) if threads > 1 else batches, folder)
        self._check_unchanged()
        if not facts["n_tokens"]:
            empty = f"The corpus is empty: there are no words in {self._origin()}."
            remedy = "Set corpus.path to a file that has some."
            raise SynvecError(" ".join([empty, *flaws.warnings(), remedy]))
        return {**facts, "warnings": flaws.warnings()}

    def _limited_batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        batches = self.batches(flaws, threads)
        return first_sentences(batches, self.max_sentences, self.max_tokens)

    def _check_unchanged(self) -> None:
        """Or what was read would be kept under the key of other text."""
        if self._stamp and self._stamp != stamp_files(self.files()):
            raise SynvecError(
                f"{self._origin()} changed while it was read, so nothing was kept. Repeat the "
                "command once no program writes to it."
            )

    def _tokenizer_version(self) -> str | None:
        """None where the files say what the tokens are."""
        return None

    def _comes_tokenized(self) -> bool:
        return False

    def _is_split_by_icu(self) -> bool:
        return False

    def _origin(self) -> str:
        """The corpus, as messages call it."""
        return self.name


def _checked_language(code: object) -> str:
    if not isinstance(code, str) or not code or (language := language_of(code)) is None:
        raise SynvecError(f"corpus.language must be a code such as de or zh; got {code!r}.")
    return language


def _read_ahead(batches: Iterator[SentenceSpans]) -> Iterator[Any]:
    """Read the next batch on another thread while the caller works on this one."""
    return takewhile(bool, map_ahead(lambda _: next(batches, None), repeat(None), threads=1))
