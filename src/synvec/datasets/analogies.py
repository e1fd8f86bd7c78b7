"""Analogies as lists of questions (Google, MSR) or as lists of word pairs (BATS)."""

from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from synvec.datasets.encoding import UTF8, Encoding
from synvec.datasets.folders import visible_files
from synvec.datasets.table import (
    SPACES,
    Row,
    choose_delimiter,
    no_data,
    skipped_heading,
    split_rows,
    usual_width,
)
from synvec.errors import SynvecError

_COLUMN_NAMES = {"a", "b", "c", "d", "a*", "b*", "a'", "b'", "word", "source", "target", "question"}
_COLUMN_NAMES |= {"answer", "answers", "expected", "category", "section", "relation"}


class Pair(NamedTuple):
    word: str
    answers: tuple[str, ...]  # any of them is right


class Question(NamedTuple):
    example: Pair
    asked: Pair


@dataclass
class Relation:
    name: str
    group: str | None = None
    listed_questions: list[Question] = field(default_factory=list)
    listed_pairs: list[Pair] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.listed_questions) + len(self.listed_pairs)

    def questions(self) -> list[Question]:
        """In a list of pairs, each serves as the example for every other."""
        return self.listed_questions or [Question(*two) for two in permutations(self.pairs(), 2)]

    def pairs(self) -> list[Pair]:
        """From questions, one pair for each distinct word, with every answer that it is given."""
        answers: dict[str, dict[str, None]] = {}
        for pair in (pair for question in self.listed_questions for pair in question):
            answers.setdefault(pair.word, {}).update(dict.fromkeys(pair.answers))
        return self.listed_pairs or [Pair(word, tuple(found)) for word, found in answers.items()]


def read_analogies(path: Path, encoding: Encoding = UTF8) -> tuple[list[Relation], list[str]]:
    """The relations in a file or a folder of files, and notes on what was guessed."""
    files = visible_files(path)
    by_suffix = {file.suffix: file for file in files}
    if {".questions", ".answers"} <= by_suffix.keys():
        return _read_aligned(by_suffix[".questions"], by_suffix[".answers"], encoding), []
    relations, notes = [], []
    for file in files:
        group = None if path in (file, file.parent) else file.parent.name
        found, guesses = _read_file(file, group, encoding)
        relations += found
        notes += guesses
    return relations, notes


def _read_aligned(questions: Path, answers: Path, encoding: Encoding) -> list[Relation]:
    """MSR's two files: `a b c` in one, and `category d` on the same line of the other."""
    asked, given = (split_rows(encoding.lines(file), SPACES) for file in (questions, answers))
    if len(asked) != len(given):
        raise SynvecError(
            f"{questions} has {len(asked)} rows and {answers} has {len(given)}. "
            "Each question needs its answer on the same line."
        )
    relations: dict[str, Relation] = {}
    for question, answer in zip(asked, given, strict=True):
        _check_width(questions, question, 3)
        _check_width(answers, answer, 2)
        name, word = answer.cells
        _add(relations.setdefault(name, Relation(name)), [*question.cells, word])
    return list(relations.values())


def _read_file(
    path: Path, group: str | None, encoding: Encoding
) -> tuple[list[Relation], list[str]]:
    rows, width = _read_rows(path, encoding)
    start = _data_start(rows, width)
    current = Relation(path.name.partition(".")[0], group)
    relations = {current.name: current}
    for row in rows[start:]:
        if name := _section(row) or (width == 5 and row.filled[0]):
            current = relations.setdefault(name, Relation(name, group))
        if not _section(row):
            _check_width(path, row, width)
            _add(current, row.filled[-4:])
    found = [relation for relation in relations.values() if relation]
    if not found:
        raise SynvecError(f"{path} holds a header and no analogies. Add some rows.")
    return _with_google_groups(found), skipped_heading(path, rows[:start])


def _read_rows(path: Path, encoding: Encoding) -> tuple[list[Row], int]:
    """The rows, and their usual width: a pair, a question, or a section and a question."""
    lines = encoding.lines(path)
    rows = split_rows(lines, choose_delimiter(lines, lambda rows: sum(map(_is_data, rows))))
    rows = [row for row in rows if row.filled[0].split()[0] != "#"]
    width, count = usual_width(filter(_is_data, rows))
    if not count:
        raise no_data(path, rows, "Write four words on each row, or a word and its answer.")
    return rows, width


def _is_data(row: Row) -> bool:
    return len(row.filled) in (2, 4, 5) and not _section(row)


def _section(row: Row) -> str:
    """The name on a `: name` line."""
    return " ".join(row.filled)[1:].strip() if row.filled[0].startswith(":") else ""


def _data_start(rows: list[Row], width: int) -> int:
    """The index of the first row below any title and header."""
    for index, row in enumerate(rows):
        names = {cell.lower().rstrip("0123456789_ ").removeprefix("word_") for cell in row.filled}
        is_header = names <= _COLUMN_NAMES and not names <= set("abcd") - {"d"}
        if _section(row) or (len(row.filled) == width and not is_header):
            return index
    return len(rows)


def _check_width(path: Path, row: Row, width: int) -> None:
    if len(row.filled) != width or not row.filled[-1].strip("/"):
        cause = f"expected {width} words, as in the other rows. Mend the row or delete it."
        raise row.error(path, cause)


def _add(relation: Relation, words: list[str]) -> None:
    pairs = [_pair(*words[start : start + 2]) for start in range(0, len(words), 2)]
    if len(pairs) == 2:
        relation.listed_questions.append(Question(*pairs))
    else:
        relation.listed_pairs += pairs


def _pair(word: str, answers: str) -> Pair:
    return Pair(word, tuple(filter(None, map(str.strip, answers.split("/")))) or (answers,))


def _with_google_groups(relations: list[Relation]) -> list[Relation]:
    """Google's file marks its syntactic sections by name: gram1-adjective-to-adverb, ..."""
    syntactic = [r.name.startswith("gram") and r.name[4:5].isdigit() for r in relations]
    if any(syntactic):
        for relation, is_syntactic in zip(relations, syntactic, strict=True):
            relation.group = "syntactic" if is_syntactic else "semantic"
    return relations
