"""How far a run has come, and what was measured. `run.json` holds it beside the record."""

import uuid
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, Self, TypedDict

from synvec.vectors.provenance import TeacherSource


class CutShort(TypedDict):
    """Training ended at `step`, and was planned to take `of` steps."""

    step: int
    of: int


@dataclass(kw_only=True, slots=True)
class State:
    """Everything in `run.json` that changes as jobs work on the run. See `Run.editing`."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    name: str
    group: str
    status: Literal["running", "finished", "stopped", "failed"] = "running"  # a budget stops it
    error: str | None = None
    started: str = ""  # when the job that made the vectors began
    last_job: str = ""  # when the latest job began
    process_id: int = 0
    versions: dict[str, str | None] = field(default_factory=dict)
    hardware: dict[str, Any] = field(default_factory=dict)

    # The making of the vectors.
    path: str | None = None  # "fused", "autograd", or "none" without gradient steps
    data: dict[str, Any] = field(default_factory=dict)  # sizes, and keys of cache entries
    metrics: dict[str, float] = field(default_factory=dict)
    timings: dict[str, float] = field(default_factory=dict)  # in seconds
    cut_short: CutShort | None = None
    checkpoint_use: str | None = None  # why `synvec clean` must keep the checkpoint
    teachers: dict[str, TeacherSource] = field(default_factory=dict)  # as the vectors have them
    source: str | None = None  # the run or file that an evaluation read
    notes: list[str] | None = None  # on reading that file
    vectors_digest: str | None = None

    # How each result was last asked for, under its task and its key.
    scorings: dict[str, dict[str, Any]] = field(default_factory=dict)
    wandb: dict[str, str] | None = None  # the project, and the id of the W&B run

    # The run's part in searches.
    study: str | None = None
    trial: str | None = None  # "short trial" or "trial"
    won: dict[str, bool] = field(default_factory=dict)  # by study

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        return cls(
            **{each.name: content[each.name] for each in fields(cls) if each.name in content}
        )

    def to_json(self) -> dict[str, Any]:
        """Return the fields as `run.json` has them: one without a value is left out."""
        return {"error": None} | {key: x for key, x in asdict(self).items() if x is not None}

    @property
    def training_seconds(self) -> float | None:
        """Include those of a combination's parts. Vectors from elsewhere have none."""
        own = self.metrics.get("train/seconds", self.timings.get("train"))
        if self.timings.get("parts"):
            return self.timings["parts"] + (own or 0)
        return own

    @property
    def search_role(self) -> str | None:
        """Say whether the run was a search's "winner", "trial" or "short trial"."""
        return "winner" if any(self.won.values()) else self.trial
