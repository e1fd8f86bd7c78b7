"""Reading labelled texts from tables, or from a file or a folder for each class."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from synvec.disk.text import read_lines
from synvec.errors import SynvecError
from synvec.tasks.datasets.data_files import UTF8, Encoding, is_data, split_named, visible_files
from synvec.tasks.datasets.text_table import Text, TextTable

_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_ARCHIVE_ERRORS = (
    OSError,
    EOFError,
    tarfile.TarError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
)
_UNLABELLED = "unsup"  # IMDB's folder of reviews without a rating

Files = dict[Path, Iterable[str]]  # each file's lines; a member's path begins with its archive's


def read_texts(
    path: Path, encoding: Encoding = UTF8, table: TextTable | None = None
) -> tuple[list[Text], list[str]]:
    """Return the texts in a file, a folder or an archive, and notes on how they were read."""
    table = table or TextTable()
    files: Files
    if path.is_file() and path.name.lower().endswith(_ARCHIVES):
        files = dict(sorted(_archived_files(path, encoding)))
    else:
        files = {f: read_lines(f, encoding.name, encoding.key) for f in visible_files(path)}
    if len(files) == 1:
        return table.read(*files.popitem())
    if len({file.parent for file in files}) > 1:
        return _read_class_folders(path, files), []
    splits = {file: split_named(PurePath(file.name)) for file in files}
    if set(splits.values()) - {None} > {"train"}:
        return _read_split_tables(files, splits, table)
    return [Text.of(f.name, line) for f in files for line in files[f] if line.strip()], []


def _read_split_tables(
    files: Files, splits: dict[Path, str | None], table: TextTable
) -> tuple[list[Text], list[str]]:
    """Read the training tables first, since their labels tell another's rows from its header."""
    found = {file: table.read(file, files[file]) for file in files if splits[file] == "train"}
    labels = {text.label for texts, _ in found.values() for text in texts}
    texts, notes = [], []
    for file in filter(splits.get, files):
        file_texts, file_notes = found.get(file) or table.read(file, files[file], labels)
        texts += [text._replace(split=splits[file]) for text in file_texts]
        notes += file_notes
    return texts, notes


def _read_class_folders(root: Path, files: Files) -> list[Text]:
    """Label each of the deepest files by its folder. Skip those higher up, such as word lists."""
    depth = max(len(file.parts) for file in files)
    texts = (
        Text.of(
            file.parent.name, " ".join(lines), split_named(file.relative_to(root).parent.parent)
        )
        for file, lines in files.items()
        if len(file.parts) == depth and file.parent.name != _UNLABELLED
    )
    return [text for text in texts if text.text]


def _archived_files(path: Path, encoding: Encoding) -> Iterator[tuple[Path, list[str]]]:
    """Yield the lines of each data file in an archive. Nothing is written to disk."""
    try:
        for name, content in _members(path):
            if is_data(PurePath(name)):
                text = content.decode(encoding.name or "utf-8-sig")
                yield path / name.lstrip("/"), re.split(r"\r\n?|\n", text)
    except UnicodeError as error:
        raise SynvecError(
            f"{name} in {path} is not valid {encoding.name or 'UTF-8'}. Name its encoding, such "
            f"as {encoding.key}=cp1252."
        ) from error
    except _ARCHIVE_ERRORS as error:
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
