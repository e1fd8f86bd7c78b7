"""The one reader of tables: delimited text, JSON Lines and Parquet, a row at a time.

Text is split by the `csv` module in its strict mode. The CSV readers of pyarrow and DuckDB lose
rows without an error, after a stray quotation mark or above a row that is too wide.
"""

import csv
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from synvec.disk.cells import as_text, value_at
from synvec.disk.text import MAX_LINE_CHARACTERS, open_binary
from synvec.errors import SynvecError

QUOTINGS = (None, True, False, "backslash")
_SPACES = " "
_SAMPLE_LINES = 100
_HEADER_LINES = 20  # titles may stand above the header
_PARQUET_BATCH_ROWS = 1024
_PANDAS_INDEX = re.compile(r"Unnamed: \d+|__index_level_\d+__")
_BACKSLASH_ESCAPE = re.compile(r'\\(["\\])')


class Row(NamedTuple):
    line: int  # on which the row begins; in Parquet, the number of the row
    cells: list[str]  # as text, so that `007`, `nan` and `1e5` stay as they are written

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def named(self, name: object) -> list[int]:
        """Return the columns with exactly this name or, failing that, ignoring case."""
        exact = [i for i, cell in enumerate(self.cells) if cell == name]
        if exact or not isinstance(name, str):
            return exact
        return [i for i, cell in enumerate(self.cells) if caseless(cell) == caseless(name)]

    def data_columns(self) -> list[int]:
        """Return the columns that this row fills, without a pandas index."""
        return [i for i, x in enumerate(self.cells) if x and not _PANDAS_INDEX.fullmatch(x)]


@dataclass
class Table:
    """A table's header and rows. Where there is no header, `header` has no cells."""

    path: Path
    lines: Iterable[str]  # not read if the file is Parquet
    is_header: Callable[[Row], object]
    key: str  # the start of the keys that errors name, such as `corpus`
    min_columns: int = 1  # with 1, the table needs a header to show its delimiter
    max_splits: int = -1  # of a line, where spaces are the delimiter
    quoted: bool | str | None = None
    encoding: str | None = None  # of Parquet's binary cells

    def __post_init__(self) -> None:
        self._sample: list[str] = []
        self._lists_and_bytes: set[str] = set()
        if is_parquet(self.path):
            self.format = "parquet"
            names = self._parquet_names()
            self.header = Row(0, names)
            return
        lines = (line.removeprefix("\ufeff") for line in self.lines)  # joined files have several
        self._sample = list(islice(lines, _SAMPLE_LINES))
        self.lines = chain(self._sample, lines)
        if re.match(r'\s*\{\s*"[^"]*"\s*:', "".join(self._sample)):
            self.format = "json"
            records = self._json_records(self._sample)
            names = list(dict.fromkeys(name for _, record in records for name in record))
            self.header = Row(0, names)
            return
        self.format = "text"
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
        headers = {delimiter: self._find_header(delimiter) for delimiter in self._delimiters()}
        self._delimiter, self.header = min(
            headers.items(), key=lambda item: (item[1].line or math.inf, -len(item[1].cells))
        )

    def rows(self, needed: Sequence[int] | None = None) -> Iterator[Row]:
        """Yield the rows below the header, once. Of Parquet, only the `needed` columns are read."""
        if self.format == "json":
            return self._record_rows(self._json_records(self.lines))
        if self.format == "parquet":
            return self._record_rows(enumerate(self._parquet_records(needed), 1))
        rows = self._split(self.lines, self._delimiter, skipped=self.header.line, strict=True)
        return (row for row in rows if row.cells != self.header.cells)  # joined files repeat it

    def scalar_columns(self) -> list[int]:
        """Return the named columns, but not Parquet's lists and bytes, such as images."""
        columns = self.header.data_columns()
        return [i for i in columns if self.header.at(i) not in self._lists_and_bytes]

    def describe(self) -> str:
        if self.header.cells:
            return f"its columns are {', '.join(self.header.filled):.500}"
        first_lines = list(filter(str.strip, self._sample))[:2]
        return f"it begins with {first_lines!r:.300}" if first_lines else "it is empty"

    def place(self, line: int) -> str:
        return f"{self.path}, {'row' if self.format == 'parquet' else 'line'} {line}"

    def error(self, row: Row, cause: str) -> SynvecError:
        return SynvecError(f"{self.place(row.line)} ({' | '.join(row.filled)[:80]!r}): {cause}")

    def _delimiters(self) -> Iterable[str]:
        """Return the delimiters that may be the table's, the most likely one first."""
        if self.min_columns == 1:
            return "\t,;|" if ".tsv" in self.path.name.lower() else ",\t;|"
        return list(filter(self._splits_evenly, "\t;|,")) or [_SPACES]

    def _splits_evenly(self, delimiter: str) -> bool:
        """Tell whether half of the first rows get the same number of cells, and enough of them."""
        rows = without_comments(list(self._split(self._sample, delimiter)))
        widths = Counter(len(row.cells) for row in rows if len(row.filled) >= self.min_columns)
        alike = widths.total() if delimiter == "\t" else max(widths.values(), default=0)
        return 2 * alike >= len(rows) > 0

    def _find_header(self, delimiter: str) -> Row:
        """Return the first header that has only titles above it: narrower rows, or prose."""
        rows = list(self._split(self._sample[:_HEADER_LINES], delimiter))
        widest_above = 0
        for row in rows:
            is_header = self.is_header(row) or _is_pandas_header(row, rows[-1])
            if is_header and len(row.filled) > widest_above:
                return row
            if delimiter == _SPACES:
                is_prose = len(row.cells) != len(rows[-1].cells)
            else:
                is_prose = f"{delimiter} " in self._sample[row.line - 1]
            if not is_prose:
                widest_above = max(widest_above, len(row.filled))
        return Row(0, [])

    def _split(
        self, lines: Iterable[str], delimiter: str, skipped: int = 0, strict: bool = False
    ) -> Iterator[Row]:
        """Yield the rows that are not empty, with each cell unquoted and stripped.

        The sample is split without `strict`, since it may end inside a quoted cell.
        """
        lines = islice(lines, skipped, None)
        if delimiter == _SPACES:
            for line, text in enumerate(lines, skipped + 1):
                if cells := text.strip().split(maxsplit=self.max_splits):
                    yield Row(line, cells)
            return
        if self.quoted == "backslash":
            lines = (_BACKSLASH_ESCAPE.sub(lambda m: m[1].replace('"', '""'), x) for x in lines)
        reader = csv.reader(
            (text + "\n" for text in lines),
            delimiter=delimiter,
            quoting=csv.QUOTE_NONE if self.quoted is False else csv.QUOTE_MINIMAL,
            skipinitialspace=delimiter != "\t",
            strict=strict,
        )
        may_be_unquoted = strict and self.quoted is None and delimiter == "\t"
        line = skipped + 1
        try:
            for cells in reader:
                if may_be_unquoted and any("\n" in cell and "\t" in cell for cell in cells):
                    raise csv.Error
                cells = list(map(str.strip, cells))
                if any(cells):
                    yield Row(line, cells)
                line = skipped + reader.line_num + 1
        except csv.Error as error:
            raise SynvecError(
                f"{self.place(line)}: a quoted cell does not end where it should, or joins what "
                f"may be several rows. Set {self.key}.quoted=false if quotation marks are part of "
                'the text, true if they enclose cells, or backslash if a cell has \\" for one, as '
                "Spark writes it. Otherwise mend the file."
            ) from error

    def _json_records(self, lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
        for line, text in enumerate(lines, 1):
            try:
                if text.strip():
                    yield line, json_record(text)
            except ValueError as problem:
                raise SynvecError(f"{self.place(line)}: {problem}.") from problem

    def _parquet_names(self) -> list[str]:
        """Return the columns' dotted names, and remember which hold lists or bytes."""
        names = []
        with _open_parquet(self.path) as file:
            for leaf in file.schema:
                name = re.sub(r"\.list\.(element|item)\b", "", leaf.path)
                names.append(name)
                is_bytes = "BYTE_ARRAY" in leaf.physical_type and leaf.logical_type.type == "NONE"
                if is_bytes or leaf.max_repetition_level:
                    self._lists_and_bytes.add(name)
        return names

    def _parquet_records(self, needed: Sequence[int] | None) -> Iterator[dict[str, Any]]:
        names = self.header.cells if needed is None else list(map(self.header.at, needed))
        outer_names = {*names, *(name.partition(".")[0] for name in names)}
        with _open_parquet(self.path) as file:
            columns = [name for name in file.schema_arrow.names if name in outer_names]
            for batch in file.iter_batches(_PARQUET_BATCH_ROWS, columns=columns):
                yield from batch.to_pylist()

    def _record_rows(self, records: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Row]:
        for line, record in records:
            values = [value_at(record, name) for name in self.header.cells]
            try:
                yield Row(line, [as_text(value, self.encoding) for value in values])
            except UnicodeError as error:
                raise SynvecError(
                    f"{self.place(line)}: a binary cell is not valid text. Name its encoding, "
                    f"such as {self.key}.encoding=cp1252."
                ) from error


def json_record(line: str) -> dict[str, Any]:
    """Parse one line of JSON Lines. The `ValueError` says what is wrong with it."""
    try:
        record = json.loads(line.strip(), strict=False)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "nested too deeply or too large")
        raise ValueError(f"the line is not one whole JSON object ({reason})") from error
    if not isinstance(record, dict):
        raise ValueError("the line is not a JSON object, as each must be in JSON Lines")
    return record


def without_comments(rows: list[Row]) -> list[Row]:
    """Leave out the rows that may be a `# comment` or a `: section`, unless all of them may."""
    return [row for row in rows if row.filled[0][0] not in "#:"] or rows


def _is_pandas_header(row: Row, later: Row) -> bool:
    """Tell whether the row numbers the columns from 0, or leaves only the index without a name."""
    is_numbered = len(row.filled) > 1 and row.filled == list(map(str, range(len(row.filled))))
    return is_numbered or bool(not row.at(0) and all(row.cells[1:]) and later.at(0))


def caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def is_parquet(path: Path) -> bool:
    if not path.is_file():  # such as a member of an archive
        return False
    with open_binary(path) as stream:
        return stream.read(5) == b"PAR1\x15"


@contextmanager
def _open_parquet(path: Path) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield file
    except (pyarrow.ArrowException, OSError) as error:
        raise SynvecError(f"{path} is not a whole Parquet file ({error}).") from error
