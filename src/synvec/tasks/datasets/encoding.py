"""The encoding of a data set's files, with the setting that changes it."""

from dataclasses import dataclass
from pathlib import Path

from synvec.errors import SynvecError
from synvec.text import check_encoding, read_lines


@dataclass(frozen=True)
class Encoding:
    name: str | None = None  # None is UTF-8
    key: str = "encoding"

    def __post_init__(self) -> None:
        check_encoding(self.key, self.name)

    def lines(self, path: Path) -> list[str]:
        return list(read_lines(path, self.name, self.key))

    def decode(self, content: bytes, where: str) -> str:
        """For text that is no file of its own, such as a member of an archive."""
        try:
            return content.decode(self.name or "utf-8-sig")
        except UnicodeError as error:
            raise SynvecError(
                f"{where} is not valid {self.name or 'UTF-8'}. Name its encoding, such as "
                f"{self.key}=cp1252."
            ) from error


UTF8 = Encoding()
