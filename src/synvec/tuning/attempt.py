"""One run of a search, as its study records it."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["running", "scored", "diverged", "refused", "too slow", "failed"]


@dataclass
class Attempt:
    setting: list[str]  # overrides
    stage: Literal["short", "long"]
    share: float  # of the setting's full length
    seed: int
    recipe: str = ""  # that the setting started from
    number: int = -1  # within its stage
    starts: int = 1  # more if a process was killed in it
    outcome: Outcome = "running"
    error: str | None = None
    score: float | None = None  # on the dev parts
    run: str | None = None  # the folder's name
    is_whole: bool = False  # nothing was cut: a model that takes no steps has no shorter run
    full_seconds: float = 0.0  # what a run at full length is expected to take
    scoring_seconds: float = 0.0

    @property
    def is_recipe(self) -> bool:
        return " ".join(self.setting) == self.recipe
