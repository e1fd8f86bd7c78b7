"""The public data sets: what they are, and where their files lie on this machine."""

import importlib.util
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from synvec.errors import check_choice

_COMPRESSIONS = ("", ".gz", ".xz", ".bz2")


@dataclass(frozen=True)
class DataFile:
    name: str
    remote: str | None = None  # its name at the address, where that differs
    sha256: str | None = None


@dataclass(frozen=True)
class Dataset:
    title: str
    licence: str
    citation: str
    folder: str  # under `data_dir`
    files: tuple[DataFile, ...] = ()
    size: int | None = None  # the published number of pairs, questions, sentences or texts
    url: str | None = None  # the folder that serves the files or, if `zipped`, their archive
    zipped: bool = False
    bundled: str | None = None  # the name of a copy in gensim's test data
    substitutes: Sequence[str] = ()  # other files or folders that serve in place of `files`
    columns: Sequence[int] = ()  # of the two words and the rating, where no header names them
    layout: str | None = None  # for licensed data: what the user's own copy should hold

    def find(self, data_dir: Path) -> Path | None:
        """Return the file to read, or the folder if there are several; None if any is missing."""
        folder = data_dir / self.folder
        if not self.files:
            return folder if any(folder.glob("*")) else None
        if not self.missing(data_dir):
            return folder if len(self.files) > 1 else stored_copy(folder / self.files[0].name)
        others = [folder / name for name in self.substitutes]
        gensim = importlib.util.find_spec("gensim")  # importing it would take a second
        if self.bundled and gensim and gensim.origin:
            others.append(Path(gensim.origin).parent / "test/test_data" / self.bundled)
        return next(filter(Path.exists, others), None)

    def stored_files(self, data_dir: Path) -> list[Path]:
        copies = (stored_copy(data_dir / self.folder / file.name) for file in self.files)
        return list(filter(None, copies))

    def missing(self, data_dir: Path) -> list[DataFile]:
        return [file for file in self.files if not stored_copy(data_dir / self.folder / file.name)]


def stored_copy(path: Path) -> Path | None:
    """Return the file itself or a compressed copy of it, if either exists."""
    copies = (path.with_name(path.name + suffix) for suffix in _COMPRESSIONS)
    return next(filter(Path.is_file, copies), None)


@cache
def catalogue() -> dict[str, Dataset]:
    """Return the data sets of catalogue.toml by name."""
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    for entry in entries.values():
        entry["files"] = tuple(DataFile(**file) for file in entry.get("files", ()))
    return {name: Dataset(**entry) for name, entry in entries.items()}


def dataset_named(name: str) -> Dataset:
    check_choice("dataset", name, catalogue())
    return catalogue()[name]
