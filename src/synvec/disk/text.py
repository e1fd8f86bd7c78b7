"""Opening users' files as they have them: compressed or not, in any encoding, with any line ends.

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

from synvec.errors import SynvecError

CHUNK_BYTES = 1 << 18
MAX_LINE_CHARACTERS = 1 << 26


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if its content (not its name) says gzip, bzip2, xz or zstd."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise SynvecError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    file.raw.name = ""  # type: ignore[attr-defined]  # or xopen would go by the suffix
    try:
        with file, xopen(file, "rb", threads=0) as stream:
            yield stream
    except Exception as error:
        if not _is_a_decompressors(error):
            raise
        raise SynvecError(
            f"The archive {path} is cut off or damaged ({error}). Download or copy it again."
        ) from error


def read_chunks(
    path: Path, encoding: str | None = None, key: str = "encoding", errors: str = "strict"
) -> Iterator[str]:
    """The file's text in pieces of bounded size, cut anywhere, with `\\n` for each line end."""
    check_encoding(key, encoding)
    with open_binary(path) as stream:
        marked, mark = identify_sig_or_bom(start := stream.read(4))
        name, line = marked or encoding or "utf-8", 1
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
    """Every line without its end, blank ones too. Only LF, CRLF and CR end a line."""
    for lines in read_line_groups(path, encoding, key, errors):
        yield from lines


def read_line_groups(
    path: Path, encoding: str | None = None, key: str = "encoding", errors: str = "strict"
) -> Iterator[list[str]]:
    """The lines of `read_lines`, many at a time."""
    unfinished, length, n_lines = list[str](), 0, 0  # the pieces of a line are joined only once
    for chunk in read_chunks(path, encoding, key, errors):
        first, *others = chunk.split("\n")
        unfinished.append(first)
        if (length := length + len(first)) > MAX_LINE_CHARACTERS:
            raise SynvecError(
                f"{path}, line {n_lines + 1}: the line is longer than the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters. Check that this is the right file."
            )
        if others:
            yield ["".join(unfinished), *others[:-1]]
            unfinished, length, n_lines = others[-1:], len(others[-1]), n_lines + len(others)
    if length:
        yield ["".join(unfinished)]


def check_encoding(key: str, encoding: object) -> None:
    try:
        if encoding is not None:
            "a".encode(encoding)  # type: ignore[arg-type]
    except (LookupError, TypeError, ValueError) as error:
        raise SynvecError(
            f"{key} must be null or the name of a text encoding, such as utf-8, cp1252 or "
            f"utf-16-le; got {encoding!r}."
        ) from error


def _is_a_decompressors(error: Exception) -> bool:
    """Each has an error class of its own, or raises an OSError that the system did not."""
    is_plain = isinstance(error, EOFError | OSError) and getattr(error, "errno", None) is None
    return is_plain or type(error).__name__ in ("LZMAError", "IsalError", "ZstdError", "error")


def _refuse_binary(text: str, path: Path, line: int, key: str) -> None:
    if (zero := text.find("\0")) >= 0:
        line += text.count("\n", 0, zero)
        raise SynvecError(
            f"{path} is a binary file and not text: it holds zero bytes (from line {line}). "
            "Extract the text of a zip archive, a tar archive or a document first, and delete "
            f"stray zero bytes. For UTF-16 without a byte-order mark, set {key}=utf-16-le or "
            "utf-16-be."
        )


def _undecodable(error: UnicodeError, name: str, path: Path, line: int, key: str) -> SynvecError:
    sound = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
    line += sound.decode(name, "replace").count("\n")
    return SynvecError(
        f"{path}, line {line}: the text is not valid {name.upper().replace('_', '-')}. If this is "
        f"a text file, save it as UTF-8 or name its encoding, such as {key}=cp1252 for "
        "Windows-1252 or Latin-1."
    )
