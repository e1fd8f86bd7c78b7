"""A corpus of running text, which needs a tokenizer for its words and a parser for its trees."""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import numpy as np
import regex
from pyarrow import compute

from synvec.corpus.base import Corpus, Needs
from synvec.corpus.documents import Documents, Metadata
from synvec.corpus.encode.spans import SentenceSpans
from synvec.corpus.encoded import offsets_of
from synvec.corpus.flaws import Flaws, warn
from synvec.corpus.readers.base import FileCorpus
from synvec.corpus.readers.conllu import ConlluCorpus
from synvec.corpus.tokenize.passages import passages, split_passages
from synvec.corpus.tokenize.prose import plain_lines, tokenize_prose, unwrap
from synvec.corpus.tokenize.version import tokenizer_version
from synvec.corpus.tokenize.words import UNSPACED
from synvec.disk.store import Store
from synvec.errors import SynvecError, check_choice
from synvec.normalize import ENGLISH
from synvec.threads import map_in_processes

if TYPE_CHECKING:
    from synvec.corpus.parsers.base import TreeParser

TOKENIZERS = ("prose", "wrapped", "whitespace")
# This is no character of any text. On a line of its own, it carries the start of a document
# through the tokeniser, while the document's metadata waits in a queue.
_NEW_DOCUMENT = "\ufdd0"


class RunningText(FileCorpus):
    def __init__(self, *, tokenizer: str, **shared: Any) -> None:
        check_choice("corpus.tokenizer", tokenizer, TOKENIZERS)
        self.tokenizer = tokenizer
        self.is_prose = tokenizer != "whitespace"
        self.comes_tokenized |= not self.is_prose
        super().__init__(**shared)

    @abstractmethod
    def texts(self, flaws: Flaws, threads: int) -> Iterator[str | Metadata]:
        """Yield each document's metadata and then its text, without overlong tokens."""

    def reader_settings(self) -> dict[str, Any]:
        as_typed = self._shared["language"] if self.is_prose else None
        return {"encoding": self.encoding, "tokenizer": self.tokenizer, "language": as_typed}

    def paragraphs(self) -> Iterator[str]:
        flaws = Flaws(self.skip_malformed)
        lines = chain.from_iterable(map(plain_lines, self._passages(flaws, threads=1)))
        paragraphs = (line for line in lines if line not in ("", _NEW_DOCUMENT))
        n_words = 0  # of which a parser makes at least as many tokens
        for paragraph in islice(paragraphs, self.max_sentences):
            yield paragraph
            n_words += len(paragraph.split())
            if self.max_tokens and n_words >= self.max_tokens:
                break
        self._check_unchanged()
        warn(flaws.warnings())

    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        texts = self._passages(flaws, threads)
        if self.is_prose:
            tokenize = partial(tokenize_prose, language=self.language)
            texts = map_in_processes(tokenize, texts, threads)
        start = next(texts, "")
        if self.is_prose and self.language == ENGLISH and _is_unspaced(start):
            raise SynvecError(
                f"{self.origin} is mostly in a script without spaces, which the rules for "
                "English cannot split. Set corpus.language to such a code as zh, ja or th, or "
                "corpus.tokenizer=whitespace if the text is split into words already."
            )
        return map(self._with_documents, split_passages(chain([start], texts), self.origin, flaws))

    def _with_documents(self, batch: SentenceSpans) -> SentenceSpans:
        """Replace the lines that mark new documents with those documents' metadata."""
        firsts = offsets_of(batch.lengths)[:-1]
        has_mark = np.array(compute.equal(batch.words.take(firsts), _NEW_DOCUMENT))
        marks = np.flatnonzero(has_mark & (batch.lengths == 1))
        begun = [(int(mark) - n, self._metadata.popleft()) for n, mark in enumerate(marks)]
        words = batch.words.take(np.delete(np.arange(len(batch.words)), firsts[marks]))
        return SentenceSpans(words, np.delete(batch.lengths, marks), documents=begun)

    def _passages(self, flaws: Flaws, threads: int) -> Iterator[str]:
        self._metadata: deque[Metadata] = deque()  # of the documents that are in the tokeniser
        texts = map(self._marked, self.texts(flaws, threads))
        if self.tokenizer == "wrapped":
            return passages(unwrap(passages(texts)))
        return passages(texts)

    def _marked(self, text: str | Metadata) -> str:
        if isinstance(text, str):
            return text.replace(_NEW_DOCUMENT, "\ufffd")
        self._metadata.append(text)
        return f"{_NEW_DOCUMENT}\n\n"

    def _transcript_settings(self, store: Store) -> dict[str, Any]:
        settings = super()._transcript_settings(store)
        if not self.comes_tokenized:
            settings["tokenizer"] = tokenizer_version(self.language)
        return settings

    def needs_parser(self, needs: Needs) -> bool:
        return needs in ("tags", "trees") or self.form == "lemma"

    def parsed(self, store: Store, parser: "TreeParser | None", threads: int) -> Corpus:
        if parser is None:
            raise SynvecError(
                f"Trees, tags and lemmas need a parser, and {self.origin} is not "
                "parsed. Set parser=stanza or parser=spacy, or give parsed text with corpus=conllu."
            )
        folder = parser.treebank(self, store, threads)
        treebank = _Parsed(path=folder, encoding=None, **self._shared)
        treebank.text = self
        treebank.parser = parser
        if not parser.tokenize:
            treebank.rules = self.rules  # the words are ours, so they carry our language
        return treebank


def _is_unspaced(text: str) -> bool:
    """Return whether most of the letters are of a script without spaces, such as Chinese."""
    return 2 * len(regex.findall(f"[{UNSPACED}]", text)) > sum(map(str.isalpha, text))


class _Parsed(ConlluCorpus):
    """The parse of a text. It has the text's documents, less the sentences that were set aside."""

    text: RunningText
    parser: "TreeParser"

    def documents(self, store: Store, threads: int) -> Documents:
        documents = self.text.documents(store, threads)
        offsets = np.fromfile(self.text.transcript(store, threads).path / "offsets.bin", "<i8")
        kept = offsets_of(np.diff(offsets) <= self.parser.max_length)
        if self.parser.tokenize or kept[-1] != self.transcript(store, threads).facts["n_sentences"]:
            raise SynvecError(
                f"The parse in {self.path} has other sentences than the text, so its documents are "
                "not known. Set parser.tokenize=false; if that is set, delete the parse."
            )
        return replace(documents, bounds=kept[documents.bounds])
