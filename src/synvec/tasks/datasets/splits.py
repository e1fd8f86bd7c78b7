"""Train, dev and test sentences from a folder of files, or cut from a single file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from synvec.errors import SynvecError
from synvec.tasks.datasets.data_files import UTF8, Encoding, split_named, visible_files
from synvec.tasks.datasets.tagged_rows import read_columns
from synvec.tasks.datasets.treebanks import (
    Sentence,
    is_bracketed,
    is_conll,
    read_bracketed,
    read_conll,
)

Splits = dict[str, list[Sentence]]
Sections = Mapping[str, Sequence[int]]  # split -> its first and last section

_FEWEST_SENTENCES = 10
_SECTION = re.compile(r"(?:wsj_?)?(\d\d)(?:\d\d)?\.", re.IGNORECASE)


@dataclass(frozen=True)
class SplitReader:
    encoding: Encoding = UTF8
    column: str | int | None = None
    trees: bool = False
    sections: Sections | None = None  # for files named like wsj_0201.mrg
    key: str = "task"

    def read(self, path: Path) -> tuple[Splits, list[str]]:
        """The three splits, of which dev may be empty, and notes on what was guessed."""
        files = _without_duplicates(visible_files(path))
        if len(files) == 1:
            sentences, notes = self._read_file(files[0])
            return _cut(files[0], sentences), [*notes, _HOW_CUT]
        splits: Splits = {"train": [], "dev": [], "test": []}
        notes = []
        for file in files:
            if split := self._split_of(file.relative_to(path)):
                sentences, guesses = self._read_file(file)
                splits[split] += sentences
                notes += guesses
        self._check_complete(path, splits)
        return splits, notes

    def _read_file(self, path: Path) -> tuple[list[Sentence], list[str]]:
        lines = self.encoding.lines(path)
        if is_conll(lines):
            return read_conll(path, lines, self.column, self.trees), []
        if self.trees:
            raise SynvecError(f"{path} holds no dependency trees. Give CoNLL-U or CoNLL-X files.")
        if is_bracketed(lines):
            return read_bracketed(path, lines), []
        return read_columns(path, lines, self.column, self.key)

    def _split_of(self, file: Path) -> str | None:
        if self.sections and (match := _SECTION.match(file.name)):
            ranges = self.sections.items()
            return next((s for s, (first, last) in ranges if first <= int(match[1]) <= last), None)
        return split_named(file)

    def _check_complete(self, path: Path, splits: Splits) -> None:
        for split in ("train", "test"):
            if not splits[split]:
                numbered = " or named by section, like wsj_2301" if self.sections else ""
                raise SynvecError(
                    f"{path} holds no {split} sentences. It needs files with 'train' and 'test' "
                    f"(and perhaps 'dev') in their names{numbered}; or give a single file."
                )


def with_dev(splits: Splits) -> tuple[Splits, list[str]]:
    """Where there is no dev set, the end of the training set becomes one; never the test set."""
    if splits["dev"]:
        return splits, []
    cut = len(splits["train"]) * 9 // 10
    if not cut:
        raise SynvecError("One training sentence leaves none for a dev set. Add more sentences.")
    held_out = {"train": splits["train"][:cut], "dev": splits["train"][cut:]}
    return splits | held_out, ["The last tenth of the training sentences is the dev set."]


_HOW_CUT = "The file is cut in order: 70% of its sentences train, 10% are dev and 20% test."


def _cut(path: Path, sentences: list[Sentence]) -> Splits:
    """In order rather than at random, so that a document's names stay on one side."""
    if len(sentences) < _FEWEST_SENTENCES:
        raise SynvecError(
            f"{path} holds {len(sentences)} sentence(s), and {_FEWEST_SENTENCES} are needed to "
            "train and test. Add more, with a blank row after each."
        )
    dev, test = len(sentences) * 7 // 10, len(sentences) * 8 // 10
    return {"train": sentences[:dev], "dev": sentences[dev:test], "test": sentences[test:]}


def _without_duplicates(files: list[Path]) -> list[Path]:
    """Treebanks ship their text in several forms side by side; take the annotated one, once."""
    for form in (".mrg", ".conllu"):
        files = [file for file in files if form in map(str.lower, file.suffixes)] or files
    packed = (".gz", ".xz", ".bz2")
    return [f for f in files if f.suffix not in packed or f.with_suffix("") not in files]
