"""Which documents a question is about: their groups, their strata and their units.

A *unit* is text of one group that varies independently, such as one speaker's. A speaker who is in
two groups makes a unit in each; those are more alike than others, which makes a test cautious.
A *part* is a unit's text inside one stratum. Without `within`, each unit is one part.
"""

import hashlib
import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from synvec.conditions import Condition
from synvec.corpus.documents import Documents
from synvec.errors import SynvecError
from synvec.questions.bins import binned

log = logging.getLogger(__name__)
_MOST_GROUPS = 200


class Groups:
    """Numbers the groups, units and parts, from each sentence's `group`, `stratum` and `unit`."""

    def __init__(self, sentences: pd.DataFrame, by: str | None) -> None:
        grouped = sentences.groupby(["stratum", "group", "unit"], observed=True)
        self.part_of = grouped.ngroup().fillna(-1).to_numpy(int)  # -1 for a sentence left out
        parts = grouped.size().reset_index(name="sentences")
        self.part_strata, _ = pd.factorize(parts.stratum)
        self.part_units = parts.groupby(["group", "unit"], observed=True).ngroup().to_numpy()
        self.of_part, values = pd.factorize(parts.group, sort=True)
        self.of_sentence = np.append(self.of_part, -1)[self.part_of]
        largest = parts.sentences.groupby(self.part_units).idxmax()
        self.of_unit = self.of_part[largest].astype(np.uint8)
        self.unit_strata = self.part_strata[largest]  # where most of each unit's sentences are
        self.names = [_name(value, by) for value in values]
        self.positions = [float(x.mid) if isinstance(x, pd.Interval) else x for x in values]

    def __str__(self) -> str:
        return ", ".join(map("{} (units: {:,})".format, self.names, np.bincount(self.of_unit)))


def _name(value: Any, column: str | None) -> str:
    if isinstance(value, pd.Interval):
        return f"{value.left:.12g}<={column}<{value.right:.12g}"
    return str(value)


@dataclass(frozen=True)
class Grouping:
    """The keys of a question that choose and divide its documents."""

    documents: Documents
    where: list[Condition]
    groups: list[Condition]
    by: str | None
    within: str | None
    unit: str | None
    bins: Any

    def applied(self, tokens: np.ndarray, offsets: np.ndarray) -> Groups:
        """Divide the documents, whose sentences begin at `offsets` in `tokens`."""
        documents = self.documents
        is_by_sentence = self.unit == "sentence" and self.unit not in documents.columns
        unit = None if is_by_sentence else self.unit
        chosen = documents.meeting(self.where)
        table = pd.DataFrame({"group": self._groups(chosen)})
        table["stratum"] = self._divided(self.within, chosen)
        table["unit"] = self._values(unit, chosen) if unit else table.index
        texts = np.split(tokens, offsets[documents.bounds[1:-1]])
        table["text"] = [hashlib.sha1(text.data).digest() for text in texts]
        table = table.dropna()
        copies = table.duplicated(["group", "text"])
        table = self._matched(table[~copies])

        keys = [condition.key for condition in self.where + self.groups]
        taken = np.isin(range(len(documents)), table.index)
        documents.report(taken, filter(None, [*keys, self.by, self.within, unit]))
        log.info(f"{copies.sum():,} were copies of another document in their group, and left out.")
        sentences = table.reindex(np.arange(len(documents)).repeat(documents.sizes))
        if is_by_sentence:
            sentences["unit"] = range(len(sentences))
        return Groups(sentences, self.by)

    def _groups(self, chosen: np.ndarray) -> pd.Series:
        if self.groups:
            members = np.array([self.documents.meeting([own], chosen) for own in self.groups])
            if (overlap := members.sum(axis=0) > 1).any():
                both = self.documents.listing(self.groups[0].key, overlap)
                raise SynvecError(f"Some documents are in both groups. {both}")
            codes = np.select(list(members), list(range(len(members))), -1)
            return pd.Series(pd.Categorical.from_codes(codes, list(map(str, self.groups))))
        groups = self._divided(self.by, chosen)
        if self.by:
            sizes = groups.value_counts()
            values = self.documents.listing(self.by, chosen)
            if not 2 <= len(sizes) <= _MOST_GROUPS:
                raise SynvecError(
                    f"by needs from 2 to {_MOST_GROUPS} groups, and {self.by} gives {len(sizes)}. "
                    f"Set bins, as in bins=20, or choose documents with where. {values}"
                )
            if not sizes.all():
                empty = _name(sizes.idxmin(), self.by)
                raise SynvecError(f"The bin {empty} is empty. Set other bins. {values}")
        return groups

    def _values(self, name: str | None, chosen: np.ndarray) -> pd.Series:
        values = self.documents.column(name).values if name else "all"
        return pd.Series(values, range(len(chosen)), object).where(chosen)

    def _divided(self, name: str | None, chosen: np.ndarray) -> pd.Series:
        """Return a column's values or, if `bins` cuts it, their intervals."""
        values = self._values(name, chosen)
        if name and self.bins is not None and name == self._cut_column():
            self.documents.column(name).check_has_order()
            return binned(values, self.bins)
        return values

    def _cut_column(self) -> str | None:
        """Return the column that `bins` cuts. Text, and a flag such as 0 or 1, have no ranges."""
        ordered = []
        for name in filter(None, [self.by, self.within]):
            column = self.documents.column(name)
            if column.kind != "text" and len(set(column.value_of.values())) > 2:
                ordered.append(name)
        if len(ordered) == 2:
            raise SynvecError(
                f"bins could cut {self.by} or {self.within}. In place of by, give a condition for "
                "each group as groups=[...], and bins will cut within."
            )
        return ordered[0] if ordered else self.within or self.by

    def _matched(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the documents of the strata in which groups can be compared."""
        n_groups = table.groupby("stratum", observed=True).group.transform("nunique")
        matched = table[n_groups > bool(self.by or self.groups)]
        if matched.empty:
            cause = f"The groups never meet within one value of {self.within}"
            if not self.within:
                cause = f"Too few documents have a value of {self.unit}"
            raise SynvecError(
                f"{cause}, so the question cannot be answered from this corpus. Set wider bins, "
                "or another within or unit."
            )
        if lone := len(table) - len(matched):
            log.info(f"{lone:,} documents share their {self.within} with no other group.")
        return matched
