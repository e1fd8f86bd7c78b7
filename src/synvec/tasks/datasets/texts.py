"""Labelled texts: a table, a file for each class, or a folder for each class, perhaps archived."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath

from synvec.disk.text import read_lines
from synvec.errors import SynvecError
from synvec.tasks.datasets.data_files import UTF8, Encoding, is_data, split_named, visible_files
from synvec.tasks.datasets.text_table import Text, TextTable

_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_UNLABELLED = "unsup"  # IMDB's folder of reviews without a rating
_DAMAGE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error)

Files = dict[PurePath, Iterable[str]]  # each file's lines, by its name in the folder or archive


def read_texts(
    path: Path, encoding: Encoding = UTF8, table: TextTable | None = None
) -> tuple[list[Text], list[str]]:
    """The texts, and notes on how they were read."""
    files, table = _files(path, encoding), table or TextTable()
    if len(files) == 1:
        [(name, lines)] = files.items()
        return table.read(path if path.name == name.name else path / name, lines)
    if len({name.parent for name in files}) > 1:
        return _documents(files), []
    splits = {name: split_named(PurePath(name.name)) for name in files}
    if set(splits.values()) - {None} > {"train"}:
        return _tables(path, files, splits, table)
    return [Text.of(f.name, line) for f in files for line in files[f] if line.strip()], []


def _files(path: Path, encoding: Encoding) -> Files:
    if path.is_file() and path.name.lower().endswith(_ARCHIVES):
        return dict(sorted(_unpacked(path, encoding)))
    root = path if path.is_dir() else path.parent
    return {
        file.relative_to(root): read_lines(file, encoding.name, encoding.key)
        for file in visible_files(path)
    }


def _tables(
    path: Path, files: Files, splits: dict[PurePath, str | None], table: TextTable
) -> tuple[list[Text], list[str]]:
    """The training tables are read first: their labels tell a test table's rows from a header."""
    found, notes, labels = {}, [], set[str]()
    for name in sorted(filter(splits.get, files), key=lambda name: splits[name] != "train"):
        reader = table if splits[name] == "train" else replace(table, known=labels)
        found[name], guesses = reader.read(path / name, files[name])
        labels |= {text.label for text in found[name]}
        notes += guesses
    texts = [text._replace(split=splits[name]) for name in sorted(found) for text in found[name]]
    return texts, notes


def _documents(files: Files) -> list[Text]:
    """One text a file, labelled by its folder. Files higher up, such as lists of URLs, are not."""
    depth = max(len(name.parts) for name in files)
    texts = (
        Text.of(name.parent.name, " ".join(lines), split_named(name.parent.parent))
        for name, lines in files.items()
        if len(name.parts) == depth and name.parent.name != _UNLABELLED
    )
    return [text for text in texts if text.text]


def _unpacked(path: Path, encoding: Encoding) -> Iterator[tuple[PurePath, list[str]]]:
    """The archive's text files. They are read in memory, and nothing is written."""
    try:
        for name, content in _members(path):
            if is_data(PurePosixPath(name)):
                text = encoding.decode(content, f"{name} in {path}")
                yield PurePosixPath(name), re.split(r"\r\n?|\n", text)
    except _DAMAGE as error:
        raise SynvecError(f"The archive {path} is cut off or damaged. Replace it.") from error


def _members(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield from ((m.filename, zipped.read(m)) for m in zipped.infolist() if not m.is_dir())
        return
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and (stream := archive.extractfile(member)):
                yield member.name, stream.read()
