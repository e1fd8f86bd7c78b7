"""Reading pairs of words or of texts, and their ratings, from a table."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from synvec.disk.cells import NUMBER
from synvec.disk.table_reader import Row, Table, is_parquet
from synvec.errors import SynvecError
from synvec.tasks.datasets.columns import (
    Column,
    as_number,
    check_column,
    find_column,
    matching,
    skip_titles,
    table_width,
    typical_row,
    word_table,
)
from synvec.tasks.datasets.data_files import UTF8, Encoding
from synvec.tasks.datasets.hash_split import in_split

_MEMBERS = {"word": "w|word|term|token", "text": "s|sent|sentence|text|question"}
_ROW_NUMBER = "(.* )?(id|idx|index)"
_RATING = (
    r"(?!(sd|std|stdev) )(.* )?"
    r"(score|rating|sim(ilarity| ?lex ?\d*)?|relatedness|mean|avg|average|gold)( \d+)*"
)
# A header has a name above the ratings, which is neither a missing nor a mistyped number.
_NAME = re.compile(r"(?!(n/?a|nan|inf|null)$|.*\d[.,]\d)[^\W\d]", re.IGNORECASE)


class RatedPair(NamedTuple):
    first: str
    second: str
    rating: float


class PairTable:
    """The user's keys for a table of rated pairs, whose `kind` of member is word or text."""

    def __init__(
        self,
        kind: str = "word",
        members: Sequence[Column] | None = None,
        column: Column = None,
        key: str = "task",
    ) -> None:
        if members is None:
            members = (None, None)
        if not isinstance(members, list | tuple) or len(members) != 2:
            raise SynvecError(f"{key}.{kind}s must be two columns, such as [1,3]; got {members!r}.")
        for member in members:
            check_column(f"{key}.{kind}s", member)
        check_column(f"{key}.column", column)
        self.kind = kind
        self.members = members
        self.column = column  # of the ratings
        self.key = key
        self._first_name = f"({_MEMBERS[kind]}) ?[1a]|first ({_MEMBERS[kind]})"
        self._second_name = f"({_MEMBERS[kind]}) ?[2b]|second ({_MEMBERS[kind]})"

    def read(self, path: Path, encoding: Encoding = UTF8) -> tuple[list[RatedPair], list[str]]:
        """Return the pairs, and notes on how they were read."""

        def is_title(row: Row) -> object:
            is_short = len(row.cells) < 3 or len(row.filled) < 2
            return not _is_rated(row) and (is_short or _NAME.match(row.at(rating)))

        lines = [] if is_parquet(path) else encoding.lines(path)
        table = word_table(path, lines, self._is_header, self.key, min_columns=3, kind=self.kind)
        rows = [row for row in table.rows() if not self._is_comment(row)]
        remedy = f"Write two {self.kind}s and a rating that is a number, such as 'cat,dog,7.5'."
        typical = typical_row(table, list(filter(_is_rated, rows)), remedy)
        first, second, rating = self._columns(table, typical)
        rows, notes = skip_titles(table, rows, is_title)
        width = table_width(table, typical)
        for row in rows:
            if not (row.at(first) and row.at(second) and NUMBER.fullmatch(row.at(rating))):
                raise table.error(
                    row,
                    f"expected {self.kind}s in columns {first + 1} and {second + 1} and a number "
                    f"in column {rating + 1}. Mend the row or delete it.",
                )
            if self.column is None and any(row.cells[width:]):
                raise table.error(
                    row,
                    f"there are more than {width} cells, perhaps because of a decimal comma. Save "
                    f"the file with tabs, or set {self.key}.column.",
                )
        if (first, second, rating, width) != (0, 1, 2, 3):
            notes.append(f"Columns {first + 1} and {second + 1} are rated by column {rating + 1}.")
        composed = partial(unicodedata.normalize, "NFC")  # or a pair might change its split
        pairs = [
            RatedPair(composed(row.at(first)), composed(row.at(second)), as_number(row.at(rating)))
            for row in rows
        ]
        return pairs, notes

    def _is_header(self, row: Row) -> object:
        names_members = matching(row, self._first_name) and matching(row, self._second_name)
        names_any = matching(row, _RATING) or any(map(row.named, (self.column, *self.members)))
        return len(row.filled) > 2 and (names_members or (names_any and not _is_rated(row)))

    def _columns(self, table: Table, typical: Row) -> tuple[int, int, int]:
        """Return the columns of the two members and of the rating.

        Without names, three columns are the members and a rating, which stands last or else first.
        """
        numbering = matching(table.header, _ROW_NUMBER)
        filled = table.header.data_columns() or typical.data_columns()
        three = [i for i in filled if i not in numbering]
        if len(three) != 3:
            three = []
        last_or_first = [i for i in three[2:] + three[:1] if NUMBER.fullmatch(typical.at(i))][:1]
        rating = find_column(table, "column", self.column, [_RATING, "label"], last_or_first)
        others = [i for i in three if i != rating]
        key = f"{self.kind}s"
        first = find_column(table, key, self.members[0], [self._first_name], others[:1])
        second = find_column(table, key, self.members[1], [self._second_name], others[1:])
        return first, second, rating

    def _is_comment(self, row: Row) -> bool:
        """Tell whether the row is a comment or only dashes. Hashtags and texts may be rated."""
        text = " ".join(row.filled)
        if text.startswith("#"):
            return (self.kind == "word" and text.startswith("# ")) or not _is_rated(row)
        return not any(map(str.isalnum, text))


def pairs_in_split(pairs: list[RatedPair], split: str) -> list[RatedPair]:
    """Return the pairs of a split. A pair that is given in both orders stays in one."""
    return list(compress(pairs, in_split(split, ["\t".join(sorted(pair[:2])) for pair in pairs])))


def members_of(pairs: list[RatedPair]) -> list[str]:
    """Return the first and the second member of each pair in turn."""
    return [member for pair in pairs for member in pair[:2]]


def _is_rated(row: Row) -> bool:
    return len(row.filled) > 2 and any(map(NUMBER.fullmatch, row.cells))
