"""The data files in a folder, without what systems and authors leave beside them."""

from pathlib import Path, PurePath

from synvec.errors import SynvecError

_PAPERWORK = ("readme", "license", "licence", "contributing", "metadata", "thumbs", "desktop")
_NOT_DATA = {".md", ".json", ".xml", ".pdf", ".log", ".py", ".ini", ".db"}


def is_data(relative: PurePath) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)
    paperwork = relative.name.lower().partition(".")[0] in _PAPERWORK
    return not (hidden or paperwork or relative.suffix.lower() in _NOT_DATA)


def visible_files(path: Path) -> list[Path]:
    """The file itself, or the data files anywhere under a folder, in order of name."""
    if not path.is_dir():
        return [path]
    files = [file for file in path.rglob("*") if file.is_file() and is_data(file.relative_to(path))]
    if not files:
        raise SynvecError(f"{path} holds no data files. Give a file, or a folder that has some.")
    return sorted(files)
