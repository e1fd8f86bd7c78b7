"""Write files so that a reader sees the old one or the new one, never a part."""

import errno
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from synvec.errors import SynvecError

_WRITE_REMEDIES = {
    errno.ENOSPC: "Free some space, or write to another disk.",
    errno.EDQUOT: "Free some space, or write to another disk.",
    errno.EFBIG: "Raise the limit on file size, or write to another disk.",
    errno.EACCES: "Choose a folder that you may write to.",
    errno.EPERM: "Choose a folder that you may write to.",
    errno.EROFS: "Choose a folder that you may write to.",
    errno.ENOTDIR: "A file stands where a folder is needed; choose another path.",
    errno.EEXIST: "A file stands where a folder is needed; choose another path.",
    errno.ENOTEMPTY: "A folder that holds files is never replaced; choose another path.",
    errno.EISDIR: "A folder stands where a file is needed; choose another path.",
}


def as_path(typed: object) -> Path:
    """Return the path that a user typed, which may begin with `~` or have been read as a number."""
    return Path(str(typed)).expanduser()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a missing or unreadable file into an error for the user."""
    try:
        yield
    except OSError as error:
        raise SynvecError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn a full disk or an unwritable folder into an error for the user."""
    try:
        yield
    except OSError as error:
        if error.errno not in _WRITE_REMEDIES:
            raise
        remedy = _WRITE_REMEDIES[error.errno]
        raise SynvecError(f"Cannot write {path}: {error.strerror}. {remedy}") from error


@contextmanager
def scratch(beside: Path) -> Iterator[Path]:
    """Yield a free path for a file or a folder, which is deleted after the block.

    It is locked meanwhile, so that what a killed process left can be told from work in hand.
    """
    path = beside.with_name(f".{beside.name}.{uuid.uuid4().hex[:8]}.partial")
    with writing_to(beside):
        beside.parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned(beside.parent)
        with _holding(path):
            try:
                yield path
            finally:
                _remove(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a free path beside `path`; the file or folder made there then takes its place.

    A folder replaces only a missing or empty one. On an error, nothing is left behind.
    """
    with scratch(path) as draft:
        yield draft
        flush(draft)
        draft.replace(path)


def remove_abandoned(folder: Path) -> None:
    """Delete the scratch files of killed processes."""
    for path in folder.glob(".*.????????.partial"):
        with suppress(OSError), _holding(path):  # a lock that is held gives an OSError too
            _remove(path)


@contextmanager
def _holding(path: Path) -> Iterator[None]:
    lock = path.with_suffix(".lock")
    with FileLock(lock, blocking=False):
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()


def write_json(path: Path, content: Any, indent: int | None = 2) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=indent, ensure_ascii=False) + "\n", "utf-8")


def read_json(path: Path, newest_version: int) -> dict[str, Any]:
    """Read one of our own records, refusing a format newer than this release knows."""
    try:
        content = json.loads(path.read_text("utf-8"))
        is_newer = content["format_version"] > newest_version
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SynvecError(f"{path} is missing or damaged ({error}). Make it again.") from error
    if is_newer:
        raise SynvecError(
            f"{path} has format version {content['format_version']}, and this release reads "
            f"versions up to {newest_version}. Upgrade synvec."
        )
    return content


def flush(path: Path) -> None:
    """Write the content to the disk now, or a power cut could leave a renamed but empty file."""
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
