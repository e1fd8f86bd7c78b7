"""What a task reports, and how the outcomes of its items become a score with an interval."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from synvec.tasks.bootstrap import ratio_interval

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Category:
    """The score on a part of the items, such as one relation, tag or class."""

    score: float | None
    covered: int
    total: int


@dataclass(frozen=True)
class Scores:
    """What a task measured. There is no score, rather than a zero, if nothing is covered."""

    score: float | None = None
    interval: tuple[float, float] | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    categories: dict[str, Category] = field(default_factory=dict)
    items: dict[str, Any] = field(default_factory=dict)  # outcomes in the data set's order
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Result(Scores):
    """The scores, with all that is needed to judge and compare them."""

    metric: str
    covered: int
    composed: int = 0  # of the covered items, those that the vocabulary alone does not cover
    total: int
    protocol: dict[str, Any]
    dataset_digest: str
    protocol_digest: str
    shared_digest: str | None  # of the vocabulary shared with other runs, if one was given

    def to_json(self) -> dict[str, Any]:
        content = {"format_version": FORMAT_VERSION, **vars(self)}
        content["interval"] = list(self.interval) if self.interval else None
        content["categories"] = {name: asdict(part) for name, part in self.categories.items()}
        content["items"] = content.pop("items")  # the long part goes last, for human readers
        return content


def scalars(task: str, result: Mapping[str, Any]) -> dict[str, float]:
    """Return the numbers that a logger gets, such as `ws353/score`, from a result's fields."""
    low, high = result["interval"] or (None, None)
    values = result["metrics"] | {"score": result["score"], "low": low, "high": high}
    values["coverage"] = result["covered"] / max(result["total"], 1)
    values["composed"] = result.get("composed") or None
    return without_none({f"{task}/{name}": value for name, value in values.items()})


class Tally:
    """Collects the hits and trials of items, for a score that is their ratio."""

    def __init__(self) -> None:
        self.hits: list[ArrayLike] = []
        self.trials: list[ArrayLike] = []

    def update(self, hits: ArrayLike, trials: ArrayLike) -> None:
        """Add some items. One that was skipped has no trials."""
        self.hits.append(np.array(hits))
        self.trials.append(np.array(trials))

    def summary(self, unit: str, clusters: np.ndarray | None = None) -> dict[str, Any]:
        return ratio_summary(np.hstack(self.hits), np.hstack(self.trials), unit, clusters)


def ratio_summary(
    hits: ArrayLike, trials: ArrayLike, unit: str, clusters: np.ndarray | None = None
) -> dict[str, Any]:
    """Return the score, interval and items of `Scores`, given each item's hits and trials.

    `unit` says what an item is. Items with the same number in `clusters` are resampled as one.
    """
    hits = np.multiply(hits, 1)  # True becomes 1, and a fraction of a hit stays
    trials = np.array(trials, np.int64)
    items = {"statistic": "ratio", "unit": unit, "hits": hits.tolist(), "trials": trials.tolist()}
    if clusters is not None:
        items["clusters"] = np.asarray(clusters).tolist()
        hits = np.bincount(clusters, hits)
        trials = np.bincount(clusters, trials)
    return {"score": ratio(hits, trials), "interval": ratio_interval(hits, trials), "items": items}


def accuracy_by_label(
    labels: np.ndarray, right: np.ndarray, covered: np.ndarray
) -> dict[str, Category]:
    """Return a category for each label, given which items are right and which are covered."""
    categories = {}
    for label in np.unique(labels).tolist():
        own = labels == label
        accuracy = float(right[own].mean())
        categories[label] = Category(accuracy, int(covered[own].sum()), int(own.sum()))
    return categories


def ratio(hits: ArrayLike, trials: ArrayLike) -> float | None:
    """Return the sum of the hits over the sum of the trials, or None if there are no trials."""
    return float(np.sum(hits) / np.sum(trials)) if np.any(trials) else None


def without_none(metrics: dict[str, float | None]) -> dict[str, float]:
    return {name: float(value) for name, value in metrics.items() if value is not None}
