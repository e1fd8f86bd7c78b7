"""What tables and JSON Lines share: each record is a document, with its text in one field."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synvec.corpus.documents import FILE_NUMBER, MAX_VALUE_CHARACTERS, Metadata
from synvec.corpus.flaws import OVERLONG_TOKEN, Flaws
from synvec.corpus.readers.running_text import RunningText
from synvec.corpus.tokenize.passages import without_overlong_tokens
from synvec.errors import SynvecError

LONE_SURROGATE = re.compile("[\ud800-\udfff]")  # half an emoji, as in truncated web text
_CARRIAGE_RETURN = re.compile("\r\n?")


class Records(RunningText):
    def __init__(self, *, field: str, **shared: Any) -> None:
        super().__init__(**shared)
        if not isinstance(field, str) or not field:
            raise SynvecError(
                f"corpus.field must be the name of a key or a column; got {field!r}. Quote a name "
                "that is a number, as in \"corpus.field='0'\"."
            )
        self.field = field

    @abstractmethod
    def records(self, path: Path, flaws: Flaws) -> Iterator[tuple[str, str, Metadata]]:
        """Yield each document's place in the file (for messages), its text and its other fields."""

    def reader_settings(self) -> dict[str, Any]:
        return {"field": self.field, **super().reader_settings()}

    def texts(self, flaws: Flaws, threads: int) -> Iterator[str | Metadata]:
        for number, path in enumerate(self.files()):
            for place, text, fields in self.records(path, flaws):
                metadata = {
                    name: value[:MAX_VALUE_CHARACTERS]
                    for name, value in fields.items()
                    if name and value
                }
                yield {FILE_NUMBER: str(number)} | metadata
                yield _cleaned(text, place, flaws) + "\n\n"


def _cleaned(text: str, place: str, flaws: Flaws) -> str:
    text = _CARRIAGE_RETURN.sub("\n", LONE_SURROGATE.sub("\ufffd", text))
    return without_overlong_tokens(text, lambda _: flaws.malformed("token", place, OVERLONG_TOKEN))
