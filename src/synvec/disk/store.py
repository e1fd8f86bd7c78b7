"""A cache of prepared data. Each entry is built once, and found by a digest of its settings."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from synvec.disk.files import read_json, reading, replacing, write_json, writing_to
from synvec.errors import SynvecError

FORMAT_VERSION = 1
SETTLED_SECONDS = 2  # a file system's clock may be too coarse to show a change sooner than this


def digest(settings: Any) -> str:
    """Return a short, stable name for plain data."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


def digest_files(paths: Iterable[Path]) -> str:
    """Return a digest of the files' contents, in order. Names and dates play no part."""
    digests = []
    for path in paths:
        with reading(path), path.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return digest(digests)


def stamp_files(paths: Iterable[Path]) -> str:
    """Return a quick digest that changes whenever a file is written or replaced."""
    return digest([[s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns] for s in map(_stat, paths)])


@dataclass(frozen=True)
class CacheEntry:
    """A finished cache entry: its folder, and the facts that its builder returned."""

    path: Path
    key: str
    facts: dict[str, Any]

    @classmethod
    def open(cls, path: Path) -> "CacheEntry":
        manifest = read_json(path / "manifest.json", FORMAT_VERSION)
        for name, size in manifest["sizes"].items():
            if not (path / name).is_file() or (path / name).stat().st_size != size:
                raise SynvecError(
                    f"The prepared data in {path} is damaged: {name} is missing or cut short. "
                    "Delete that folder, and it will be built again."
                )
        return cls(path, manifest["key"], manifest["facts"])


@dataclass(frozen=True)
class Store:
    root: Path

    def key(self, kind: str, settings: dict[str, Any]) -> str:
        return digest([kind, settings])

    def get(
        self, kind: str, settings: dict[str, Any], build: Callable[[Path], dict[str, Any]]
    ) -> CacheEntry:
        """Return the entry for `settings`, calling `build(empty_folder)` if there is none.

        `settings` must hold all that shapes the result: the parent's key, the entry's own
        parameters and its format version. Of several processes, one builds and the rest wait.
        """
        key = self.key(kind, settings)
        path = self.root / f"{kind}-{key}"
        if not path.exists():
            with writing_to(self.root), FileLock(self.root / f".{path.name}.lock"):
                if not path.exists():
                    _build(path, {"key": key, "settings": settings}, build)
        return CacheEntry.open(path)

    def digest_files(self, paths: list[Path]) -> str:
        """Return the digest of the files' contents, which is cached while they keep their stamp."""
        if not paths or any(time.time() - _stat(x).st_ctime <= SETTLED_SECONDS for x in paths):
            return digest_files(paths)
        places = digest([str(path.absolute()) for path in paths])
        known = {"places": places, "stamp": stamp_files(paths)}
        digests = Store(self.root / ".digests")
        return digests.get("files", known, lambda _: {"of": digest_files(paths)}).facts["of"]


def _stat(path: Path) -> os.stat_result:
    with reading(path):
        return path.stat()


def _build(path: Path, manifest: dict[str, Any], build: Callable[[Path], dict[str, Any]]) -> None:
    with replacing(path) as draft:
        draft.mkdir()
        facts = build(draft)
        sizes = {file.name: file.stat().st_size for file in draft.iterdir() if file.is_file()}
        manifest = {"format_version": FORMAT_VERSION, **manifest, "facts": facts, "sizes": sizes}
        write_json(draft / "manifest.json", manifest)
