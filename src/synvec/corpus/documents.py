"""A corpus's documents. Each is a range of sentences with a row of metadata."""

import json
import logging
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from synvec.conditions import Condition
from synvec.corpus.columns import Column
from synvec.disk.store import CacheEntry
from synvec.disk.table_reader import caseless
from synvec.errors import SynvecError

Metadata = dict[str, str]

# The key of a document's file, which no column can have. The file's name is not stored, since it
# may change.
FILE_NUMBER = ""
MAX_VALUE_CHARACTERS = 200
_FILE = "documents.jsonl"
_VALUES_SHOWN = 12

log = logging.getLogger(__name__)


def write_documents(folder: Path, documents: Iterable[tuple[int, Metadata]]) -> None:
    """Append each document's first sentence and its metadata."""
    with (folder / _FILE).open("a", encoding="ascii") as stream:
        stream.writelines(json.dumps(document) + "\n" for document in documents)


@dataclass(frozen=True)
class Documents:
    bounds: np.ndarray  # [documents + 1]: the sentence at which each begins, and the last one's end
    columns: dict[str, dict[int, str]]  # each column's cells by document, without the empty ones
    date_format: str | None = None
    _typed: dict[str, Column] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, transcript: CacheEntry, files: Sequence[Path], date_format: str | None
    ) -> "Documents":
        """Load the documents that were written beside the transcript of these files."""
        names = {
            str(number): {"file": file.name, "folder": file.absolute().parent.name}
            for number, file in enumerate(files)
        }
        starts: list[int] = []
        columns: dict[str, dict[int, str]] = defaultdict(dict)
        with (transcript.path / _FILE).open("rb") as stream:
            for number, (start, metadata) in enumerate(map(json.loads, stream)):
                file_names = names.get(metadata.pop(FILE_NUMBER, None), {})
                for name, cell in (file_names | metadata).items():
                    if cell := cell.strip():
                        columns[name][number] = sys.intern(cell)  # most cells repeat
                starts.append(start)
        bounds = np.array([*(starts or [0]), transcript.facts["n_sentences"]])
        return cls(bounds, dict(columns), date_format)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def sizes(self) -> np.ndarray:
        """Return the number of sentences in each document."""
        return np.diff(self.bounds)

    def column(self, name: str) -> Column:
        """Return the column that has exactly this name, or else has it in any case."""
        names = [name] if name in self.columns else self.columns
        for own in names:
            if caseless(own) == caseless(name):
                return self._column(own).checked
        known = ", ".join(self.columns) or "none"
        raise SynvecError(f"The documents have no column {name}. They have: {known:.500}.")

    def metadata(self, document: int) -> dict[str, Any]:
        """Return a document's typed values, under the names of the columns that it fills."""
        return {
            name: self._column(name).value_of.get(cells[document])
            for name, cells in self.columns.items()
            if document in cells
        }

    def meeting(
        self, conditions: Sequence[Condition], among: np.ndarray | None = None
    ) -> np.ndarray:
        """Return which documents have text and meet all conditions. It is an error if none does."""
        chosen = self.sizes > 0 if among is None else among
        for condition in conditions:
            column = self.column(condition.key)
            cells = set.intersection(*(column.cells_that(*own) for own in condition.comparisons))
            meets = np.array([column.cells.get(number) in cells for number in range(len(self))])
            if not (chosen & meets).any():
                found = self.listing(condition.key, chosen)
                raise SynvecError(f"No document meets {', '.join(map(str, conditions))}. {found}")
            chosen = chosen & meets
        return chosen

    def report(self, taken: np.ndarray, names: Iterable[str]) -> None:
        """Say how many documents were taken, and how many lack a value in each named column."""
        has_text = self.sizes > 0
        sentences = [f"Took {taken.sum():,} of {has_text.sum():,} documents."]
        for name in dict.fromkeys(names):
            lacking = list(compress(self.column(name).values, has_text & ~taken)).count(None)
            sentences.append(f"{lacking:,} lacked a value of {name}.")
        log.info(" ".join(sentences))

    def listing(self, name: str, chosen: np.ndarray) -> str:
        """Describe a column's values in a sentence, for an error message."""
        counts = Counter(compress(self.column(name).values, chosen))
        del counts[None]
        values = [f"{value} ({counts[value]:,})" for value in sorted(counts)]
        if len(values) > _VALUES_SHOWN:
            values[_VALUES_SHOWN // 2 : -_VALUES_SHOWN // 2] = ["..."]
        listed = ", ".join(values) or "none"
        return f"The values of {name}, with their numbers of documents, are: {listed}."

    def _column(self, name: str) -> Column:
        if name not in self._typed:
            self._typed[name] = Column(name, self.columns[name], len(self), self.date_format)
        return self._typed[name]
