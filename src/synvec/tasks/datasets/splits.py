"""Reading train, dev and test sentences from a folder of files, or from a single file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from synvec.errors import SynvecError
from synvec.tasks.datasets.data_files import UTF8, Encoding, split_named, visible_files
from synvec.tasks.datasets.tagged_rows import read_tagged_rows
from synvec.tasks.datasets.treebanks import (
    Sentence,
    is_bracketed,
    is_conll,
    read_bracketed,
    read_conll,
)

Splits = dict[str, list[Sentence]]
Sections = Mapping[str, Sequence[int]]  # split -> its first and last section

_MIN_SENTENCES = 10
_SECTION = re.compile(r"(?:wsj_?)?(\d\d)(?:\d\d)?\.", re.IGNORECASE)


@dataclass(frozen=True)
class SplitReader:
    """The user's keys for tagged or parsed sentences."""

    encoding: Encoding = UTF8
    column: str | int | None = None
    trees: bool = False
    sections: Sections | None = None  # for files named like wsj_0201.mrg
    key: str = "task"

    def read(self, path: Path) -> tuple[Splits, list[str]]:
        """Return the three splits, of which dev may be empty, and notes on how they were read."""
        files = _without_duplicates(visible_files(path))
        if len(files) == 1:
            sentences, notes = self._read_file(files[0])
            note = "The file is cut in order: 70% of its sentences train, 10% are dev and 20% test."
            return _cut(files[0], sentences), [*notes, note]
        splits: Splits = {"train": [], "dev": [], "test": []}
        notes = []
        for file in files:
            if split := self._split_of(file.relative_to(path)):
                sentences, file_notes = self._read_file(file)
                splits[split] += sentences
                notes += file_notes
        for split in ("train", "test"):
            if not splits[split]:
                numbered = " or named by section, like wsj_2301" if self.sections else ""
                raise SynvecError(
                    f"{path} holds no {split} sentences. It needs files with 'train' and 'test' "
                    f"(and perhaps 'dev') in their names{numbered}; or give a single file."
                )
        return splits, notes

    def _read_file(self, path: Path) -> tuple[list[Sentence], list[str]]:
        lines = self.encoding.lines(path)
        if is_conll(lines):
            return read_conll(path, lines, self.column, self.trees), []
        if self.trees:
            raise SynvecError(f"{path} holds no dependency trees. Give CoNLL-U or CoNLL-X files.")
        if is_bracketed(lines):
            return read_bracketed(path, lines), []
        return read_tagged_rows(path, lines, self.column, self.key)

    def _split_of(self, file: Path) -> str | None:
        section = _SECTION.match(file.name)
        if not (self.sections and section):
            return split_named(file)
        for split, (first, last) in self.sections.items():
            if first <= int(section[1]) <= last:
                return split
        return None


def with_dev(splits: Splits) -> tuple[Splits, list[str]]:
    """Return the splits with a dev set. If there is none, it is the end of the training set."""
    if splits["dev"]:
        return splits, []
    cut = len(splits["train"]) * 9 // 10
    if not cut:
        raise SynvecError("One training sentence leaves none for a dev set. Add more sentences.")
    held_out = {"train": splits["train"][:cut], "dev": splits["train"][cut:]}
    return splits | held_out, ["The last tenth of the training sentences is the dev set."]


def _cut(path: Path, sentences: list[Sentence]) -> Splits:
    """Cut the sentences into splits, in order, so that a document's names stay in one of them."""
    if len(sentences) < _MIN_SENTENCES:
        raise SynvecError(
            f"{path} holds {len(sentences)} sentence(s), and {_MIN_SENTENCES} are needed to "
            "train and test. Add more, with a blank row after each."
        )
    dev = len(sentences) * 7 // 10
    test = len(sentences) * 8 // 10
    return {"train": sentences[:dev], "dev": sentences[dev:test], "test": sentences[test:]}


def _without_duplicates(files: list[Path]) -> list[Path]:
    """Keep only the annotated files, once each, since treebanks ship several forms of a text."""
    for form in (".mrg", ".conllu"):
        files = [file for file in files if form in map(str.lower, file.suffixes)] or files
    compressed = (".gz", ".xz", ".bz2")
    return [f for f in files if f.suffix not in compressed or f.with_suffix("") not in files]
