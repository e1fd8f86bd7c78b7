"""Reading labelled texts from a table with one text a row."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from synvec.disk.cells import join_saved_list
from synvec.disk.table_reader import Row, Table
from synvec.errors import SynvecError
from synvec.tasks.datasets.columns import (
    Column,
    find_column,
    matching,
    skip_titles,
    table_width,
    typical_row,
)

_LABEL = "labels?|class( index)?|category|sentiment|polarity|target|topic"
_TEXT = "texts?|sentence|review|tweet|comment|message|content|body|document"
_ID = re.compile(r"[!-~]*\d[!-~]*")


class Text(NamedTuple):
    label: str
    text: str
    split: str | None = None

    @classmethod
    def of(cls, label: str, text: str, split: str | None = None) -> "Text":
        """Make a text with single spaces, so that padding does not change the data's digest."""
        return cls(label, " ".join(text.split()), split)


@dataclass(frozen=True)
class TextTable:
    """The user's keys for a table of labelled texts."""

    text: Column = None
    label: Column = None
    key: str = "task"
    quoted: bool | str | None = None
    encoding: str | None = None

    def read(
        self, path: Path, lines: Iterable[str], training_labels: Set[str] = frozenset()
    ) -> tuple[list[Text], list[str]]:
        """Return the texts, and notes on how they were read.

        A dev or test table is given the `training_labels`, since it may have each label only once.
        """

        def is_rare(row: Row) -> bool:
            return counts[_normalized(row.at(label))] < 2

        table = Table(
            path,
            lines,
            self._is_header,
            self.key,
            min_columns=2,
            max_splits=1,  # the first word is the label
            quoted=self.quoted,
            encoding=self.encoding,
        )
        named = self._columns(table, table.header) if table.header.cells else None
        rows = list(table.rows(named))
        typical = typical_row(table, rows, "Write a label and a text on each row.")
        label, text = named or self._columns(table, typical)
        counts = Counter([*training_labels, *(_normalized(row.at(label)) for row in rows)])
        # A title, or a header of unknown names, has no label that recurs.
        rows, notes = skip_titles(table, rows, lambda r: r.line <= typical.line and is_rare(r))
        width = max(table_width(table, typical), label + 1, text + 1)
        for row in rows:
            if not (row.at(label) and row.at(text)) or label == text or any(row.cells[width:]):
                raise table.error(
                    row,
                    f"expected a label in column {label + 1} and a text in column {text + 1}, in "
                    "quotation marks if it holds the delimiter. Mend the row or delete it.",
                )
            if is_rare(row) and not training_labels:
                raise table.error(
                    row,
                    f"no other row has this label. Add examples or, if column {label + 1} holds "
                    f"no labels, set {self.key}.label and {self.key}.text.",
                )
        texts = [Text.of(_normalized(r.at(label)), join_saved_list(r.at(text))) for r in rows]
        if self.text is None and all(_ID.fullmatch(found.text) for found in texts):
            raise SynvecError(f"{path} has no texts in column {text + 1}. Set {self.key}.text.")
        if width > 2:
            notes.append(f"Labels are from column {label + 1} and texts from column {text + 1}.")
        return texts, notes

    def _is_header(self, row: Row) -> object:
        is_given = row.named(self.text) or row.named(self.label)
        return len(row.filled) > 1 and (is_given or matching(row, rf"(\w+ )?({_LABEL})|{_TEXT}"))

    def _columns(self, table: Table, first_row: Row) -> tuple[int, int]:
        """Return the columns of the labels and of the texts. Two unnamed ones are in that order."""
        columns = first_row.data_columns()
        two = columns if len(columns) == 2 else []
        second = [] if table.header.cells else two[1:]
        text = find_column(table, "text", self.text, ["texts?", _TEXT, f".* ({_TEXT})"], second)
        other = [column for column in two if column != text]
        label = find_column(
            table, "label", self.label, ["labels?", _LABEL, f".* ({_LABEL})"], other
        )
        return label, text


def _normalized(label: str) -> str:
    """Return one spelling for labels that differ only in case or in their Unicode form."""
    return unicodedata.normalize("NFKC", label).lower()
