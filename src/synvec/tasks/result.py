"""What a task reports."""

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
