"""One column of CSV, TSV or Parquet files, with a document in each row."""

import csv
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from synvec.corpus.flaws import Flaws
from synvec.corpus.readers.base import ENCODING_KEY
from synvec.corpus.readers.documents import Documents
from synvec.disk.text import MAX_LINE_CHARACTERS, open_binary, read_lines
from synvec.errors import SynvecError, check_choice

_DELIMITERS = ",\t;|"
_LINES_TO_HEADER = 20  # a title and notes may stand above it
_PARQUET_ROWS_AT_ONCE = 1024
_SET_QUOTED = "Set corpus.quoted=false if quotation marks are part of the text"


class TableCorpus(Documents):
    suffixes = (".csv", ".tsv", ".tab", ".parquet")

    def __init__(self, *, quoted: bool | None, **shared: Any) -> None:
        super().__init__(**shared)
        check_choice("corpus.quoted", quoted, (None, True, False))
        self.quoted = quoted

    def reader_settings(self) -> dict[str, Any]:
        return {"format": "table", "quoted": self.quoted, **super().reader_settings()}

    def documents(self, path: Path, flaws: Flaws) -> Iterator[tuple[str, str]]:
        with open_binary(path) as stream:
            is_parquet = stream.read(5) == b"PAR1\x15"
        for place, text in self._parquet(path) if is_parquet else self._delimited(path, flaws):
            if text and not text.isspace():
                yield place, text
            else:
                flaws.note("Rows without text", place)

    def _parquet(self, path: Path) -> Iterator[tuple[str, str | None]]:
        import pyarrow
        from pyarrow.parquet import ParquetFile

        try:
            with ParquetFile(path) as file:
                if (column := self._column(names := file.schema_arrow.names)) is None:
                    raise self._no_column(path, f"its columns are {', '.join(names)}")
                batches = file.iter_batches(_PARQUET_ROWS_AT_ONCE, columns=[names[column]])
                cells = (cell for batch in batches for cell in batch.column(0).to_pylist())
                for row, cell in enumerate(cells, start=1):
                    yield (place := f"{path}, row {row}"), self._as_text(cell, place)
        except (pyarrow.ArrowException, OSError) as error:
            raise SynvecError(f"{path} is not a whole Parquet file ({error}).") from error

    def _as_text(self, cell: object, place: str) -> str | None:
        if cell is None or isinstance(cell, str):
            return cell
        are_tokens = isinstance(cell, list) and all(isinstance(token, str) for token in cell)
        if are_tokens and self.tokenizer == "whitespace":
            return " ".join(cell)  # type: ignore[arg-type]
        remedy = "Set corpus.tokenizer=whitespace" if are_tokens else "Choose a column of text"
        raise SynvecError(f"{place}: corpus.field={self.field} holds {cell!r:.60}. {remedy}.")

    def _delimited(self, path: Path, flaws: Flaws) -> Iterator[tuple[str, str]]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
        n_above, delimiter, header, column = self._header(path)
        for line, cells in self._rows(path, n_above + 1, delimiter):
            place = f"{path}, line {line}"
            if cells == header or not "".join(cells).strip():
                continue  # files that were joined repeat their header
            if len(cells) <= column or "".join(cells[len(header) :]).strip():
                problem = f"the row has {len(cells)} cells, and the header {len(header)}"
                flaws.malformed("row", place, problem)
            else:
                yield place, cells[column]

    def _header(self, path: Path) -> tuple[int, str, list[str], int]:
        """The first line that names the field, under the delimiter that gives it most columns."""
        lines = list(islice(read_lines(path, self.encoding, ENCODING_KEY), _LINES_TO_HEADER))
        delimiters = "\t" * (".tsv" in path.name.lower()) + _DELIMITERS  # decides for one column
        for n_above, line in enumerate(lines):
            splits = {d: next(csv.reader([line], delimiter=d), []) for d in delimiters}
            for delimiter, header in sorted(splits.items(), key=lambda split: -len(split[1])):
                is_data = any(_could_head(above, delimiter, header) for above in lines[:n_above])
                if (column := self._column(header)) is not None and not is_data:
                    return n_above, delimiter, header, column
        first = next(filter(str.strip, lines), "")
        raise self._no_column(path, f"its first line is {first!r:.200}")

    def _rows(self, path: Path, n_skipped: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
        """With the line on which each row begins."""
        lines = islice(read_lines(path, self.encoding, ENCODING_KEY), n_skipped, None)
        quoting: Any = csv.QUOTE_NONE if self.quoted is False else csv.QUOTE_MINIMAL
        ended = (line + "\n" for line in lines)
        reader = csv.reader(ended, delimiter=delimiter, quoting=quoting, strict=True)
        is_in_doubt, line = self.quoted is None and delimiter == "\t", n_skipped + 1
        try:
            for cells in reader:
                if is_in_doubt and any("\n" in cell and "\t" in cell for cell in cells):
                    raise SynvecError(
                        f"{path}, line {line}: a quotation mark joins what may be several rows. "
                        f"{_SET_QUOTED}, or corpus.quoted=true if they enclose cells."
                    )
                yield line, cells
                line = n_skipped + reader.line_num + 1
        except csv.Error as error:
            raise SynvecError(
                f"{path}, line {line}: a cell begins with a quotation mark and does not end with "
                f"one. {_SET_QUOTED}, or mend the file."
            ) from error

    def _column(self, names: list[str]) -> int | None:
        """By its exact name, or else whatever the case and the spaces around it."""
        if self.field in names:
            return names.index(self.field)
        loose = [_loosely(name) for name in names]
        return loose.index(_loosely(self.field)) if _loosely(self.field) in loose else None

    def _no_column(self, path: Path, instead: str) -> SynvecError:
        return SynvecError(
            f"{path} has no column named {self.field!r}; {instead}. Set corpus.field to the name "
            "that the header gives to the column of text, and add a header if there is none."
        )


def _could_head(line: str, delimiter: str, row: list[str]) -> bool:
    """Unlike a title, a header has a name for each cell of the row, or all but an index."""
    names = next(csv.reader([line], delimiter=delimiter), [])
    return len(names) == len(row) > 1 and all(name[:1].strip() for name in names[1:])


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()
