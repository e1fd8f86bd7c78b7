"""Vector files made elsewhere, told apart by their content. Nothing is ever unpickled."""

import re
from pathlib import Path

from synvec.disk.text import check_encoding, open_binary
from synvec.errors import SynvecError
from synvec.vectors.formats.fasttext import read_fasttext
from synvec.vectors.formats.fasttext_header import is_fasttext, is_floret
from synvec.vectors.formats.foreign import CONTROL_BYTE, refuse_by_signature, refuse_raw_bytes
from synvec.vectors.formats.row_buffer import Contents, RowBuffer
from synvec.vectors.formats.text_layouts import HEADER, read_text_file
from synvec.vectors.formats.word2vec_binary import has_layout, read_binary
from synvec.vectors.formats.word2vec_text import count_values

_SAMPLE_BYTES = 1 << 16


def read_outside(path: Path, encoding: str | None, lenient: bool) -> Contents:
    check_encoding("encoding", encoding)
    with open_binary(path) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    if is_floret(sample):
        raise SynvecError(
            f"{path} is a model of floret, whose layout differs from fastText's. Give the .vec "
            "file that floret writes beside it."
        )
    if is_fasttext(sample):
        return read_fasttext(path, encoding or "utf-8", lenient)
    refuse_by_signature(path, sample)
    header = HEADER.match(sample)
    if header and _is_binary(sample[header.end() :], int(header[2])):
        try:
            return _read_binary_file(path, header, encoding or "utf-8", lenient).finish()
        except SynvecError:
            _refuse_other_precision(path, header)
            raise
    try:
        return read_text_file(path, encoding, lenient).finish()
    except SynvecError:
        refuse_raw_bytes(path, sample)
        raise


def _is_binary(body: bytes, dim: int) -> bool:
    first_line = body.lstrip().partition(b"\n")[0]
    if count_values(first_line) >= dim and b"\x00" not in body:
        return False
    values = body.partition(b" ")[2]
    return bool(CONTROL_BYTE.search(values)) or "\ufffd" in values.decode(errors="replace")


def _read_binary_file(
    path: Path, header: re.Match[bytes], encoding: str, lenient: bool
) -> RowBuffer:
    rows = RowBuffer(path, int(header[2]), encoding, lenient, is_binary=True)
    with open_binary(path) as stream:
        stream.read(header.end())
        read_binary(stream, rows)
    rows.check_count(int(header[1]))
    return rows


def _refuse_other_precision(path: Path, header: re.Match[bytes]) -> None:
    for bits in (64, 16):
        with open_binary(path) as stream:
            stream.read(header.end())
            if has_layout(stream, int(header[1]), int(header[2]) * bits // 8):
                raise SynvecError(
                    f"{path} holds float{bits} values, and word2vec's binary format holds "
                    "float32. Save the vectors again as float32, or as text."
                )
