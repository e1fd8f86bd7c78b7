"""Opening users' files as they have them: compressed or not, in any encoding, with any line ends.

`encoding=None` means UTF-8. A byte-order mark overrules whatever was asked for. `key` is the
setting by which the user can name another encoding; errors point to it.
"""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from synvec.errors import SynvecError

CHUNK_BYTES = 1 << 18
MAX_LINE_CHARACTERS = 1 << 26

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_FOREIGN_FORMATS = {
    b"PK\x03\x04": "a zip archive or an office document",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    b"7z\xbc\xaf\x27\x1c": "a 7z archive",
    b"%PDF-": "a PDF document",
}
_BYTE_ORDER_MARKS = {  # UTF-32 stands first, since its mark begins like that of UTF-16
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if its content (not its name) says gzip, bzip2 or xz."""
    with _open(path) as file:
        start = file.peek(16)
        openers = (opener for magic, opener in _DECOMPRESSORS.items() if re.match(magic, start))
        if (opener := next(openers, None)) is None:
            yield file
        else:
            with _unpacking(path), opener(file) as stream:
                yield stream


def read_chunks(
    path: Path, encoding: str | None = None, key: str = "encoding", errors: str = "strict"
) -> Iterator[str]:
    """The file's text in pieces of bounded size, cut anywhere, with `\\n` for each line end."""
    check_encoding(key, encoding)
    with open_binary(path) as stream:
        block = stream.read(CHUNK_BYTES)
        _refuse_foreign_format(path, block)
        decoder = _Decoder(path, _marked_encoding(block) or encoding or "utf-8", key, errors)
        while block:
            yield decoder.decode(block)
            block = stream.read(CHUNK_BYTES)
        yield decoder.decode(b"")


def read_lines(
    path: Path, encoding: str | None = None, key: str = "encoding", errors: str = "strict"
) -> Iterator[str]:
    """Every line without its end, blank ones too. Only LF, CRLF and CR end a line."""
    for lines in read_line_groups(path, encoding, key, errors):
        yield from lines


def read_line_groups(
    path: Path, encoding: str | None = None, key: str = "encoding", errors: str = "strict"
) -> Iterator[list[str]]:
    """The lines of `read_lines`, many at a time."""
    unfinished, n_lines = "", 0
    for chunk in read_chunks(path, encoding, key, errors):
        lines = chunk.split("\n")
        lines[0] = unfinished + lines[0]
        if len(lines[0]) > MAX_LINE_CHARACTERS:
            raise SynvecError(
                f"{path}, line {n_lines + 1}: the line is longer than the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters. Check that this is the right file."
            )
        unfinished = lines.pop()
        n_lines += len(lines)
        if lines:
            yield lines
    if unfinished:
        yield [unfinished]


def check_encoding(key: str, encoding: object) -> None:
    try:
        if encoding is not None:
            "a".encode(encoding)  # type: ignore[arg-type]
    except (LookupError, TypeError, ValueError) as error:
        raise SynvecError(
            f"{key} must be null or the name of a text encoding, such as utf-8, cp1252 or "
            f"utf-16-le; got {encoding!r}."
        ) from error


class _Decoder:
    """Decodes block after block, and counts lines so that it can say where it failed."""

    def __init__(self, path: Path, encoding: str, key: str, errors: str) -> None:
        self.path, self.encoding, self.key, self.line = path, encoding, key, 1
        self.characters = codecs.getincrementaldecoder(encoding)(errors)
        self.line_ends = io.IncrementalNewlineDecoder(None, translate=True)

    def decode(self, block: bytes) -> str:
        """An empty block marks the end of the file."""
        try:
            text = self.line_ends.decode(self.characters.decode(block, not block), not block)
        except UnicodeError as error:
            is_binary = b"\0" in block and b"\0" not in "a".encode(self.encoding)
            raise (self._binary(self.line) if is_binary else self._undecodable(error)) from error
        if "\0" in text:
            raise self._binary(self.line + text.count("\n", 0, text.index("\0")))
        self.line += text.count("\n")
        return text

    def _binary(self, line: int) -> SynvecError:
        return SynvecError(
            f"{self.path} is a binary file and not text: it holds zero bytes (from line {line}). "
            "Give a text file, plain or as gz, bz2 or xz; unpack a tar archive first, and delete "
            f"stray zero bytes. For UTF-16 without a byte-order mark, set {self.key}=utf-16-le "
            "or utf-16-be."
        )

    def _undecodable(self, error: UnicodeError) -> SynvecError:
        sound = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        line = self.line + sound.decode(self.encoding, "replace").count("\n")
        name = self.encoding.removesuffix("-sig").upper()
        return SynvecError(
            f"{self.path}, line {line}: the text is not valid {name}. Save the file as UTF-8, or "
            f"name its encoding, such as {self.key}=cp1252 for Windows-1252 or Latin-1."
        )


def _open(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise SynvecError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


@contextmanager
def _unpacking(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        if isinstance(error, OSError) and error.errno is not None:
            raise  # the system's complaint, and not the decompressor's
        raise SynvecError(
            f"The archive {path} is cut off or damaged ({error}). Download or copy it again."
        ) from error


def _marked_encoding(start: bytes) -> str | None:
    return next((name for mark, name in _BYTE_ORDER_MARKS.items() if start.startswith(mark)), None)


def _refuse_foreign_format(path: Path, start: bytes) -> None:
    for magic, kind in _FOREIGN_FORMATS.items():
        if start.startswith(magic):
            raise SynvecError(
                f"{path} is {kind}, a binary file and not text. Extract its text first; plain, "
                "gz, bz2 and xz files are read as they are."
            )
