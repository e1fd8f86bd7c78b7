"""word2vec's binary files: after the header, each word, a space, and its float32 values."""

from typing import IO

import numpy as np

from synvec.errors import SynvecError
from synvec.vectors.formats.row_buffer import MAX_WORD_BYTES, RowBuffer

_READ_BYTES = 1 << 22  # more than the longest word and vector together


def read_binary(stream: IO[bytes], rows: RowBuffer) -> None:
    """Read from just after the header to the end of the file."""
    rest = b""
    while more := stream.read(_READ_BYTES):
        rest = _read_whole_rows(rest + more, rows)
    if rest.strip():
        raise SynvecError(
            f"{rows.path} ends in the middle of row {len(rows.words) + 1}: it is cut short, or "
            "its header gives the wrong dimension. Copy or download it again."
        )


def write_binary(stream: IO[bytes], words: list[str], matrix: np.ndarray) -> None:
    for word, vector in zip(words, matrix.astype("<f4", copy=False), strict=True):
        stream.write(b"%b %b\n" % (word.encode(), vector.tobytes()))


def _read_whole_rows(buffer: bytes, rows: RowBuffer) -> bytes:
    """Add every whole row in `buffer`, and give what is left."""
    start = 0
    while (space := buffer.find(b" ", start)) >= 0:
        end = space + 1 + 4 * rows.dim
        if end > len(buffer):
            return buffer[start:]
        # The C tool ends each row with a newline; gensim does not.
        rows.add_word(buffer[start:space].lstrip(b"\n"), f"row {len(rows.words) + 1}")
        rows.values += buffer[space + 1 : end]
        start = end
    if len(buffer) - start > MAX_WORD_BYTES:
        fault = f"the word is longer than {MAX_WORD_BYTES:,} bytes"
        raise rows.error(f"row {len(rows.words) + 1}", fault)
    return buffer[start:]
