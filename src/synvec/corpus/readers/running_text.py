"""A corpus of running text, which needs a tokenizer for its words and a parser for its trees."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from synvec.corpus.encode.spans import SentenceSpans
from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.flaws import Flaws, warn
from synvec.corpus.readers.base import FileCorpus
from synvec.corpus.readers.conllu import ConlluCorpus
from synvec.corpus.tokenize.passages import passages
from synvec.corpus.tokenize.prose import plain_paragraph, tokenize_prose, unwrap
from synvec.corpus.tokenize.whitespace import split_passages
from synvec.errors import SynvecError, check_choice
from synvec.store import Store
from synvec.threads import map_in_processes

if TYPE_CHECKING:
    from synvec.corpus.parsers.base import TreeParser

TOKENIZERS = ("prose", "wrapped", "whitespace")


class RunningText(FileCorpus):
    def __init__(self, *, tokenizer: str, language: str, **shared: Any) -> None:
        super().__init__(**shared)
        check_choice("corpus.tokenizer", tokenizer, TOKENIZERS)
        if not isinstance(language, str) or not language:
            raise SynvecError(f"corpus.language must be a code such as en; got {language!r}.")
        self.tokenizer, self.language = tokenizer, language

    @abstractmethod
    def texts(self, flaws: Flaws, threads: int) -> Iterator[str]:
        """All the text, without overlong tokens. A blank line ends each document."""

    def reader_settings(self) -> dict[str, Any]:
        language = None if self.tokenizer == "whitespace" else self.language
        return {"encoding": self.encoding, "tokenizer": self.tokenizer, "language": language}

    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        text = self._passages(flaws, threads)
        if self.tokenizer != "whitespace":
            text = map_in_processes(partial(tokenize_prose, language=self.language), text, threads)
        return split_passages(text, self._origin(), flaws)

    def paragraphs(self) -> Iterator[str]:
        flaws = Flaws(self.skip_malformed)
        lines = (line for text in self._passages(flaws, threads=1) for line in text.split("\n"))
        yield from islice(filter(None, map(plain_paragraph, lines)), self.max_sentences)
        warn(flaws.warnings())

    def _passages(self, flaws: Flaws, threads: int) -> Iterator[str]:
        texts = self.texts(flaws, threads)
        return passages(unwrap(texts) if self.tokenizer == "wrapped" else texts)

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
        return treebank.prepare(store, needs="trees", parser=None, threads=threads)
