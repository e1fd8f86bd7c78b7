"""Labelled texts from a table of one text a row."""

import unicodedata
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from synvec.tasks.datasets import table
from synvec.tasks.datasets.table import Column, TableRow, find_column

_LABELS = "labels?|class( index)?|category|sentiment|polarity|target|topic"
_TEXTS = "texts?|sentence|review|tweet|comment|message|content|body|document"


class Text(NamedTuple):
    label: str
    text: str
    split: str | None = None

    @classmethod
    def of(cls, label: str, text: str, split: str | None = None) -> "Text":
        """With single spaces, so that line ends and padding do not change the digest."""
        return cls(label, " ".join(text.split()), split)


@dataclass(frozen=True)
class TextTable:
    text: Column = None
    label: Column = None
    key: str = "task"
    known: Set[str] = frozenset()  # the training table's labels, where this one is held out

    def read(self, path: Path, lines: list[str]) -> tuple[list[Text], list[str]]:
        delimiter = table.choose_delimiter(lines, lambda r: max(self._labelled(r), default=0))
        rows = table.split_records(path, lines, delimiter)
        if delimiter == table.SPACES:  # the first word is the label
            rows = [TableRow(row.line, [row.cells[0], " ".join(row.cells[1:])]) for row in rows]
        if not any(self._labelled(rows)):
            remedy = "Write a label and a text on each row, each label twice or more."
            raise table.no_data(path, rows, remedy)
        start, header = self._header(rows)
        text, label = self._columns(path, header, rows[start:])
        labels = self._recurring(rows[start:], label)
        start = start or next((i for i, r in enumerate(rows) if _folded(r, label) in labels), 0)
        width = len(header.cells) or (2 if table.usual_width(rows)[0] == 2 else None)
        for row in rows[start:]:
            _check(path, row, label, text, width)
            if not (self.known or _folded(row, label) in labels):
                raise row.error(path, "no other row has this label. Mend it, or add more examples.")
        notes = table.skipped_heading(path, rows[:start])
        if width != 2:
            notes.append(f"Labels are from column {label + 1} and texts from column {text + 1}.")
        return [Text.of(_folded(row, label), row.cells[text]) for row in rows[start:]], notes

    def _recurring(self, rows: list[TableRow], column: int) -> set[str]:
        counts = Counter(_folded(row, column) for row in rows if len(row.filled) > 1)
        return {cell for cell, count in counts.items() if cell and count + (cell in self.known) > 1}

    def _labelled(self, rows: list[TableRow]) -> list[int]:
        """For each column, the rows whose cell there could be a label: it is short, and recurs."""
        rows = [row for row in rows if len(row.filled) > 1]
        columns = range(max(table.columns_where(rows, bool), default=-1) + 1)
        found = ({cell for cell in self._recurring(rows, i) if len(cell) < 60} for i in columns)
        return [sum(_folded(row, i) in cells for row in rows) for i, cells in enumerate(found)]

    def _header(self, rows: list[TableRow]) -> tuple[int, TableRow]:
        """A row near the top that names a column, if no cell of it or above it recurs."""
        keys = {key.lower() for key in (self.text, self.label) if isinstance(key, str)}
        wide = [(i, row) for i, row in enumerate(rows[: table.HEADING_ROWS]) if row.filled[1:]]
        for index, row in wide:
            if any(_folded(row, i) in self._recurring(rows, i) for i in range(len(row.cells))):
                break
            is_keyed = keys & set(map(str.lower, row.cells))
            if row.named(rf"(\w+ )?({_LABELS}|{_TEXTS})") or is_keyed or not row.line:
                return index + 1, row
        return 0, table.NO_HEADER

    def _columns(self, path: Path, header: TableRow, rows: list[TableRow]) -> tuple[int, int]:
        """Unnamed, the text is the only prose or the longer of two; the label alone recurs."""
        filled = table.columns_where(rows, bool)
        longest = sorted(filled, key=lambda i: -sum(map(len, {row.at(i) for row in rows})))[:1]
        prose = table.columns_where(rows, lambda cell: len(cell.split()) > 2)
        usual = prose if len(filled) > 2 and prose else longest
        names = map(header.named, ("texts?", _TEXTS, f".* ({_TEXTS})"))
        text = find_column(path, header, f"{self.key}.text", self.text, *names, usual)
        others, counts = [i for i in filled if i != text], self._labelled(rows)
        varied = [i for i in others if len({_folded(row, i) for row in rows}) > 1]
        usual = [i for i in varied if 2 * sum(counts[i : i + 1]) >= len(rows)] or others
        usual = [0] if not header.cells and text == 1 and 0 in usual else usual
        names = map(header.named, ("labels?", _LABELS, f".* ({_LABELS})"))
        return text, find_column(path, header, f"{self.key}.label", self.label, *names, usual)


def _folded(row: TableRow, index: int) -> str:
    """Labels that differ only in case or in how their letters are encoded are the same."""
    return unicodedata.normalize("NFKC", row.at(index)).lower()


def _check(path: Path, row: TableRow, label: int, text: int, width: int | None) -> None:
    if not (row.at(label) and row.at(text)) or label == text or len(row.filled) > (width or 1e9):
        raise row.error(
            path,
            f"expected a label in column {label + 1} and a text in column {text + 1}, in "
            "quotation marks if it holds the delimiter. Mend the row or delete it.",
        )
