"""Treebanks and parsed text, in CoNLL-U or CoNLL-X."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

from synvec.corpus.documents import FILE_NUMBER
from synvec.corpus.encode.spans import SentenceSpans
from synvec.corpus.flaws import MAX_SENTENCE_TOKENS, OVERLONG_SENTENCE, Flaws
from synvec.corpus.parsers.shards import PLAN, finished_shards
from synvec.corpus.readers.base import ENCODING_KEY, FileCorpus
from synvec.corpus.readers.conllu_rows import parse_rows
from synvec.disk.text import read_line_groups
from synvec.errors import SynvecError

_MAX_SENTENCE_LINES = 2 * MAX_SENTENCE_TOKENS  # leaves room for comments and multiword ranges


class ConlluCorpus(FileCorpus):
    suffixes = (".conllu", ".conllx", ".conll")

    def reader_settings(self) -> dict[str, Any]:
        settings = {"format": "conllu", "encoding": self.encoding}
        if self.form != "word":
            settings["form"] = self.form
        return settings

    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        for number, path in enumerate(self.files()):
            groups = read_line_groups(path, self.encoding, ENCODING_KEY)
            for first_line, lines in _whole_sentences(groups, path):
                batch = parse_rows(lines, path, first_line, flaws, self.form)
                documents = [(0, {}), *batch.documents] if first_line == 1 else batch.documents
                file = {FILE_NUMBER: str(number)}
                yield replace(batch, documents=[(at, file | fields) for at, fields in documents])

    def _files_in(self, path: Path) -> list[Path]:
        return finished_shards(path) if (path / PLAN).is_file() else super()._files_in(path)


def _whole_sentences(groups: Iterable[list[str]], path: Path) -> Iterator[tuple[int, list[str]]]:
    """Regroup the lines to end at blank ones, and yield each group with its first line's number."""
    first_line = 1
    waiting: list[str] = []
    for group in groups:
        # A file joined from several may have a byte-order mark on any line.
        lines = list(map(str.rstrip, map(str.removeprefix, group, repeat("\ufeff"))))
        cut = len(lines) - lines[::-1].index("") if "" in lines else 0
        if cut:
            yield first_line, waiting + lines[:cut]
            first_line += len(waiting) + cut
            waiting = []
        waiting += lines[cut:]
        if len(waiting) > _MAX_SENTENCE_LINES:
            raise SynvecError(
                f"{path}, line {first_line}: {OVERLONG_SENTENCE}. In CoNLL-U a blank line ends "
                "each sentence; for plain text, use corpus=text."
            )
    if waiting:
        yield first_line, waiting
