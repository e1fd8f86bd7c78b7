"""The tokenised text of a first reading, kept so that an interrupted one can go on."""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from synvec.disk.store import digest
from synvec.errors import SynvecError
from synvec.threads import map_in_processes

Item = TypeVar("Item")

FORMAT_VERSION = 2  # raise it too when a corpus is cut into other passages
_HEADER = struct.Struct("<QI")  # of each text: its size and its CRC-32


@dataclass(frozen=True)
class Journal:
    path: Path | None = None  # None keeps nothing

    def map(
        self, tokenize: Callable[[Item], str], passages: Iterable[Item], processes: int
    ) -> Iterator[str]:
        """Like `map`, but passages that an earlier reading finished are not tokenised again."""
        passages = iter(passages)
        for text in self._earlier_texts():
            next(passages, None)  # reading it also gives its documents' metadata
            yield text
        for text in map_in_processes(tokenize, passages, processes):
            self._append(text.encode())
            yield text

    def _earlier_texts(self) -> Iterator[str]:
        """What a kill or a power cut left unsound is cut off."""
        if self.path is None or not self.path.exists():
            return
        with self.path.open("rb+") as stream:
            sound, total = 0, self.path.stat().st_size
            while len(header := stream.read(_HEADER.size)) == _HEADER.size:
                size, checksum = _HEADER.unpack(header)
                if not 0 < size < total or zlib.crc32(text := stream.read(size)) != checksum:
                    break
                sound = stream.tell()
                yield text.decode()
            stream.truncate(sound)

    def _append(self, text: bytes) -> None:
        if self.path is not None:
            with self.path.open("ab") as stream:
                stream.write(_HEADER.pack(len(text), zlib.crc32(text)) + text)


@contextmanager
def journal_in(folder: Path, source_key: str, stamp: str) -> Iterator[Journal]:
    """The caller must be the corpus's only reader in `folder`. Only an interruption leaves a file.

    The files' stamp is in the name, so text from a file that was changed meanwhile is never used.
    """
    path = folder / f".{source_key}.{digest([FORMAT_VERSION, stamp])}.journal"
    for stale in set(folder.glob(f".{source_key}.*.journal")) - {path}:
        stale.unlink()
    try:
        yield Journal(path)
    except (SynvecError, OSError):
        path.unlink(missing_ok=True)
        raise
    path.unlink(missing_ok=True)
