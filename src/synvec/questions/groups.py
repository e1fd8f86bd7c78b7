"""Which documents a question is about, their groups, and the units that vary independently."""

from dataclasses import dataclass

import numpy as np

from synvec.conditions import Condition
from synvec.corpus.documents import Documents
from synvec.errors import SynvecError


@dataclass(frozen=True)
class Groups:
    names: list[str]  # one or two
    of_sentence: np.ndarray  # each sentence's group, or -1 for a sentence that is left out
    unit_of: np.ndarray  # each sentence's unit, or -1. A unit lies within one group.
    of_unit: np.ndarray  # each unit's group

    @classmethod
    def of(
        cls,
        documents: Documents,
        chosen: np.ndarray,
        by: str | None,
        conditions: list[Condition],
        unit: str | None,
    ) -> "Groups":
        """Divide the chosen documents by a column's two values, or by two conditions."""
        members = _members(documents, chosen, by, conditions)
        group_of = np.select(list(members.values()), list(range(len(members))), -1)
        of_sentence = group_of.repeat(documents.sizes)
        labels = _unit_labels(documents, group_of, unit)
        kept = of_sentence >= 0
        unit_of = np.full(len(kept), -1)
        _, firsts, unit_of[kept] = np.unique(labels[kept], return_index=True, return_inverse=True)
        return cls(list(members), of_sentence, unit_of, of_sentence[kept][firsts])


def _members(
    documents: Documents, chosen: np.ndarray, by: str | None, conditions: list[Condition]
) -> dict[str, np.ndarray]:
    """Return each group's name, and which documents are in it."""
    if by is not None and conditions:
        raise SynvecError("Give either by or groups, and not both.")
    if by is not None:
        values = documents.counts(by, chosen)
        if len(values) != 2:
            raise SynvecError(
                f"by needs a column with two values, and {by} has {len(values)}. "
                f"{documents.listing(by, chosen)} Leave some out with where=[...], or give two "
                "conditions as groups=[...]."
            )
        column = np.array(documents.column(by).values, object)
        return {str(value): chosen & (column == value) for value in values}
    if not conditions:
        return {"all": chosen}
    if len(conditions) != 2:
        raise SynvecError("groups needs two conditions, as in 'groups=[year<=1900,year>=1946]'.")
    first, second = (documents.meeting([condition], chosen) for condition in conditions)
    if (first & second).any():
        both = documents.listing(conditions[0].key, first & second)
        raise SynvecError(f"Some documents are in both groups. {both}")
    return dict(zip(map(str, conditions), (first, second), strict=True))


def _unit_labels(documents: Documents, group_of: np.ndarray, unit: str | None) -> np.ndarray:
    """Return a number for each sentence, which is the same within a unit."""
    if unit is None:
        return np.arange(len(documents)).repeat(documents.sizes)
    if unit == "sentence" and unit not in documents.columns:
        return np.arange(documents.bounds[-1])
    first, second = (documents.counts(unit, group_of == group) for group in (0, 1))
    if sum([*first.values(), *second.values()]) < (group_of >= 0).sum():
        raise SynvecError(
            f"Some documents have no {unit}. {documents.listing(unit, group_of >= 0)}"
        )
    if shared := [str(value) for value in first if value in second]:
        raise SynvecError(
            f"A unit must lie within one group, and these values of {unit} are in both: "
            f"{', '.join(shared):.300}. Leave them out with where=[...], or choose another unit."
        )
    numbers = {value: number for number, value in enumerate([*first, *second])}
    values = documents.column(unit).values
    return np.array([numbers.get(value, -1) for value in values]).repeat(documents.sizes)
