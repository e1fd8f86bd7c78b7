"""A corpus of running text, which needs a tokenizer for its words and a parser for its trees."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from synvec.corpus.encode.spans import SentenceSpans
from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.flaws import Flaws, warn
from synvec.corpus.journal import Journal
from synvec.corpus.readers.base import FileCorpus
from synvec.corpus.readers.conllu import ConlluCorpus
from synvec.corpus.readers.hints import UNSPLIT, seems_unsplit
from synvec.corpus.tokenize.passages import passages
from synvec.corpus.tokenize.prose import plain_lines, tokenize_prose, unwrap
from synvec.corpus.tokenize.version import RULES_VERSION, tokenizer_version
from synvec.corpus.tokenize.whitespace import split_passages
from synvec.disk.store import Store
from synvec.errors import SynvecError, check_choice
from synvec.normalize import ENGLISH

if TYPE_CHECKING:
    from synvec.corpus.parsers.base import TreeParser

TOKENIZERS = ("prose", "wrapped", "whitespace")


class RunningText(FileCorpus):
    def __init__(self, *, tokenizer: str, **shared: Any) -> None:
        check_choice("corpus.tokenizer", tokenizer, TOKENIZERS)
        self.tokenizer = tokenizer
        super().__init__(**shared)

    @abstractmethod
    def texts(self, flaws: Flaws, threads: int) -> Iterator[str]:
        """All the text, without overlong tokens. A blank line ends each document."""

    def reader_settings(self) -> dict[str, Any]:
        as_typed = None if self.tokenizer == "whitespace" else self._shared["language"]
        return {"encoding": self.encoding, "tokenizer": self.tokenizer, "language": as_typed}

    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        return self._batches(flaws, threads, Journal())

    def paragraphs(self) -> Iterator[str]:
        flaws = Flaws(self.skip_malformed)
        lines = chain.from_iterable(map(plain_lines, self._passages(flaws, threads=1)))
        words = 0  # of which a parser makes at least as many tokens
        for line in islice(filter(None, lines), self.max_sentences):
            yield line
            if (words := words + len(line.split())) >= (self.max_tokens or math.inf):
                break
        self._check_unchanged()
        warn(flaws.warnings())

    def _batches(self, flaws: Flaws, threads: int, journal: Journal) -> Iterator[SentenceSpans]:
        texts = self._tokenized(flaws, threads, journal)
        start = next(texts, "")
        if not self._is_split_by_icu() and seems_unsplit(start, self.tokenizer == "whitespace"):
            flaws.note(UNSPLIT, self._origin())
        return split_passages(chain([start], texts), self._origin(), flaws)

    def _tokenized(self, flaws: Flaws, threads: int, journal: Journal) -> Iterator[str]:
        """Passages with a sentence on each line."""
        texts = self._passages(flaws, threads)
        if self.tokenizer == "whitespace":
            return texts
        return journal.map(partial(tokenize_prose, language=self.language), texts, threads)

    def _passages(self, flaws: Flaws, threads: int) -> Iterator[str]:
        texts = self.texts(flaws, threads)
        return passages(unwrap(texts) if self.tokenizer == "wrapped" else texts)

    def _tokenizer_version(self) -> str | None:
        is_prose = self.tokenizer != "whitespace"
        return tokenizer_version(RULES_VERSION, self.language) if is_prose else None

    def _is_split_by_icu(self) -> bool:
        return self.tokenizer != "whitespace" and self.language != ENGLISH

    def _prepare_trees(
        self, store: Store, parser: "TreeParser | None", threads: int
    ) -> EncodedCorpus:
        if parser is None:
            raise SynvecError(
                f"context=deps needs dependency trees, and {self._origin()} is not parsed. Set "
                "parser=stanza or parser=spacy, or give parsed text with corpus=conllu."
            )
        folder = parser.treebank(self, store, threads)
        treebank = self._reading(ConlluCorpus, folder, encoding=None)
        if not parser.tokenize:
            treebank.rules = self.rules  # the words are ours, so they carry our language
        return treebank.prepare(store, needs="trees", parser=None, threads=threads)
