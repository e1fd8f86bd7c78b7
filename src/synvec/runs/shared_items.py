"""Scoring several results again on the items that all of them cover."""

from typing import Any

import numpy as np

from synvec.runs.finding import Result
from synvec.tasks.bootstrap import can_resample, spearman

_LEAST_ITEMS = 30  # a row that would leave the others fewer, and under half of theirs, is left out


def _covered(result: Result) -> np.ndarray | None:
    """Tell which items a score rests on, or return None if the task always scores all."""
    items = result["items"]
    if not can_resample([items]):
        return None
    if items["statistic"] == "spearman":
        return ~np.isnan(np.array(items["predicted"], float))
    counted = np.array(items["trials"]) > 0
    return counted if counted.sum() == result["covered"] else None


def shared_items(rows: list[list[Result]]) -> tuple[np.ndarray | None, list[int]]:
    """Return the items that the rows share, or None if all cover the same, and the rows kept."""
    masks: list[Any] = [[_covered(result) for result in own] for own in rows]
    kept = list(range(len(rows)))
    if any(mask is None for own in masks for mask in own):
        return None, kept
    by_row = [np.all(own, axis=0) for own in masks]
    widest_first = sorted(kept, key=lambda row: -by_row[row].sum())
    shared = by_row[widest_first[0]]
    least = min(_LEAST_ITEMS, shared.sum() / 2)
    for row in widest_first:
        if (shared & by_row[row]).sum() >= least:
            shared = shared & by_row[row]
        else:
            kept.remove(row)
    is_whole = all((masks[row] == shared).all() for row in kept)
    return None if is_whole else shared, kept


def restricted(result: Result, shared: np.ndarray) -> Result:
    """Return a result as it would be on only the `shared` items."""
    items = dict(result["items"])
    if items["statistic"] == "ratio":
        items["hits"], items["trials"] = (shared * items[key] for key in ("hits", "trials"))
        return result | {"items": items, "score": items["hits"].sum() / items["trials"].sum()}
    gold, predicted = (np.array(items[key], float) for key in ("gold", "predicted"))
    score = np.nan_to_num(spearman(gold[shared], predicted[shared]))
    items["predicted"] = np.where(shared, predicted, np.nan)
    return result | {"items": items, "score": score}
