"""From `corpus.path` (a file, a folder or a glob) to files, in an order that never varies."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from synvec.errors import SynvecError

_LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_SUFFIXES = re.compile(r"(\.(txt|text|conll[ux]?|jsonl?|ndjson|xml|gz|bz2|xz))+$", re.IGNORECASE)


def matches(pattern: str) -> list[Path]:
    """What the pattern names. A file that exists is taken as it is, even with `[` in its name."""
    expanded = os.path.expanduser(pattern)  # noqa: PTH111 - Path's raises for an unknown user
    if os.path.lexists(expanded):
        return [Path(expanded)]
    found = sorted(map(Path, glob.glob(expanded, recursive=True)))  # noqa: PTH207 - may be absolute
    found = [path for path in found if not any(map(_is_own_output, [path, *path.parents]))] or found
    if not found:
        raise SynvecError(
            f"There is no file at {pattern} (seen from {Path.cwd()}). "
            "Set corpus.path to a file, a folder or a glob."
        )
    return found


def files_in(path: Path, suffixes: Collection[str] = ()) -> list[Path]:
    """The file itself or a folder's visible files: those with one of the suffixes, if any has."""
    if not path.is_dir():
        return [_regular(path)]
    files = list(walk(path))
    typical = [file for file in files if any(part.lower() in suffixes for part in file.suffixes)]
    return list(map(_regular, typical or files))


def short_name(pattern: str) -> str:
    """`data/My Novels/*.txt.gz` gives `my-novels`."""
    for part in reversed(Path(pattern).parts):
        if words := re.findall(r"[^\W_]+", _SUFFIXES.sub("", part).lower()):
            return "-".join(words)[:24].rstrip("-")
    return "corpus"


def walk(folder: Path) -> Iterator[Path]:
    """The visible files anywhere under a folder, in order of name."""
    try:
        children = sorted(child for child in folder.iterdir() if is_visible(child.name))
    except OSError as error:
        raise SynvecError(f"Cannot read {folder}: {error.strerror}. Check the path.") from error
    for child in children:
        if not child.is_dir():
            yield child
        elif not _is_own_output(child):
            yield from walk(child)


def twins(files: list[Path]) -> list[list[Path]]:
    """The files that differ only in a suffix that names a format, as `a.txt` and `a.json` do."""
    by_stem = defaultdict(list)
    for file in files:
        by_stem[file.parent, _SUFFIXES.sub("", file.name)].append(file)
    return [own for own in by_stem.values() if len(own) > 1]


def is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in _LITTER


def _is_own_output(folder: Path) -> bool:
    """A report, or one of the folders in an `output_dir`."""
    if folder.name in ("prepared", "runs", "sentences", "studies", "sweeps"):
        signs = "prepared/.*.lock", "runs/*/run.json", "sweeps/*/multirun.yaml"
        return any(next(folder.parent.glob(sign), None) for sign in signs)
    return (folder / "figures" / ".figures.json").is_file()


def _regular(path: Path) -> Path:
    if not path.is_file():
        raise SynvecError(
            f"{path} is not a regular file (a pipe, a device or a broken link?). A corpus is read "
            "twice, so save it to a file and set corpus.path to that."
        )
    return path
