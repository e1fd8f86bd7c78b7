"""A data set's files: which of a folder's are data, the split of each, and their encoding."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from synvec.corpus.readers.sources import is_visible, walk
from synvec.disk.text import check_encoding, read_lines
from synvec.errors import SynvecError

_PAPERWORK = ("readme", "license", "licence", "contributing", "metadata", "thumbs", "desktop")
_NOT_DATA = {".md", ".json", ".xml", ".pdf", ".log", ".py", ".ini", ".db"}
_SPLIT_NAME = re.compile(
    r"(?<![a-z])((?P<train>train(ing)?)|(?P<dev>dev|val(id(ation)?)?|testa)|(?P<test>testb?))(?![a-z])"
)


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


def is_data(relative: PurePath) -> bool:
    """False for what systems and authors leave beside the data."""
    hidden = not all(map(is_visible, relative.parts)) or relative.name.startswith("~$")
    paperwork = any(piece in _PAPERWORK for piece in relative.name.lower().split("."))
    return not (hidden or paperwork or relative.suffix.lower() in _NOT_DATA)


def visible_files(path: Path) -> list[Path]:
    """The file itself, or the data files anywhere under a folder, in order of name."""
    if not path.is_dir():
        return [path]
    files = [file for file in walk(path) if file.is_file() and is_data(file.relative_to(path))]
    if not files:
        raise SynvecError(f"{path} holds no data files. Give a file, or a folder that has some.")
    return files


def split_named(relative: PurePath) -> str | None:
    """train, dev or test, if the file's name or else one of its folders' names says so."""
    for part in reversed(relative.parts):
        if found := list(_SPLIT_NAME.finditer(part.lower())):
            return next(split for split, text in found[-1].groupdict().items() if text)
    return None
