"""Scoring several results again on the items that all of them cover."""

from typing import Any

import numpy as np

from synvec.runs.finding import Result
from synvec.tasks.bootstrap import can_resample, spearman

_LEAST_ITEMS = 30  # a row that would leave the others fewer, and under half of theirs, is left out


def coverage(result: Result) -> np.ndarray | None:
    """Which items a score rests on. None where the task scores all, whatever the vectors know."""
    items = result["items"]
    if not can_resample([items]):
        return None
    if items["statistic"] == "spearman":
        return ~np.isnan(np.array(items["predicted"], float))
    counted = np.array(items["trials"]) > 0
    return counted if counted.sum() == result["covered"] else None


def shared_items(rows: list[list[Result]]) -> tuple[np.ndarray | None, list[int]]:
    """The items that the rows share, or None if they cover the same; and the rows that count."""
    masks: list[Any] = [[coverage(result) for result in own] for own in rows]
    kept = list(range(len(rows)))
    if any(mask is None for own in masks for mask in own):
        return None, kept
    masks = [np.logical_and.reduce(own) for own in masks]
    kept.sort(key=lambda row: -masks[row].sum())
    least, shared = min(_LEAST_ITEMS, masks[kept[0]].sum() / 2), masks[kept[0]]
    for row in list(kept):
        if (shared & masks[row]).sum() >= least:
            shared = shared & masks[row]
        else:
            kept.remove(row)
    is_whole = all(np.array_equal(coverage(r), shared) for row in kept for r in rows[row])  # type: ignore[arg-type]
    return None if is_whole else shared, sorted(kept)


def restricted(result: Result, shared: np.ndarray) -> Result:
    items = dict(result["items"])
    if items["statistic"] == "ratio":
        items["hits"], items["trials"] = (shared * items[key] for key in ("hits", "trials"))
        return result | {"items": items, "score": items["hits"].sum() / items["trials"].sum()}
    gold, predicted = (np.array(items[key], float) for key in ("gold", "predicted"))
    score = np.nan_to_num(spearman(gold[shared], predicted[shared]))
    items["predicted"] = np.where(shared, predicted, np.nan)
    return result | {"items": items, "score": score}
