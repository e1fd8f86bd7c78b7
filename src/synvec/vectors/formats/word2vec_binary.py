"""word2vec's binary files: after the header, each word, a space, and its float32 values."""

from collections.abc import Iterator
from itertools import takewhile
from typing import IO

import numpy as np

from synvec.errors import SynvecError
from synvec.vectors.formats.foreign import CONTROL_BYTE
from synvec.vectors.formats.row_buffer import MAX_WORD_BYTES, RowBuffer

_READ_BYTES = 1 << 22  # more than the longest word and vector together


def read_binary(stream: IO[bytes], rows: RowBuffer) -> None:
    """Read from just after the header to the end of the file."""
    for number, (word, values) in enumerate(_split_rows(stream, 4 * rows.dim), start=1):
        if len(values) < 4 * rows.dim and len(word) <= MAX_WORD_BYTES:
            raise SynvecError(
                f"{rows.path} ends in the middle of row {number}: it is cut short, or its header "
                "gives the wrong dimension. Copy or download it again."
            )
        rows.add_word(word, f"row {number}")
        rows.values += values


def has_layout(stream: IO[bytes], n_rows: int, row_bytes: int) -> bool:
    """Whether the rest of the stream is so many words, each with so many bytes of values."""

    def is_sound(row: tuple[bytes, bytes]) -> bool:
        word, values = row
        is_text = not CONTROL_BYTE.search(word) and "\ufffd" not in word.decode(errors="replace")
        return is_text and len(values) == row_bytes

    rows = _split_rows(stream, row_bytes)
    return sum(1 for _ in takewhile(is_sound, rows)) == n_rows > 0


def write_binary(stream: IO[bytes], words: list[str], matrix: np.ndarray) -> None:
    for word, vector in zip(words, matrix.astype("<f4", copy=False), strict=True):
        stream.write(b"%b %b\n" % (word.encode(), vector.tobytes()))


def _split_rows(stream: IO[bytes], row_bytes: int) -> Iterator[tuple[bytes, bytes]]:
    """Each word and its values. What is left over comes last, with too few values."""
    buffer = b""
    while len(buffer) <= MAX_WORD_BYTES + row_bytes + 1 and (more := stream.read(_READ_BYTES)):
        buffer, start = buffer + more, 0
        while 0 <= (space := buffer.find(b" ", start)) < len(buffer) - row_bytes:
            end = space + 1 + row_bytes
            # The C tool ends each row with a newline; gensim does not.
            yield buffer[start:space].lstrip(b"\n"), buffer[space + 1 : end]
            start = end
        buffer = buffer[start:]
    if buffer.strip():
        yield buffer.partition(b" ")[0], b""
