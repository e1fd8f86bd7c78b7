"""Records of JSON Lines and Parquet as cells of text. A dot in a name leads into a nested one."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from synvec.disk.text import open_binary
from synvec.errors import SynvecError

_ROWS_AT_ONCE = 1024
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_LIST = re.compile(rf"\[(?:[][,\s]|{_STRING})*+(?<=])")
_STRING_OR_END = re.compile(rf"{_STRING}|]")


def json_record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "nested too deeply or too large")
        raise ValueError(f"the line is not one whole JSON object ({reason})") from error
    if not isinstance(record, dict):
        raise ValueError("the line is not a JSON object, as each must be in JSON Lines")
    return record


def is_parquet(path: Path) -> bool:
    if not path.is_file():  # such as a member of an archive
        return False
    with open_binary(path) as stream:
        return stream.read(5) == b"PAR1\x15"


def parquet_records(path: Path, names: list[str]) -> Iterator[dict[str, Any]]:
    outer = {*names, *(name.partition(".")[0] for name in names)}
    with _parquet(path) as file:
        columns = [name for name in file.schema_arrow.names if name in outer]
        for batch in file.iter_batches(_ROWS_AT_ONCE, columns=columns):
            yield from batch.to_pylist()


def parquet_names(path: Path, only_plain: bool = False) -> list[str]:
    def is_plain(leaf: Any) -> bool:
        is_binary = leaf.physical_type.endswith("BYTE_ARRAY") and leaf.logical_type.type == "NONE"
        return leaf.max_repetition_level == 0 and not is_binary

    with _parquet(path) as file:
        leaves = filter(is_plain, file.schema) if only_plain else file.schema
        return [re.sub(r"\.list\.(element|item)\b", "", leaf.path) for leaf in leaves]


def cell_at(value: Any, name: str, encoding: str | None) -> str:
    """A list of tokens makes one line, and a list of lists or of records a line for each."""
    if isinstance(value, list):
        joint = "\n" if value and isinstance(value[0], list | dict) else " "
        return joint.join(cell_at(item, name, encoding) for item in value).strip()
    if isinstance(value, dict):
        outer, _, inner = (name, "", "") if name in value else name.partition(".")
        return cell_at(value.get(outer), inner, encoding)
    if isinstance(value, bytes):
        value = value.decode(encoding or "utf-8")
    return "" if value is None else str(value).strip()


def unlisted(cell: str) -> str:
    """The tokens of a list or an array that `to_csv` wrote as `['a', 'b']`; other text as it is."""
    if not _LIST.fullmatch(cell):
        return cell
    pieces = _STRING_OR_END.findall(cell)
    escaped = " ".join("\n" if piece == "]" else piece[1:-1] for piece in pieces)
    return escaped.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace").strip()


@contextmanager
def _parquet(path: Path) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield file
    except (pyarrow.ArrowException, OSError) as error:
        raise SynvecError(f"{path} is not a whole Parquet file ({error}).") from error
