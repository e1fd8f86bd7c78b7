"""A corpus in the user's own files, which `corpus.path` names as a file, a folder or a glob."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from synvec.corpus.base import Corpus
from synvec.disk.files import reading
from synvec.disk.text import check_encoding
from synvec.errors import SynvecError

ENCODING_KEY = "corpus.encoding"
_LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_SUFFIXES = re.compile(r"(\.(txt|text|conll[ux]?|jsonl?|ndjson|xml|gz|bz2|xz))+$", re.IGNORECASE)


class FileCorpus(Corpus):
    # A folder with such files is read for them alone, and not for its README or index.
    suffixes: ClassVar[tuple[str, ...]] = ()

    def __init__(self, *, path: str | Path | None, encoding: str | None, **shared: Any) -> None:
        if path in (None, "") or isinstance(path, list | dict):
            raise SynvecError("Set corpus.path to your corpus: one file, folder or glob.")
        check_encoding(ENCODING_KEY, encoding)
        self.path = self.origin = str(path)
        self.name = _short_name(self.path)
        self.encoding = encoding
        self._shared = shared  # for reading the same text in another format
        super().__init__(**shared)

    def files(self) -> list[Path]:
        found = [file for match in _matches(self.path) for file in self._files_in(match)]
        if not found:
            raise SynvecError(f"There are no files in {self.path}. Check corpus.path.")
        for file in found:
            if not file.is_file():
                raise SynvecError(
                    f"{file} is not a regular file (a pipe, a device or a broken link?). A corpus "
                    "is read twice, so save it to a file and set corpus.path to that."
                )
        return list(dict.fromkeys(found))  # `**` matches a folder and also what it holds

    def _files_in(self, path: Path) -> list[Path]:
        """Return the file itself, or a folder's files: those with one of the suffixes, if any."""
        files = list(walk(path)) if path.is_dir() else [path]
        typical = [
            file for file in files if any(part.lower() in self.suffixes for part in file.suffixes)
        ]
        return typical or files


def walk(folder: Path) -> Iterator[Path]:
    """Yield the visible files anywhere under a folder, in order of name."""
    with reading(folder):
        children = sorted(child for child in folder.iterdir() if is_visible(child.name))
    for child in children:
        if not child.is_dir():
            yield child
        elif not _is_own_output(child):
            yield from walk(child)


def twins(files: list[Path]) -> list[list[Path]]:
    """Group the files whose names differ only by a format, as `a.txt` and `a.txt.gz` do."""
    by_stem = defaultdict(list)
    for file in files:
        by_stem[file.parent, _SUFFIXES.sub("", file.name)].append(file)
    return [group for group in by_stem.values() if len(group) > 1]


def is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in _LITTER


def _matches(pattern: str) -> list[Path]:
    """Return what the pattern names. A path that exists is no glob, even with `[` in its name."""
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


def _short_name(pattern: str) -> str:
    """Name a corpus after its path: `data/My Novels/*.txt.gz` gives `my-novels`."""
    for part in reversed(Path(pattern).parts):
        if words := re.findall(r"[^\W_]+", _SUFFIXES.sub("", part).lower()):
            return "-".join(words)[:24].rstrip("-")
    return "corpus"


def _is_own_output(folder: Path) -> bool:
    """Return whether a folder is a report, or one of those in an `output_dir`."""
    if folder.name in ("prepared", "runs", "sentences", "studies", "sweeps"):
        signs = "prepared/.*.lock", "runs/*/run.json", "sweeps/*/multirun.yaml"
        return any(next(folder.parent.glob(sign), None) for sign in signs)
    return (folder / "figures" / ".figures.json").is_file()
