"""Labelled texts from a table of one text a row."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from synvec.disk.records import unlisted
from synvec.disk.table import Column, Row, Table
from synvec.errors import SynvecError
from synvec.tasks.datasets.table import first_width, no_data, skipped_heading

_LABELS = "labels?|class( index)?|category|sentiment|polarity|target|topic"
_TEXTS = "texts?|sentence|review|tweet|comment|message|content|body|document"
_is_id = re.compile(r"[!-~]*\d[!-~]*").fullmatch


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
    quoted: bool | str | None = None
    encoding: str | None = None
    known: Set[str] = frozenset()  # the training table's labels, where this one is held out

    def read(self, path: Path, lines: Iterable[str]) -> tuple[list[Text], list[str]]:
        table = Table(
            path,
            lines,
            self._is_header,
            fewest_columns=2,
            space_splits=1,  # the first word is the label
            key=self.key,
            quoted=self.quoted,
            encoding=self.encoding,
        )
        named = self._columns(table, table.header) if table.header.cells else None
        rows = list(table.rows(named))
        if not (full := [row for row in rows if row.filled[1:]]):
            raise no_data(table, rows, "Write a label and a text on each row.")
        filled = first_width(full)
        example = next(row for row in full if len(row.filled) == filled)
        label, text = named or self._columns(table, example)
        counts = Counter([*self.known, *(_folded(row.at(label)) for row in full)])
        # Titles, and a header whose names tell nothing, have no label that recurs.
        above = [] if named else rows[: rows.index(example) + 1]
        start = len(list(takewhile(lambda row: counts[_folded(row.at(label))] < 2, above)))
        width = max(len(table.header.cells) or example.end, label + 1, text + 1)
        for row in rows[start:]:
            if not (row.at(label) and row.at(text)) or label == text or row.end > width:
                raise table.error(
                    row,
                    f"expected a label in column {label + 1} and a text in column {text + 1}, in "
                    "quotation marks if it holds the delimiter. Mend the row or delete it.",
                )
            if not self.known and counts[_folded(row.at(label))] < 2:
                raise table.error(
                    row,
                    f"no other row has this label. Add examples or, if column {label + 1} holds "
                    f"no labels, set {self.key}.label and {self.key}.text.",
                )
        texts = [Text.of(_folded(row.at(label)), unlisted(row.at(text))) for row in rows[start:]]
        if self.text is None and all(_is_id(found.text) for found in texts):
            raise SynvecError(f"{path} has no texts in column {text + 1}. Set {self.key}.text.")
        notes = skipped_heading(table, rows[:start])
        if width > 2:
            notes.append(f"Labels are from column {label + 1} and texts from column {text + 1}.")
        return texts, notes

    def _is_header(self, row: Row) -> object:
        is_keyed = row.called(self.text) or row.called(self.label)
        return row.filled[1:] and (is_keyed or row.named(rf"(\w+ )?({_LABELS})|{_TEXTS}"))

    def _columns(self, table: Table, example: Row) -> tuple[int, int]:
        """Two columns without a header are a label and a text. A header must name the text."""
        columns = table.columns(example)
        pair = columns if len(columns) == 2 else []
        unnamed = [] if table.header.cells else pair[1:]
        names = map(table.header.named, ("texts?", _TEXTS, f".* ({_TEXTS})"))
        text = table.column(f"{self.key}.text", self.text, *names, unnamed)
        names = map(table.header.named, ("labels?", _LABELS, f".* ({_LABELS})"))
        other = [column for column in pair if column != text]
        return table.column(f"{self.key}.label", self.label, *names, other), text


def _folded(label: str) -> str:
    """Labels that differ only in case or in how their letters are encoded are the same."""
    return unicodedata.normalize("NFKC", label).lower()
