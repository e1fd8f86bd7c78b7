"""Labelled texts from a table of one text a row."""

import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from synvec.tasks.datasets.table import (
    HEADING_ROWS,
    SPACES,
    TableRow,
    choose_delimiter,
    no_data,
    skipped_heading,
    split_records,
    usual_width,
)

_LABEL_NAMES = {"label", "labels", "class", "category", "sentiment", "polarity", "target", "topic"}


class Text(NamedTuple):
    label: str
    text: str
    split: str | None = None

    @classmethod
    def of(cls, label: str, text: str, split: str | None = None) -> "Text":
        """With single spaces, so that line ends and padding do not change the digest."""
        return cls(label, " ".join(text.split()), split)


def read_text_table(path: Path, lines: list[str]) -> tuple[list[Text], list[str]]:
    """The longest column holds the texts; the labels' is named so, or has the fewest values."""
    delimiter = choose_delimiter(lines, _count_labelled)
    rows = split_records(lines, delimiter)
    rows = _label_first(rows) if delimiter == SPACES else rows
    if not _count_labelled(rows):
        raise no_data(path, rows, "Write a label and a text on each row, each label twice or more.")
    width, _ = usual_width(rows)
    label, text = _columns(rows)
    counts = Counter(_folded(row, label) for row in rows if len(row.filled) > 1)
    start = _data_start([_folded(row, label) for row in rows], counts)
    _check_rows(path, rows[start:], counts, label, text)
    notes = skipped_heading(path, rows[:start])
    if width > 2:
        notes.append(f"Labels are from column {label + 1} and texts from column {text + 1}.")
    return [Text.of(_folded(row, label), row.cells[text]) for row in rows[start:]], notes


def _cell(row: TableRow, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""


def _folded(row: TableRow, index: int) -> str:
    """Labels that differ only in case or in how their letters are encoded are the same."""
    return unicodedata.normalize("NFKC", _cell(row, index)).lower()


def _data_start(labels: list[str], counts: Counter[str]) -> int:
    """Just below the header or, without a telling one, at the first label that recurs."""
    first = next(index for index, label in enumerate(labels) if counts[label] > 1)
    return next((i + 1 for i in range(first) if labels[i] in _LABEL_NAMES), first)


def _label_first(rows: list[TableRow]) -> list[TableRow]:
    """With spaces alone between cells, the first word is the label."""
    return [TableRow(row.line, [row.cells[0], " ".join(row.cells[1:])]) for row in rows]


def _columns(rows: list[TableRow]) -> tuple[int, int]:
    used = Counter(index for row in rows for index, cell in enumerate(row.cells) if cell)
    columns = sorted(index for index, _ in used.most_common(max(2, usual_width(rows)[0])))
    values = {i: {_folded(row, i) for row in rows} - {""} for i in columns}
    text = max(columns, key=lambda index: sum(map(len, values[index])))
    others = [index for index in columns if index != text]
    heading = rows[:HEADING_ROWS]
    named = [i for i in others if any(_folded(row, i) in _LABEL_NAMES for row in heading)]
    return min(named or others, key=lambda index: len(values[index])), text


def _count_labelled(rows: list[TableRow]) -> int:
    """The rows whose label is short and occurs in another row too."""
    rows = [row for row in rows if len(row.filled) > 1]
    if not rows:
        return 0
    label, _ = _columns(rows)
    counts = Counter(_folded(row, label) for row in rows)
    return sum(count for name, count in counts.items() if count > 1 and 0 < len(name) < 60)


def _check_rows(
    path: Path, rows: list[TableRow], counts: Counter[str], label: int, text: int
) -> None:
    width, _ = usual_width(rows)
    for row in rows:
        if not (_cell(row, label) and _cell(row, text)) or (width == 2 and len(row.filled) > 2):
            raise row.error(
                path,
                f"expected a label in column {label + 1} and a text in column {text + 1}, in "
                "quotation marks if it holds the delimiter. Mend the row or delete it.",
            )
        if counts[_folded(row, label)] == 1:
            raise row.error(path, "no other row has this label. Mend it, or add more examples.")
