"""Reading one column of a table, with a document in each row."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synvec.corpus.documents import Metadata
from synvec.corpus.flaws import Flaws
from synvec.corpus.readers.base import ENCODING_KEY
from synvec.corpus.readers.records import Records
from synvec.disk.cells import join_saved_list
from synvec.disk.table_reader import QUOTINGS, Table
from synvec.disk.text import read_lines
from synvec.errors import SynvecError, check_choice


class TableCorpus(Records):
    suffixes = (".csv", ".tsv", ".tab", ".parquet")

    def __init__(self, *, quoted: bool | str | None, **shared: Any) -> None:
        super().__init__(**shared)
        check_choice("corpus.quoted", quoted, QUOTINGS)
        self.quoted = quoted

    def reader_settings(self) -> dict[str, Any]:
        return {"format": "table", "quoted": self.quoted, **super().reader_settings()}

    def records(self, path: Path, flaws: Flaws) -> Iterator[tuple[str, str, Metadata]]:
        table = Table(
            path,
            read_lines(path, self.encoding, ENCODING_KEY),
            lambda row: row.named(self.field),
            key="corpus",
            quoted=self.quoted,
            encoding=self.encoding,
        )
        columns = table.header.named(self.field)
        if not columns:
            raise SynvecError(
                f"{path} has no column named {self.field!r}; {table.describe()}. Set corpus.field "
                "to the header's name for the column of text, and add a header if there is none."
            )
        column = columns[0]
        width = len(table.header.cells)
        others = [other for other in table.scalar_columns() if other != column]
        for row in table.rows([column, *others]):
            place = table.place(row.line)
            if len(row.cells) <= column or any(row.cells[width:]):
                problem = f"the row has {len(row.cells)} cells, and the header {width}"
                flaws.malformed("row", place, problem)
            elif text := join_saved_list(row.at(column)):
                yield place, text, {table.header.at(other): row.at(other) for other in others}
            else:
                flaws.note("Rows without text", place)
