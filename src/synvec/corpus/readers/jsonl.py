"""JSON Lines: one document a line, with its text in one field."""

import json
import re
from collections.abc import Iterator
from typing import Any

from synvec.corpus.flaws import OVERLONG_TOKEN, Flaws
from synvec.corpus.readers.base import ENCODING_KEY
from synvec.corpus.readers.running_text import RunningText
from synvec.corpus.tokenize.passages import without_overlong_tokens
from synvec.errors import SynvecError
from synvec.text import read_lines

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")  # half an emoji, as in truncated web text
_CARRIAGE_RETURN = re.compile("\r\n?")


class JsonlCorpus(RunningText):
    suffixes = (".jsonl", ".ndjson", ".json")

    def __init__(self, *, field: str, **shared: Any) -> None:
        super().__init__(**shared)
        if not isinstance(field, str) or not field:
            raise SynvecError(f"corpus.field must be a key of the records; got {field!r}.")
        self.field = field

    def reader_settings(self) -> dict[str, Any]:
        return {"format": "jsonl", "field": self.field, **super().reader_settings()}

    def texts(self, flaws: Flaws, threads: int) -> Iterator[str]:
        for path in self.files():
            for number, line in enumerate(read_lines(path, self.encoding, ENCODING_KEY), start=1):
                if record := line.lstrip("\ufeff").strip():
                    yield self._document(record, f"{path}, line {number}", flaws) + "\n\n"

    def _document(self, line: str, place: str, flaws: Flaws) -> str:
        try:
            text = _text_at(_record(line), self.field)
        except ValueError as problem:
            flaws.malformed("line", place, str(problem))
            return ""
        text = _CARRIAGE_RETURN.sub("\n", _LONE_SURROGATE.sub("\ufffd", text))
        return without_overlong_tokens(
            text, lambda _: flaws.malformed("token", place, OVERLONG_TOKEN)
        )


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "nested too deeply or too large")
        raise ValueError(f"the line is not one whole JSON object ({reason})") from error
    if not isinstance(record, dict):
        raise ValueError("the line is not a JSON object, as each must be in JSON Lines")
    return record


def _text_at(record: dict[str, Any], field: str) -> str:
    value: Any = record
    for key in [field] if field in record else field.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    if not isinstance(value, str):
        keys = ", ".join(map(repr, record))[:200]
        raise ValueError(f"there is no text at corpus.field={field} (the keys are {keys})")
    return value
