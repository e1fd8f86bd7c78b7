"""Reading users' text files, compressed or not, in any encoding and with any line ends.

`encoding=None` means UTF-8. A byte-order mark overrules whatever was asked for. `key` is the
setting by which the user can name another encoding; errors point to it.
"""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from charset_normalizer.utils import identify_sig_or_bom
from xopen import xopen

from synvec.disk.files import reading
from synvec.errors import SynvecError

CHUNK_BYTES = 1 << 18
MAX_LINE_CHARACTERS = 1 << 26


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, and decompress it if its content (not its name) is gzip, bzip2, xz or zstd."""
    with reading(path):
        file = path.open("rb")
    file.raw.name = ""  # type: ignore[attr-defined]  # or xopen would go by the suffix
    try:
        with file, xopen(file, "rb", threads=0) as stream:
            yield stream
    except Exception as error:
        if not _is_decompression_error(error):
            raise
        raise SynvecError(
            f"The archive {path} is cut off or damaged ({error}). Download or copy it again."
        ) from error


def read_chunks(
    path: Path, encoding: str | None = None, key: str = "encoding", errors: str = "strict"
) -> Iterator[str]:
    """Yield the text in pieces of bounded size, cut anywhere, with `\\n` for each line end."""
    check_encoding(key, encoding)
    with open_binary(path) as stream:
        start = stream.read(4)
        marked_encoding, mark = identify_sig_or_bom(start)
        name = marked_encoding or encoding or "utf-8"
        line = 1
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(name)(errors), True)
        decoder.decode(mark)  # it sets the byte order, and is no part of the text
        blocks = iter(partial(stream.read, CHUNK_BYTES), b"")
        for block in chain([start.removeprefix(mark) + next(blocks, b"")], blocks, [b""]):
            try:
                text = decoder.decode(block, final=not block)
            except UnicodeError as error:
                _refuse_binary(block.decode(name, "replace"), path, line, key)
                raise _undecodable(error, name, path, line, key) from error
            _refuse_binary(text, path, line, key)
            line += text.count("\n")
            yield text


def read_lines(
    path: Path, encoding: str | None = None, key: str = "encoding", errors: str = "strict"
) -> Iterator[str]:
    """Yield every line without its end, blank ones too. Only LF, CRLF and CR end a line."""
    for lines in read_line_groups(path, encoding, key, errors):
        yield from lines


def read_line_groups(
    path: Path, encoding: str | None = None, key: str = "encoding", errors: str = "strict"
) -> Iterator[list[str]]:
    """Yield the lines of `read_lines`, many at a time."""
    unfinished = ""
    n_lines = 0
    for chunk in read_chunks(path, encoding, key, errors):
        first, *others = chunk.split("\n")
        unfinished += first
        if len(unfinished) > MAX_LINE_CHARACTERS:
            raise SynvecError(
                f"{path}, line {n_lines + 1}: the line is longer than the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters. Check that this is the right file."
            )
        if others:
            yield [unfinished, *others[:-1]]
            unfinished = others[-1]
            n_lines += len(others)
    if unfinished:
        yield [unfinished]


def check_encoding(key: str, encoding: object) -> None:
    """Refuse anything but None and the name of a text encoding."""
    try:
        if encoding is not None:
            "a".encode(encoding)  # type: ignore[arg-type]
    except (LookupError, TypeError, ValueError) as error:
        raise SynvecError(
            f"{key} must be null or the name of a text encoding, such as utf-8, cp1252 or "
            f"utf-16-le; got {encoding!r}."
        ) from error


def _is_decompression_error(error: Exception) -> bool:
    """Recognise each decompressor's own error class, and an OSError that is not the system's."""
    is_plain = isinstance(error, EOFError | OSError) and getattr(error, "errno", None) is None
    return is_plain or type(error).__name__ in ("LZMAError", "IsalError", "ZstdError", "error")


def _refuse_binary(text: str, path: Path, line: int, key: str) -> None:
    if "\0" in text:
        line += text.count("\n", 0, text.index("\0"))
        raise SynvecError(
            f"{path} is a binary file and not text: it holds zero bytes (from line {line}). "
            "Extract the text of a zip archive, a tar archive or a document first, and delete "
            f"stray zero bytes. For UTF-16 without a byte-order mark, set {key}=utf-16-le or "
            "utf-16-be."
        )


def _undecodable(error: UnicodeError, name: str, path: Path, line: int, key: str) -> SynvecError:
    valid = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
    line += valid.decode(name, "replace").count("\n")
    return SynvecError(
        f"{path}, line {line}: the text is not valid {name.upper().replace('_', '-')}. If this is "
        f"a text file, save it as UTF-8 or name its encoding, such as {key}=cp1252 for "
        "Windows-1252 or Latin-1."
    )
