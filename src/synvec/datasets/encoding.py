"""The encoding of a data set's files, with the setting that changes it."""

from dataclasses import dataclass
from pathlib import Path

from synvec.text import check_encoding, read_lines


@dataclass(frozen=True)
class Encoding:
    name: str | None = None  # None is UTF-8
    key: str = "encoding"

    def __post_init__(self) -> None:
        check_encoding(self.key, self.name)

    def lines(self, path: Path) -> list[str]:
        return list(read_lines(path, self.name, self.key))


UTF8 = Encoding()
