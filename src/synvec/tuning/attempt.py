"""One run of a search, as its study records it."""

from dataclasses import dataclass
from typing import Literal

# "stopped" is by the end of the budget or by a full disk, and is taken up again.
Outcome = Literal["running", "stopped", "scored", "diverged", "refused", "too slow", "failed"]


@dataclass
class Attempt:
    setting: list[str]  # overrides
    stage: Literal["short", "long"]
    seed: int | None
    recipe: str = ""  # that the setting started from
    is_start: bool = False  # a recipe that suits the tasks, or a run from before the search
    number: int = -1  # within its stage
    starts: int = 1  # more if a process was killed in it
    outcome: Outcome = "running"
    error: str | None = None
    score: float | None = None  # on the dev splits
    run: str | None = None  # the folder's name
    full_seconds: float = 0.0  # what a run at full length is expected to take
