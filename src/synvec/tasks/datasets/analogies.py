"""Analogies as lists of questions (Google, MSR) or as lists of word pairs (BATS)."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import permutations, takewhile
from pathlib import Path
from typing import NamedTuple

from synvec.errors import SynvecError
from synvec.tasks.datasets.data_files import UTF8, Encoding, visible_files
from synvec.tasks.datasets.table import (
    HEADING_ROWS,
    SPACES,
    TableRow,
    choose_delimiter,
    no_data,
    skipped_heading,
    split_records,
    split_rows,
    usual_width,
)

_COLUMN_ORDER = [
    *("category", "section", "relation", "a", "a*", "a'", "b", "b*", "b'", "c", "d"),
    *("word", "source", "question", "target", "answer", "answers", "expected"),
]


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
        found, guesses = _parse_file(file, group, tuple(encoding.lines(file)))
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


@lru_cache(maxsize=64)  # each job of a sweep reads the same lines, and none changes the result
def _parse_file(
    path: Path, group: str | None, lines: tuple[str, ...]
) -> tuple[list[Relation], list[str]]:
    rows, width, notes = _read_rows(path, lines)
    if width == 5:
        notes.append(f"The first of five columns in {path.name} is read as the section.")
    current = Relation(path.name.partition(".")[0], group)
    relations = {current.name: current}
    for row in rows:
        if name := _section(row) or (width == 5 and row.filled[0]):
            current = relations.setdefault(name, Relation(name, group))
        if not _section(row):
            _check_width(path, row, width)
            _add(current, row.filled[-4:])
    return _with_google_groups([relation for relation in relations.values() if relation]), notes


def _read_rows(path: Path, lines: tuple[str, ...]) -> tuple[list[TableRow], int, list[str]]:
    """The data rows, and their width: a pair, a question, or a section and a question."""
    rows = split_records(
        path, lines, choose_delimiter(lines, lambda rows: sum(map(_is_data, rows)))
    )
    rows = [row for row in rows if row.filled[0].split()[0] != "#"]
    above, body = _below_header(rows)
    width, count = usual_width(filter(_is_data, body))
    if not count:
        raise no_data(path, rows, "Write four words on each row, or a word and its answer.")
    starts = (i for i, row in enumerate(body) if _section(row) or len(row.filled) == width)
    titles = 0 if above else next(starts)
    return body[titles:], width, skipped_heading(path, rows[: above + titles])


def _is_data(row: TableRow) -> bool:
    return len(row.filled) in (2, 4, 5) and not _section(row)


def _section(row: TableRow) -> str:
    """The name on a `: name` line."""
    return " ".join(row.filled)[1:].strip() if row.filled[0].startswith(":") else ""


def _below_header(rows: list[TableRow]) -> tuple[int, list[TableRow]]:
    """The number of rows down to a header, if any, and the rest cut to the columns it names."""
    for index, row in enumerate(takewhile(lambda row: not _section(row), rows[:HEADING_ROWS])):
        names = [cell.lower().rstrip("0123456789_ ").removeprefix("word_") for cell in row.cells]
        named = [column for column, name in enumerate(names) if name in _COLUMN_ORDER]
        is_letters = set(names) - {""} <= set("abc")  # these may well be words
        if len(named) in (2, 4, 5) and len(named) >= len(row.filled) - 1 and not is_letters:
            if len(named) >= 4 and len({names[column] for column in named}) == len(named):
                named.sort(key=lambda column: _COLUMN_ORDER.index(names[column]))
            return index + 1, [_cut(below, row, named) for below in rows[index + 1 :]]
    return 0, rows


def _cut(row: TableRow, header: TableRow, columns: list[int]) -> TableRow:
    """A row that does not fit the header is left as it is, to be refused as it is."""
    cells = [row.cells[column] for column in columns if column < len(row.cells)]
    fits = any(cells) and len(row.filled) <= len(header.cells) and not _section(row)
    return TableRow(row.line, cells) if fits else row


def _check_width(path: Path, row: TableRow, width: int) -> None:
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
