"""A corpus of running text, which needs a tokenizer for its words and a parser for its trees."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from synvec.corpus.conllu import ConlluCorpus
from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.flaws import Flaws
from synvec.corpus.on_disk import FileCorpus
from synvec.corpus.prose import tokenize_prose
from synvec.corpus.spans import Batch
from synvec.corpus.whitespace import split_passages
from synvec.corpus.workers import map_in_processes
from synvec.errors import SynvecError, check_choice
from synvec.store import Store

if TYPE_CHECKING:
    from synvec.corpus.parsing.base import Parser

TOKENIZERS = ("prose", "wrapped", "whitespace")


class RunningText(FileCorpus):
    def __init__(self, *, tokenizer: str, language: str, **shared: Any) -> None:
        super().__init__(**shared)
        check_choice("corpus.tokenizer", tokenizer, TOKENIZERS)
        if not isinstance(language, str) or not language:
            raise SynvecError(f"corpus.language must be a code such as en; got {language!r}.")
        self.tokenizer, self.language = tokenizer, language

    @abstractmethod
    def passages(self, path: Path, flaws: Flaws) -> Iterator[str]:
        """The text of one file, as `passages.py` cuts it."""

    def reader_settings(self) -> dict[str, Any]:
        language = None if self.tokenizer == "whitespace" else self.language
        return {"encoding": self.encoding, "tokenizer": self.tokenizer, "language": language}

    def batches(self, flaws: Flaws, threads: int) -> Iterator[Batch]:
        passages = (passage for path in self.files() for passage in self.passages(path, flaws))
        return split_passages(self._tokenized(passages, threads), self.path, flaws)

    def _tokenized(self, passages: Iterable[str], threads: int) -> Iterable[str]:
        if self.tokenizer == "whitespace":
            return passages
        return map_in_processes(partial(tokenize_prose, language=self.language), passages, threads)

    def _prepare_trees(self, store: Store, parser: "Parser | None", threads: int) -> EncodedCorpus:
        if parser is None:
            raise SynvecError(
                f"context=deps needs dependency trees, and {self.path} is not parsed. Set "
                "parser=stanza or parser=spacy, or give parsed text with corpus=conllu."
            )
        folder = parser.treebank(self, store, threads)
        treebank = self._reading(ConlluCorpus, folder, encoding=None, max_sentences=None)
        return treebank.prepare(store, needs="trees", parser=None, threads=threads)
