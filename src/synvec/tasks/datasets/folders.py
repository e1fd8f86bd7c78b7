"""The data files in a folder, without what systems and authors leave beside them."""

import re
from pathlib import Path, PurePath

from synvec.errors import SynvecError

_PAPERWORK = ("readme", "license", "licence", "contributing", "metadata", "thumbs", "desktop")
_NOT_DATA = {".md", ".json", ".xml", ".pdf", ".log", ".py", ".ini", ".db"}
_SPLIT_NAME = re.compile(
    r"(?<![a-z])((?P<train>train(ing)?)|(?P<dev>dev|val(id(ation)?)?|testa)|(?P<test>testb?))(?![a-z])"
)


def is_data(relative: PurePath) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)
    paperwork = any(piece in _PAPERWORK for piece in relative.name.lower().split("."))
    return not (hidden or paperwork or relative.suffix.lower() in _NOT_DATA)


def visible_files(path: Path) -> list[Path]:
    """The file itself, or the data files anywhere under a folder, in order of name."""
    if not path.is_dir():
        return [path]
    files = [file for file in path.rglob("*") if file.is_file() and is_data(file.relative_to(path))]
    if not files:
        raise SynvecError(f"{path} holds no data files. Give a file, or a folder that has some.")
    return sorted(files)


def split_named(relative: PurePath) -> str | None:
    """train, dev or test, if the file's name or else one of its folders' names says so."""
    for part in reversed(relative.parts):
        if found := list(_SPLIT_NAME.finditer(part.lower())):
            return next(split for split, text in found[-1].groupdict().items() if text)
    return None
