"""A corpus in the user's own files."""

from pathlib import Path
from typing import Any, ClassVar

from synvec.corpus.base import Corpus
from synvec.corpus.readers import sources
from synvec.disk.text import check_encoding
from synvec.errors import SynvecError

ENCODING_KEY = "corpus.encoding"


class FileCorpus(Corpus):
    # A folder with such files is read for them alone, and not for its README or index.
    suffixes: ClassVar[tuple[str, ...]] = ()

    def __init__(self, *, path: str | Path | None, encoding: str | None, **shared: Any) -> None:
        if path is None or path == "" or isinstance(path, list | dict):
            raise SynvecError("Set corpus.path to your corpus: one file, folder or glob.")
        check_encoding(ENCODING_KEY, encoding)
        self.path, self.encoding, self._shared = str(path), encoding, shared
        self.name = sources.short_name(self.path)
        super().__init__(**shared)

    def files(self) -> list[Path]:
        found = [file for match in sources.matches(self.path) for file in self._files_in(match)]
        if not found:
            raise SynvecError(f"There are no files in {self.path}. Check corpus.path.")
        return list(dict.fromkeys(found))  # `**` matches a folder and also what it holds

    def _files_in(self, path: Path) -> list[Path]:
        return sources.files_in(path, self.suffixes)

    def _origin(self) -> str:
        return self.path

    def _reading(self, kind: type["FileCorpus"], path: str | Path, **changes: Any) -> "FileCorpus":
        """A corpus of another format, with this one's settings."""
        return kind(path=path, **{"encoding": self.encoding, **self._shared, **changes})
