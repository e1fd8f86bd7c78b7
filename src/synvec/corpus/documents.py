"""A corpus's documents. Each is a range of sentences with a row of metadata."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from synvec.conditions import Condition, sortable
from synvec.disk.store import CacheEntry
from synvec.errors import SynvecError

Metadata = dict[str, str]

# The key of a document's file, which no column can have. The file's name is not stored, since it
# may change.
FILE_NUMBER = ""
MAX_VALUE_CHARACTERS = 200
_FILE = "documents.jsonl"
_VALUES_SHOWN = 12


def write_documents(folder: Path, documents: Iterable[tuple[int, Metadata]]) -> None:
    """Append each document's first sentence and its metadata."""
    with (folder / _FILE).open("a", encoding="ascii") as stream:
        stream.writelines(json.dumps(document) + "\n" for document in documents)


@dataclass(frozen=True)
class Documents:
    bounds: np.ndarray  # [documents + 1]: the sentence at which each begins, and the last one's end
    columns: dict[str, list[str]]  # a missing value is empty

    @classmethod
    def of(cls, transcript: CacheEntry, files: Sequence[Path]) -> "Documents":
        """Load the documents that were written beside the transcript of these files."""
        starts: list[int] = []
        columns: dict[str, list[str]] = {}
        with (transcript.path / _FILE).open("rb") as stream:
            for start, metadata in map(json.loads, stream):
                for name, value in _with_file_names(metadata, files).items():
                    values = columns.setdefault(name, [])
                    _pad(values, len(starts))
                    values.append(value)
                starts.append(start)
        for values in columns.values():
            _pad(values, len(starts))
        return cls(np.array([*(starts or [0]), transcript.facts["n_sentences"]]), columns)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def sizes(self) -> np.ndarray:
        """Return the number of sentences in each document."""
        return np.diff(self.bounds)

    def column(self, name: str) -> list[str]:
        """Return the column that has exactly this name, or else has it in any case."""
        alike = [own for own in self.columns if own.casefold() == name.casefold()]
        if not alike:
            known = f"They have: {', '.join(self.columns)}." if self.columns else "They have none."
            raise SynvecError(f"The documents have no column {name}. {known}")
        return self.columns[name if name in alike else alike[0]]

    def meeting(
        self, conditions: Sequence[Condition], among: np.ndarray | None = None
    ) -> np.ndarray:
        """Return which documents have text and meet all conditions. It is an error if none does."""
        chosen = self.sizes > 0 if among is None else among
        for condition in conditions:
            values = self.column(condition.key)
            meets = np.fromiter(map(cache(condition.holds), values), bool, len(values))
            if not (chosen & meets).any():
                found = self.listing(condition.key, chosen)
                raise SynvecError(f"No document meets {', '.join(map(str, conditions))}. {found}")
            chosen = chosen & meets
        return chosen

    def counts(self, name: str, chosen: np.ndarray) -> dict[str, int]:
        """Count the chosen documents that have each value, from the lowest value."""
        found = Counter(compress(self.column(name), chosen))
        return {value: found[value] for value in sorted(found, key=sortable)}

    def listing(self, name: str, chosen: np.ndarray) -> str:
        """Describe a column's values in a sentence, for an error message."""
        counts = self.counts(name, chosen)
        values = [f"{value or 'an empty value'} ({count:,})" for value, count in counts.items()]
        if len(values) > _VALUES_SHOWN:
            values[_VALUES_SHOWN // 2 : -_VALUES_SHOWN // 2] = ["..."]
        return f"The values of {name}, with their numbers of documents, are: {', '.join(values)}."


def _pad(values: list[str], length: int) -> None:
    values += [""] * (length - len(values))


def _with_file_names(metadata: Metadata, files: Sequence[Path]) -> Metadata:
    if FILE_NUMBER not in metadata:
        return metadata
    file = files[int(metadata.pop(FILE_NUMBER))].absolute()
    return {"file": file.name, "folder": file.parent.name} | metadata
