"""What a task reports."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Category:
    score: float | None
    covered: int
    total: int


@dataclass(frozen=True)
class Scores:
    """What a protocol measured. There is no score, rather than a zero, if nothing is covered."""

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
    """What a logger gets of a result's fields, or of its JSON: `ws353/score` and so on."""
    low, high = result["interval"] or (None, None)
    values = result["metrics"] | {"score": result["score"], "low": low, "high": high}
    values["coverage"] = result["covered"] / max(result["total"], 1)
    values["composed"] = result.get("composed") or None
    return {f"{task}/{name}": float(value) for name, value in values.items() if value is not None}
