"""Labelled texts: a table, a file for each class, or a folder for each class, perhaps archived."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath, PurePosixPath

from synvec.errors import SynvecError
from synvec.tasks.datasets.data_files import UTF8, Encoding, is_data, split_named, visible_files
from synvec.tasks.datasets.text_table import Text, read_text_table

_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_UNLABELLED = "unsup"  # IMDB's folder of reviews without a rating
_DAMAGE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error)


def read_texts(path: Path, encoding: Encoding = UTF8) -> tuple[list[Text], list[str]]:
    """The texts, and notes on what was guessed."""
    if path.is_file() and path.name.lower().endswith(_ARCHIVES):
        return _documents(_unpacked(path, encoding)), []
    files = visible_files(path)
    if len(files) == 1:
        return read_text_table(files[0], encoding.lines(files[0]))
    if any(file.parent != path for file in files):
        return _documents((f.relative_to(path), "\n".join(encoding.lines(f))) for f in files), []
    splits = {file: split_named(file.relative_to(path)) for file in files}
    if {"train", "test"} <= set(splits.values()):
        return _tables(splits, encoding)
    return [Text.of(f.name, line) for f in files for line in encoding.lines(f) if line.strip()], []


def _tables(splits: dict[Path, str | None], encoding: Encoding) -> tuple[list[Text], list[str]]:
    texts, notes = [], []
    for file, split in splits.items():
        if split:
            found, guesses = read_text_table(file, encoding.lines(file))
            texts += [text._replace(split=split) for text in found]
            notes += guesses
    return texts, notes


def _documents(files: Iterable[tuple[PurePath, str]]) -> list[Text]:
    """One text a file, labelled by its folder. Files higher up, such as lists of URLs, are not."""
    named = sorted((name.parts, name, text) for name, text in files)
    depth = max((len(parts) for parts, _, _ in named), default=0)
    texts = (
        Text.of(name.parent.name, text, split_named(name.parent.parent))
        for parts, name, text in named
        if len(parts) == depth and name.parent.name != _UNLABELLED
    )
    return [text for text in texts if text.text]


def _unpacked(path: Path, encoding: Encoding) -> Iterator[tuple[PurePath, str]]:
    """The archive's text files. They are read in memory, and nothing is written."""
    try:
        for name, content in _members(path):
            if is_data(PurePosixPath(name)):
                yield PurePosixPath(name), encoding.decode(content, f"{name} in {path}")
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
