"""JSON Lines: one document a line, with its text in one field."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synvec.corpus.documents import Metadata
from synvec.corpus.flaws import Flaws
from synvec.corpus.readers.base import ENCODING_KEY
from synvec.corpus.readers.records import Records
from synvec.disk.records import json_record
from synvec.disk.text import read_lines


class JsonlCorpus(Records):
    suffixes = (".jsonl", ".ndjson", ".json")

    def reader_settings(self) -> dict[str, Any]:
        return {"format": "jsonl", **super().reader_settings()}

    def records(self, path: Path, flaws: Flaws) -> Iterator[tuple[str, str, Metadata]]:
        for number, line in enumerate(read_lines(path, self.encoding, ENCODING_KEY), start=1):
            if record := line.lstrip("\ufeff").strip():
                try:
                    text = _text_at(fields := json_record(record), self.field)
                    others = {name: x for name, x in _scalars(fields) if name != self.field}
                    yield f"{path}, line {number}", text, others
                except ValueError as problem:
                    flaws.malformed("line", f"{path}, line {number}", str(problem))


def _text_at(record: dict[str, Any], field: str) -> str:
    value: Any = record
    for key in [field] if field in record else field.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    if not isinstance(value, str):
        keys = ", ".join(map(repr, record))[:200]
        raise ValueError(f"there is no text at corpus.field={field} (the keys are {keys})")
    return value


def _scalars(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _scalars(value, f"{prefix}{name}.")
        elif value is not None and not isinstance(value, list):
            yield prefix + name, value if isinstance(value, str) else json.dumps(value)
