"""Which documents a question is about: their groups, their strata and their units.

A *unit* is text of one group that varies independently, such as one speaker's. A speaker who is in
two groups makes a unit in each; those are more alike than others, which makes a test cautious.
A *part* is a unit's text inside one stratum. Without `within`, each unit is one part.
"""

import hashlib
import logging
from typing import Any

import numpy as np
import pandas as pd

from synvec.conditions import Condition
from synvec.corpus.columns import Column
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


def divide(
    documents: Documents,
    texts: list[np.ndarray],
    where: list[Condition],
    conditions: list[Condition],
    by: str | None,
    within: str | None,
    unit: str | None,
    bins: Any,
) -> Groups:
    """Choose and divide the documents by a question's keys. `texts` has each one's tokens."""
    is_by_sentence = unit == "sentence" and unit not in documents.columns
    names = {"group": by, "stratum": within, "unit": None if is_by_sentence else unit}
    table = _assigned(documents, documents.meeting(where), names, conditions, bins)
    table["text"] = pd.Series(hashlib.sha1(text.data).digest() for text in texts)
    complete = table.dropna()
    distinct = complete.drop_duplicates(["group", "text"])
    matched = _matched(distinct, 2 if by or conditions else 1, within, unit)

    keys = [*(condition.key for condition in where + conditions), *filter(None, names.values())]
    documents.report(np.isin(range(len(documents)), matched.index), keys)
    copies = len(complete) - len(distinct)
    log.info(f"{copies:,} were copies of another document in their group, and left out.")
    if within:
        alone = len(distinct) - len(matched)
        log.info(f"{alone:,} were left out, since their value or bin of {within} has one group.")

    sentences = matched.reindex(np.arange(len(documents)).repeat(documents.sizes))
    if is_by_sentence:
        sentences["unit"] = range(len(sentences))
    return Groups(sentences, by)


def _assigned(
    documents: Documents,
    chosen: np.ndarray,
    names: dict[str, str | None],
    conditions: list[Condition],
    bins: Any,
) -> pd.DataFrame:
    """Return each chosen document's group, stratum and unit, from the columns in `names`."""
    columns = {role: documents.column(name) for role, name in names.items() if name}
    table = pd.DataFrame({"group": "all", "stratum": 0, "unit": range(len(documents))})
    for role, column in columns.items():
        table[role] = pd.Series(column.values, dtype=object)
    table = table[chosen]
    if bins is not None:
        role = _role_to_cut(columns)
        columns[role].check_has_order()
        table[role] = binned(table[role], bins)
    if by := names["group"]:
        _check_sizes(table.group.value_counts(), by, documents.listing(by, chosen))
    if conditions:
        table["group"] = _meeting(documents, conditions, chosen)
    return table


def _matched(
    table: pd.DataFrame, least_groups: int, within: str | None, unit: str | None
) -> pd.DataFrame:
    """Return the documents of the strata that have at least so many groups."""
    n_groups = table.groupby("stratum", observed=True).group.transform("nunique")
    matched = table[n_groups >= least_groups]
    if matched.empty:
        raise SynvecError(
            f"The groups never meet within one value or bin of {within}, so the question cannot be "
            "answered from this corpus. For years or dates, set bins or widen them."
            if within
            else f"Too few documents have a value of {unit}. Set another unit."
        )
    return matched


def _role_to_cut(columns: dict[str, Column]) -> str:
    """Say whether `bins` cuts the groups or the strata. Text and flags of 0 or 1 have no ranges."""
    roles = [role for role in columns if role != "unit"]
    ordered = [x for x in roles if columns[x].kind != "text" and len(columns[x].value_of) > 2]
    if len(ordered) == 2 or not roles:
        raise SynvecError(
            "bins needs one column of numbers or dates to cut, in by or in within. If both are "
            "such columns, give a condition for each group as groups=[...], in place of by."
        )
    return (ordered or roles)[-1]


def _check_sizes(sizes: pd.Series, by: str, listing: str) -> None:
    if not 2 <= len(sizes) <= _MOST_GROUPS:
        raise SynvecError(
            f"by needs from 2 to {_MOST_GROUPS} groups, and {by} gives {len(sizes)}. Set bins, as "
            f"in bins=20, or choose documents with where. {listing}"
        )
    if not sizes.all():
        empty = _name(sizes.idxmin(), by)
        raise SynvecError(f"The bin {empty} is empty. Set other bins. {listing}")


def _meeting(documents: Documents, conditions: list[Condition], chosen: np.ndarray) -> pd.Series:
    """Return the condition that each document meets, if any."""
    members = [documents.meeting([condition], chosen) for condition in conditions]
    if (overlap := np.sum(members, axis=0) > 1).any():
        both = documents.listing(conditions[0].key, overlap)
        raise SynvecError(f"Some documents are in both groups. {both}")
    codes = np.select(members, list(range(len(members))), -1)
    return pd.Series(pd.Categorical.from_codes(codes, list(map(str, conditions))))
