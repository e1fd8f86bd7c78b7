"""Reading JSON Lines with one document a line, whose text is in one field."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synvec.corpus.documents import Metadata
from synvec.corpus.flaws import Flaws
from synvec.corpus.readers.base import ENCODING_KEY
from synvec.corpus.readers.records import Records
from synvec.disk.cells import scalars, value_at
from synvec.disk.table_reader import json_record
from synvec.disk.text import read_lines


class JsonlCorpus(Records):
    suffixes = (".jsonl", ".ndjson", ".json")

    def reader_settings(self) -> dict[str, Any]:
        return {"format": "jsonl", **super().reader_settings()}

    def records(self, path: Path, flaws: Flaws) -> Iterator[tuple[str, str, Metadata]]:
        for number, line in enumerate(read_lines(path, self.encoding, ENCODING_KEY), start=1):
            place = f"{path}, line {number}"
            content = line.lstrip("\ufeff").strip()
            try:
                if content:
                    yield place, *self._text_and_metadata(json_record(content))
            except ValueError as problem:
                flaws.malformed("line", place, str(problem))

    def _text_and_metadata(self, record: dict[str, Any]) -> tuple[str, Metadata]:
        text = value_at(record, self.field)
        if not isinstance(text, str):
            keys = ", ".join(map(repr, record))[:200]
            raise ValueError(f"there is no text at corpus.field={self.field} (the keys are {keys})")
        metadata = dict(scalars(record))
        metadata.pop(self.field, None)
        return text, metadata
