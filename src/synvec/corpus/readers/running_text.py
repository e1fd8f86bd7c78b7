"""A corpus of running text, which needs a tokenizer for its words and a parser for its trees."""

import math
from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import numpy as np
import regex

from synvec.corpus.base import Corpus, Needs
from synvec.corpus.documents import Documents, Metadata
from synvec.corpus.encode.spans import SentenceSpans
from synvec.corpus.flaws import Flaws, warn
from synvec.corpus.readers.base import FileCorpus
from synvec.corpus.readers.conllu import ConlluCorpus
from synvec.corpus.tokenize.any_script import UNSPACED
from synvec.corpus.tokenize.passages import passages
from synvec.corpus.tokenize.prose import plain_lines, tokenize_prose
from synvec.corpus.tokenize.unwrapping import unwrap
from synvec.corpus.tokenize.version import RULES_VERSION, tokenizer_version
from synvec.corpus.tokenize.whitespace import split_passages
from synvec.disk.store import Store
from synvec.errors import SynvecError, check_choice
from synvec.normalize import ENGLISH
from synvec.threads import map_in_processes

if TYPE_CHECKING:
    from synvec.corpus.parsers.base import TreeParser

TOKENIZERS = ("prose", "wrapped", "whitespace")
_NEW_DOCUMENT = "\ufdd0"  # no character of any text. It passes the tokeniser as a line of its own.


class RunningText(FileCorpus):
    def __init__(self, *, tokenizer: str, **shared: Any) -> None:
        check_choice("corpus.tokenizer", tokenizer, TOKENIZERS)
        self.tokenizer = tokenizer
        super().__init__(**shared)

    @abstractmethod
    def texts(self, flaws: Flaws, threads: int) -> Iterator[str | Metadata]:
        """All the text, without overlong tokens. Its metadata begins a document."""

    def reader_settings(self) -> dict[str, Any]:
        as_typed = None if self.tokenizer == "whitespace" else self._shared["language"]
        return {"encoding": self.encoding, "tokenizer": self.tokenizer, "language": as_typed}

    def paragraphs(self) -> Iterator[str]:
        flaws = Flaws(self.skip_malformed)
        lines = chain.from_iterable(map(plain_lines, self._passages(flaws, threads=1)))
        words = 0  # of which a parser makes at least as many tokens
        for line in islice((x for x in lines if x not in ("", _NEW_DOCUMENT)), self.max_sentences):
            yield line
            if (words := words + len(line.split())) >= (self.max_tokens or math.inf):
                break
        self._check_unchanged()
        warn(flaws.warnings())

    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        texts = self._tokenized(flaws, threads)
        start = next(texts, "")
        if not self._comes_tokenized() and self.language == ENGLISH and _is_unspaced(start):
            raise SynvecError(
                f"{self._origin()} is mostly in a script without spaces, which the rules for "
                "English cannot split. Set corpus.language to such a code as zh, ja or th, or "
                "corpus.tokenizer=whitespace if the text is split into words already."
            )
        return map(
            self._with_documents, split_passages(chain([start], texts), self._origin(), flaws)
        )

    def _with_documents(self, batch: SentenceSpans) -> SentenceSpans:
        firsts = batch.lengths.cumsum() - batch.lengths
        alone = np.flatnonzero(batch.lengths == 1)
        marks = alone[[word == _NEW_DOCUMENT for word in batch.words[firsts[alone]].strings()]]
        begun = [(int(mark) - n, self._metadata.popleft()) for n, mark in enumerate(marks)]
        words = batch.words[np.delete(np.arange(len(batch.words)), firsts[marks])]
        return SentenceSpans(words, np.delete(batch.lengths, marks), documents=begun)

    def _tokenized(self, flaws: Flaws, threads: int) -> Iterator[str]:
        """Passages with a sentence on each line."""
        texts = self._passages(flaws, threads)
        if self.tokenizer == "whitespace":
            return texts
        return map_in_processes(partial(tokenize_prose, language=self.language), texts, threads)

    def _passages(self, flaws: Flaws, threads: int) -> Iterator[str]:
        self._metadata: deque[Metadata] = deque()  # of the documents that are in the tokeniser
        texts = map(self._marked, self.texts(flaws, threads))
        return passages(unwrap(passages(texts)) if self.tokenizer == "wrapped" else texts)

    def _marked(self, text: str | Metadata) -> str:
        if isinstance(text, str):
            return text.replace(_NEW_DOCUMENT, "\ufffd")
        self._metadata.append(text)
        return f"{_NEW_DOCUMENT}\n\n"

    def _comes_tokenized(self) -> bool:
        return self.tokenizer == "whitespace"

    def _tokenizer_version(self) -> str | None:
        return None if self._comes_tokenized() else tokenizer_version(RULES_VERSION, self.language)

    def _is_split_by_icu(self) -> bool:
        return self.tokenizer != "whitespace" and self.language != ENGLISH

    def needs_parser(self, needs: Needs) -> bool:
        return needs in ("tags", "trees") or self.form == "lemma"

    def parsed(self, store: Store, parser: "TreeParser | None", threads: int) -> Corpus:
        if parser is None:
            raise SynvecError(
                f"Trees, tags and lemmas need a parser, and {self._origin()} is not "
                "parsed. Set parser=stanza or parser=spacy, or give parsed text with corpus=conllu."
            )
        treebank: Any = self._reading(_Parsed, parser.treebank(self, store, threads), encoding=None)
        treebank.text, treebank.parser = self, parser
        if not parser.tokenize:
            treebank.rules = self.rules  # the words are ours, so they carry our language
        return treebank


def _is_unspaced(text: str) -> bool:
    """Return whether most of the letters are of a script without spaces, such as Chinese."""
    return 2 * len(regex.findall(f"[{UNSPACED}]", text)) > sum(map(str.isalpha, text))


class _Parsed(ConlluCorpus):
    """Its documents are those of the text, less the sentences that the parser set aside."""

    text: RunningText
    parser: "TreeParser"

    def documents(self, store: Store, threads: int) -> Documents:
        documents = self.text.documents(store, threads)
        offsets = np.fromfile(self.text.transcript(store, threads).path / "offsets.bin", "<i8")
        kept = np.append(0, np.cumsum(np.diff(offsets) <= self.parser.max_length))
        if self.parser.tokenize or kept[-1] != self.transcript(store, threads).facts["n_sentences"]:
            raise SynvecError(
                f"The parse in {self.path} has other sentences than the text, so its documents are "
                "not known. Set parser.tokenize=false; if that is set, delete the parse."
            )
        return replace(documents, bounds=kept[documents.bounds])
