"""Reading analogies, as lists of questions (Google, MSR) or as lists of word pairs (BATS)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from synvec.disk.table_reader import Row, Table
from synvec.errors import SynvecError
from synvec.tasks.datasets.columns import skip_titles, typical_row, word_table
from synvec.tasks.datasets.data_files import UTF8, Encoding, visible_files

_WIDTHS = (2, 4, 5)  # a pair, a question, or a section and a question
_COLUMN_NAMES = [  # in the order of a question
    *("category", "section", "relation", "a", "a*", "a'", "b", "b*", "b'", "c", "d"),
    *("w", "word", "source", "question", "target", "answer", "answers", "expected"),
]
_REMEDY = "Write four words on each row, or a word and its answer."


class Pair(NamedTuple):
    word: str
    answers: tuple[str, ...]  # any of them is right


class Question(NamedTuple):
    example: Pair
    asked: Pair


@dataclass
class Relation:
    """A section of a data set, such as plurals. Its file lists either questions or pairs."""

    name: str
    group: str | None = None
    listed_questions: list[Question] = field(default_factory=list)
    listed_pairs: list[Pair] = field(default_factory=list)

    def add(self, words: list[str]) -> None:
        """Add a word and its answers, or the four words of a question."""
        if len(words) == 2:
            self.listed_pairs.append(_pair(*words))
        else:
            self.listed_questions.append(Question(_pair(*words[:2]), _pair(*words[2:])))

    def questions(self) -> list[Question]:
        """Return the questions. In a list of pairs, each is the example for every other."""
        return self.listed_questions or [Question(*two) for two in permutations(self.pairs(), 2)]

    def pairs(self) -> list[Pair]:
        """Return the pairs. Questions give one for each distinct word, with all its answers."""
        answers: dict[str, dict[str, None]] = {}
        for question in self.listed_questions:
            for pair in question:
                answers.setdefault(pair.word, {}).update(dict.fromkeys(pair.answers))
        return self.listed_pairs or [Pair(word, tuple(found)) for word, found in answers.items()]


def read_analogies(path: Path, encoding: Encoding = UTF8) -> tuple[list[Relation], list[str]]:
    """Return the relations in a file or a folder of files, and notes on how they were read."""
    files = visible_files(path)
    by_suffix = {file.suffix: file for file in files}
    if {".questions", ".answers"} <= by_suffix.keys():
        return _read_msr(by_suffix[".questions"], by_suffix[".answers"], encoding), []
    relations, notes = [], []
    for file in files:
        group = None if path in (file, file.parent) else file.parent.name
        file_relations, file_notes = _read_table(file, group, encoding)
        relations += file_relations
        notes += file_notes
    return relations, notes


def _read_msr(questions: Path, answers: Path, encoding: Encoding) -> list[Relation]:
    """Read MSR's two files: `a b c` in one, and `category d` on the same line of the other."""
    asked = _rows_of_width(questions, 3, encoding)
    given = _rows_of_width(answers, 2, encoding)
    if len(asked) != len(given):
        raise SynvecError(
            f"{questions} has {len(asked)} rows and {answers} has {len(given)}. "
            "Each question needs its answer on the same line."
        )
    relations: dict[str, Relation] = {}
    for words, (name, answer) in zip(asked, given, strict=True):
        relations.setdefault(name, Relation(name)).add([*words, answer])
    return list(relations.values())


def _rows_of_width(path: Path, width: int, encoding: Encoding) -> list[list[str]]:
    table = word_table(path, encoding.lines(path), _named_columns, "task")
    return [_words(table, row, width) for row in table.rows()]


def _read_table(
    path: Path, group: str | None, encoding: Encoding
) -> tuple[list[Relation], list[str]]:
    table = word_table(path, encoding.lines(path), _named_columns, "task")
    rows = [row for row in table.rows() if row.filled and row.filled[0].split()[0] != "#"]
    columns = _named_columns(table.header) or table.header.data_columns()
    fitting = [row for row in rows if len(row.filled) in _WIDTHS and not _section_name(row)]
    width = len(columns)
    if width not in _WIDTHS or not rows:
        width = len(typical_row(table, fitting, _REMEDY).filled)
    rows, notes = skip_titles(
        table, rows, lambda r: len(r.filled) != width and not _section_name(r)
    )
    if width == 5:
        notes.append(f"The first of five columns in {path.name} is read as the section.")
    name = path.name.partition(".")[0]
    relations: dict[str, Relation] = {}
    for row in rows:
        if section := _section_name(row):
            name = section
            continue
        words = _words(table, row, width, columns)
        if width == 5:
            name = words.pop(0)
        if name not in relations:
            relations[name] = Relation(name, group)
        relations[name].add(words)
    found = list(relations.values())
    _set_google_groups(found)
    return found, notes


def _section_name(row: Row) -> str:
    """Return the name on a `: name` line, and nothing for any other row."""
    text = " ".join(row.filled)
    return text[1:].strip() if re.match(r":[\s\w]", text) else ""


def _named_columns(header: Row) -> list[int]:
    """Return a header's columns in the order of a question, and none if the row is no header."""
    names = [cell.lower().rstrip("0123456789_ ").removeprefix("word_") for cell in header.cells]
    named = [column for column, name in enumerate(names) if name in _COLUMN_NAMES]
    may_be_words = set(names) <= {"", "a", "b", "c"}
    if len(named) not in _WIDTHS or len(named) < len(header.filled) - 1 or may_be_words:
        return []
    if len(named) >= 4 and len({names[column] for column in named}) == len(named):
        named.sort(key=lambda column: _COLUMN_NAMES.index(names[column]))
    return named


def _words(table: Table, row: Row, width: int, columns: Sequence[int] = ()) -> list[str]:
    """Return the words in the columns that the header names, or without a header all of them."""
    words = row.filled
    if columns and len(words) <= len(table.header.cells):
        words = list(filter(None, map(row.at, columns)))
    if len(words) != width or not words[-1].strip("/"):
        cause = f"expected {width} words, as in the other rows. Mend the row or delete it."
        raise table.error(row, cause)
    return words


def _pair(word: str, answers: str) -> Pair:
    return Pair(word, tuple(filter(None, map(str.strip, answers.split("/")))) or (answers,))


def _set_google_groups(relations: list[Relation]) -> None:
    """Group the sections of Google's file, whose syntactic ones are named `gram1-...` and so on."""
    syntactic = {relation.name for relation in relations if re.match(r"gram\d", relation.name)}
    if syntactic:
        for relation in relations:
            relation.group = "syntactic" if relation.name in syntactic else "semantic"
