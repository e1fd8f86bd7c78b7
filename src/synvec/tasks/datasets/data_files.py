"""Finding a data set's files in a folder, and the split (train, dev or test) of each."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from synvec.corpus.readers.base import is_visible, walk
from synvec.disk.text import check_encoding, read_lines
from synvec.errors import SynvecError

_ACCOMPANYING_NAMES = (
    "readme",
    "license",
    "licence",
    "contributing",
    "metadata",
    "thumbs",
    "desktop",
)
_ACCOMPANYING_SUFFIXES = {".md", ".json", ".xml", ".pdf", ".log", ".py", ".ini", ".db"}
_SPLIT_NAME = re.compile(
    r"(?<![a-z])(?:(?P<train>train(ing)?)|(?P<dev>dev|val(id(ation)?)?|testa)|(?P<test>testb?))(?![a-z])"
)


@dataclass(frozen=True)
class Encoding:
    """The encoding of a task's files, and the key that sets it."""

    name: str | None = None  # None is UTF-8
    key: str = "encoding"

    def __post_init__(self) -> None:
        check_encoding(self.key, self.name)

    def lines(self, path: Path) -> list[str]:
        return list(read_lines(path, self.name, self.key))


UTF8 = Encoding()


def is_data(relative: PurePath) -> bool:
    """Tell data from what systems and authors leave beside it, such as a README."""
    hidden = not all(map(is_visible, relative.parts)) or relative.name.startswith("~$")
    accompanies = any(piece in _ACCOMPANYING_NAMES for piece in relative.name.lower().split("."))
    return not (hidden or accompanies or relative.suffix.lower() in _ACCOMPANYING_SUFFIXES)


def visible_files(path: Path) -> list[Path]:
    """Return the file itself, or the data files anywhere under a folder, in order of name."""
    if not path.is_dir():
        return [path]
    files = [file for file in walk(path) if file.is_file() and is_data(file.relative_to(path))]
    if not files:
        raise SynvecError(f"{path} holds no data files. Give a file, or a folder that has some.")
    return files


def files_by_split(files: list[Path], key: str) -> dict[str, Path]:
    """Return the files by the splits in their names. A single file is the test split."""
    if len(files) == 1:
        return {"test": files[0]}
    splits = [split_named(PurePath(file.name)) or "" for file in files]
    if "" in splits or len(set(splits)) < len(splits):
        raise SynvecError(
            f"{files[0].parent} must hold one file for each split, with train, dev or test in its "
            f"name, and it holds {', '.join(file.name for file in files):.300}. Check {key}.path."
        )
    return dict(zip(splits, files, strict=True))


def split_named(relative: PurePath) -> str | None:
    """Return train, dev or test, if the name of the file or else of one of its folders says so."""
    for part in reversed(relative.parts):
        if found := list(_SPLIT_NAME.finditer(part.lower())):
            return found[-1].lastgroup
    return None
