"""Tables as people save them: delimited text, JSON Lines or Parquet, read a row at a time."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise, tee
from pathlib import Path
from typing import Any, NamedTuple

from synvec.disk.records import cell_at, is_parquet, json_record, parquet_names, parquet_records
from synvec.disk.text import MAX_LINE_CHARACTERS
from synvec.errors import SynvecError

QUOTINGS = (None, True, False, "backslash")
SPACES = " "
_DELIMITERS = "\t;|,"  # from the least likely to be part of a cell
_HEADING_LINES = 20  # a title and notes may stand above the header
_SAMPLE_ROWS = 100
_is_index = re.compile(r"Unnamed: \d+|__index_level_\d+__").fullmatch
_BACKSLASHED = re.compile(r'\\(["\\])')

Column = str | int | None  # a key's value: a name in the header, or a number counted from 1


class QuotingError(SynvecError):
    """A table's quotation marks do not enclose its cells."""


class Row(NamedTuple):
    line: int  # on which it begins; in Parquet, the number of the row
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def end(self) -> int:
        """The number of cells up to the last that is filled."""
        return max((number for number, cell in enumerate(self.cells, 1) if cell), default=0)

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def named(self, pattern: str) -> list[int]:
        """The columns of a header whose names match, once `TweetText` is spelt `tweet text`."""
        return [i for i, cell in enumerate(self.cells) if re.fullmatch(pattern, _spelt(cell))]

    def called(self, name: Column) -> list[int]:
        """The columns with this very name, or else with it in any case."""
        exact = [i for i, cell in enumerate(self.cells) if cell == name]
        if exact or not isinstance(name, str):
            return exact
        return [i for i, cell in enumerate(self.cells) if _folded(cell) == _folded(name)]


class Table:
    """`is_header` knows the header by its names. A table may have none; then it has no cells.

    The `lines` are not read if the file is Parquet. `key` is the parent of the user's keys.
    """

    def __init__(
        self,
        path: Path,
        lines: Iterable[str],
        is_header: Callable[[Row], object],
        *,
        key: str = "task",
        fewest_columns: int = 1,
        space_splits: int = -1,
        quoted: bool | str | None = None,
        encoding: str | None = None,
    ) -> None:
        self.path, self.key, self.quoted, self.encoding = path, key, quoted, encoding
        self._lines, self._space_splits = iter([] if is_parquet(path) else lines), space_splits
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
        self._start = list(islice(self._look_ahead(), _HEADING_LINES))
        if is_parquet(path):
            self.format, self.header = "parquet", Row(0, parquet_names(path))
        elif re.match(r'\s*\{\s*"[^"]*"\s*:', "".join(self._start)):
            records = self._json_records(islice(self._look_ahead(), _SAMPLE_ROWS))
            keys = dict.fromkeys(name for _, record in records for name in record)
            self.format, self.header = "json", Row(0, list(keys))
        else:
            self.format = "text"
            headers = {d: self._header(d, is_header) for d in self._delimiters(fewest_columns)}
            found = [d for d, header in headers.items() if header.cells] or list(headers)
            self.delimiter = min(found, key=lambda d: (headers[d].line, -len(headers[d].cells)))
            self.header = headers[self.delimiter]

    def rows(self, needed: Sequence[int] | None = None) -> Iterator[Row]:
        """The rows below the header, once. Parquet fills only the `needed` columns, if given."""
        if self.format == "text":
            return self._text_rows()
        if self.format == "json":
            return self._record_rows(self._json_records(self._lines))
        wanted = self.header.cells if needed is None else list(map(self.header.at, needed))
        return self._record_rows(enumerate(parquet_records(self.path, wanted), 1))

    def columns(self, example: Row) -> list[int]:
        """Those that the header names, or else that the example fills. An index is none."""
        named = self.header if self.header.cells else example
        return [i for i, cell in enumerate(named.cells) if cell and not _is_index(cell)]

    def plain_columns(self) -> list[int]:
        """The named ones, but in Parquet none of lists or bytes, such as images or vectors."""
        plain = parquet_names(self.path, only_plain=True) if self.format == "parquet" else None
        return [i for i in self.columns(self.header) if plain is None or self.header.at(i) in plain]

    def column(self, key: str, given: Column, *ranked: list[int]) -> int:
        """The column that the user's key gives, or else the only one in the first list with any."""
        if given is not None:
            ranked = ([given - 1] if isinstance(given, int) else self.header.called(given),)
        found = next(filter(None, ranked), [])
        if len(found) != 1:
            cause = "a column is unclear" if given is None else f"no single column is {given!r}"
            raise SynvecError(
                f"{self.path}: {cause}; {self.listing()}. Set {key} to a name in the "
                "header or a number from 1."
            )
        return found[0]

    def listing(self) -> str:
        if self.header.cells:
            return f"its columns are {', '.join(self.header.filled):.500}"
        return f"it begins with {list(filter(str.strip, self._start))[:2]!r:.300}"

    def place(self, row: Row) -> str:
        return f"{self.path}, {'row' if self.format == 'parquet' else 'line'} {row.line}"

    def error(self, row: Row, cause: str) -> SynvecError:
        return SynvecError(f"{self.place(row)} ({' | '.join(row.filled)[:80]!r}): {cause}")

    def _look_ahead(self) -> Iterator[str]:
        self._lines, ahead = tee(self._lines)
        return ahead

    def _delimiters(self, fewest_columns: int) -> str:
        """The one that cuts most rows alike. With perhaps one column, only the header can tell."""
        if fewest_columns == 1:
            return "\t,;|" if ".tsv" in self.path.name.lower() else ",\t;|"
        for delimiter in _DELIMITERS:
            sample = islice(self._split(self._look_ahead(), delimiter), _SAMPLE_ROWS)
            rows = [row for row in sample if row.cells[1:] or row.cells[0][0] not in "#:"]
            widths = [len(row.cells) for row in rows if len(row.filled) >= fewest_columns]
            alike = len(widths) if delimiter == "\t" else max(Counter(widths).values(), default=0)
            if alike and 2 * alike >= len(rows):
                return delimiter
        return SPACES

    def _header(self, delimiter: str, is_header: Callable[[Row], object]) -> Row:
        """Only titles may stand above it. They have fewer cells, or a space after the delimiter."""
        rows = list(self._split(self._start, delimiter))
        widest_above = 0
        for row, below in pairwise([*rows, Row(0, [])]):
            if len(row.filled) > widest_above and (is_header(row) or _is_by_pandas(row, below)):
                return row
            if delimiter + " " not in self._start[row.line - 1]:
                widest_above = max(widest_above, len(row.filled))
        return Row(0, [])

    def _text_rows(self) -> Iterator[Row]:
        lines = islice(self._lines, self.header.line, None)
        for row in self._split(lines, self.delimiter, self.header.line, strict=True):
            if row.cells != self.header.cells:  # files that were joined repeat their header
                yield row

    def _split(
        self, lines: Iterable[str], delimiter: str, n_above: int = 0, strict: bool = False
    ) -> Iterator[Row]:
        """The rows that hold anything, with each cell unquoted and stripped."""
        line = n_above + 1
        if delimiter == SPACES:
            split = (text.strip().split(maxsplit=self._space_splits) for text in lines)
            yield from (Row(number, cells) for number, cells in enumerate(split, line) if cells)
            return
        if self.quoted == "backslash":
            lines = (_BACKSLASHED.sub(lambda m: m[1].replace('"', '""'), text) for text in lines)
        reader = csv.reader(
            (text.removeprefix("\ufeff") + "\n" for text in lines),
            delimiter=delimiter,
            quoting=csv.QUOTE_NONE if self.quoted is False else csv.QUOTE_MINIMAL,
            skipinitialspace=delimiter != "\t",
            strict=strict,
        )
        is_in_doubt = strict and self.quoted is None and delimiter == "\t"
        try:
            for cells in reader:
                if is_in_doubt and any("\n" in cell and "\t" in cell for cell in cells):
                    raise self._misquoted(line, "a quotation mark joins what may be several rows")
                if (row := Row(line, [cell.strip() for cell in cells])).filled:
                    yield row
                line = n_above + reader.line_num + 1
        except csv.Error as error:
            raise self._misquoted(line, "a quoted cell does not end where it should") from error

    def _misquoted(self, line: int, cause: str) -> QuotingError:
        return QuotingError(
            f"{self.path}, line {line}: {cause}. Set {self.key}.quoted=false if quotation marks "
            'are part of the text, true if they enclose cells, or backslash if a cell has \\" for '
            "one, as Spark writes it. Otherwise mend the file."
        )

    def _json_records(self, lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in enumerate(lines, 1):
            try:
                if text := line.lstrip("\ufeff").strip():
                    yield number, json_record(text)
            except ValueError as problem:
                raise SynvecError(f"{self.path}, line {number}: {problem}.") from problem

    def _record_rows(self, records: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Row]:
        for number, record in records:
            try:
                cells = [cell_at(record, name, self.encoding) for name in self.header.cells]
            except UnicodeError as error:
                raise SynvecError(
                    f"{self.path}, row {number}: a binary cell is not valid text. Name its "
                    f"encoding, such as {self.key}.encoding=cp1252."
                ) from error
            yield Row(number, cells)


def _is_by_pandas(row: Row, below: Row) -> bool:
    """pandas numbers the columns that have no names, and gives its index none."""
    is_numbered = row.filled[1:] and row.filled == list(map(str, range(len(row.filled))))
    return bool(is_numbered or (not row.at(0) and all(row.cells[1:]) and below.at(0)))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _spelt(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
