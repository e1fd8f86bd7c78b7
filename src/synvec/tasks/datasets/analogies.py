"""Analogies as lists of questions (Google, MSR) or as lists of word pairs (BATS)."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from synvec.disk.table import Row, Table
from synvec.errors import SynvecError
from synvec.tasks.datasets.data_files import UTF8, Encoding, visible_files
from synvec.tasks.datasets.table import first_width, no_data, read_words, skipped_heading

_WIDTHS = (2, 4, 5)  # a pair, a question, or a section and a question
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
    question_table, asked = read_words(questions, encoding.lines(questions), _named_columns)
    answer_table, given = read_words(answers, encoding.lines(answers), _named_columns)
    if len(asked) != len(given):
        raise SynvecError(
            f"{questions} has {len(asked)} rows and {answers} has {len(given)}. "
            "Each question needs its answer on the same line."
        )
    relations: dict[str, Relation] = {}
    for question, answer in zip(asked, given, strict=True):
        _check_width(question_table, question, 3)
        _check_width(answer_table, answer, 2)
        name, word = answer.cells
        _add(relations.setdefault(name, Relation(name)), [*question.cells, word])
    return list(relations.values())


@lru_cache(maxsize=64)  # each job of a sweep reads the same lines, and none changes the result
def _parse_file(
    path: Path, group: str | None, lines: tuple[str, ...]
) -> tuple[list[Relation], list[str]]:
    table, rows = read_words(path, lines, _named_columns)
    rows = [_cut(row, table.header) for row in rows if row.filled and not _is_comment(row)]
    if not (fitting := [row for row in rows if len(row.filled) in _WIDTHS and not _section(row)]):
        raise no_data(table, rows, "Write four words on each row, or a word and its answer.")
    width = first_width(fitting)
    starts = (i for i, row in enumerate(rows) if _section(row) or len(row.filled) == width)
    start = 0 if table.header.cells else next(starts)
    notes = skipped_heading(table, rows[:start])
    if width == 5:
        notes.append(f"The first of five columns in {path.name} is read as the section.")
    current = Relation(path.name.partition(".")[0], group)
    relations = {current.name: current}
    for row in rows[start:]:
        if name := _section(row) or (width == 5 and row.filled[0]):
            current = relations.setdefault(name, Relation(name, group))
        if not _section(row):
            _check_width(table, row, width)
            _add(current, row.filled[-4:])
    return _with_google_groups([relation for relation in relations.values() if relation]), notes


def _is_comment(row: Row) -> bool:
    return row.filled[0].split()[0] == "#"


def _section(row: Row) -> str:
    """The name on a `: name` line."""
    return " ".join(row.filled)[1:].strip() if row.filled[0].startswith(":") else ""


def _named_columns(header: Row) -> list[int]:
    """The columns of a header, in the order of a question; none if the row is no header."""
    names = [cell.lower().rstrip("0123456789_ ").removeprefix("word_") for cell in header.cells]
    named = [column for column, name in enumerate(names) if name in _COLUMN_ORDER]
    is_letters = set(names) - {""} <= set("abc")  # these may well be words
    if len(named) not in _WIDTHS or len(named) < len(header.filled) - 1 or is_letters:
        return []
    if len(named) >= 4 and len({names[column] for column in named}) == len(named):
        named.sort(key=lambda column: _COLUMN_ORDER.index(names[column]))
    return named


def _cut(row: Row, header: Row) -> Row:
    """A row that does not fit the header is left as it is, to be refused as it is."""
    columns = _named_columns(header) or [i for i, name in enumerate(header.cells) if name]
    cells = [row.at(column) for column in columns]
    fits = any(cells) and len(row.filled) <= len(header.cells) and not _section(row)
    return Row(row.line, cells) if fits else row


def _check_width(table: Table, row: Row, width: int) -> None:
    if len(row.filled) != width or not row.filled[-1].strip("/"):
        cause = f"expected {width} words, as in the other rows. Mend the row or delete it."
        raise table.error(row, cause)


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
