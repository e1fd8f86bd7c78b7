"""Successive halving, with no waiting between its rungs (Li et al. 2020).

The best quarter of the short trials run at full length, and the best quarter of those are repeated
over seeds. What comes next follows from the list of trials alone, so any process can work it out.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

REDUCTION = 4  # in the number of settings from rung to rung, and in a short trial's epochs
_PATIENCE = 25  # short trials in a row that give no new score, as when a small space is used up
# A trial is "stopped" by the end of the budget or by a full disk, and is taken up again later.
Outcome = Literal["running", "stopped", "scored", "diverged", "refused", "too slow", "failed"]


@dataclass
class Trial:
    """One job of a search. `study.py` stores the fields in this order."""

    setting: list[str]  # the overrides that the search adds to those that the user typed
    rung: Literal["short", "long"]
    seed: int
    recipe: str = ""  # the one that the setting is a change of
    is_baseline: bool = False  # a recipe that suits the tasks
    number: int = -1  # within its rung
    tries: int = 1  # more if a process was killed in it
    outcome: Outcome = "running"
    error: str | None = None
    score: float | None = None  # on the dev splits
    run: str | None = None  # the folder's name
    full_seconds: float = 0.0  # what a run at full length is expected to take


@dataclass(frozen=True)
class SearchPlan:
    seconds: float
    trials: int | None
    finalists: int
    seeds: range


class Contender:
    """A setting's trials at full length, one for each seed."""

    def __init__(self, trials: list[Trial]) -> None:
        self.trials = trials
        self.scores = list(map(_score, trials))
        self.mean = fmean(self.scores)
        self.best = max(trials, key=_score)


def ranking(trials: list[Trial]) -> list[Contender]:
    """Rank the settings that ran at full length, without those that diverged at any seed."""
    by_setting = defaultdict(list)
    for trial in trials:
        if trial.rung == "long" and trial.outcome in ("scored", "diverged"):
            by_setting[tuple(trial.setting)].append(trial)
    sound = (own for own in by_setting.values() if all(t.outcome == "scored" for t in own))
    return sorted(map(Contender, sound), key=lambda contender: -contender.mean)


def winner(ranked: list[Contender], beats: Callable[[Contender, Contender], bool]) -> Contender:
    """Return the best baseline, unless a contender ahead of it is known to beat it."""
    baseline = next((c for c in ranked if any(t.is_baseline for t in c.trials)), ranked[0])
    ahead = ranked[: ranked.index(baseline)]
    return next((challenger for challenger in ahead if beats(challenger, baseline)), baseline)


def wants_short_trial(plan: SearchPlan, trials: list[Trial]) -> bool:
    short = [trial for trial in trials if trial.rung == "short"]
    last_new = max((trial.number for trial in _best_short_trials(trials)), default=-1)
    is_used_up = sum(trial.number > last_new for trial in short) >= _PATIENCE
    return not is_used_up and (plan.trials is None or len(short) < plan.trials)


def promotions(plan: SearchPlan, trials: list[Trial]) -> Iterator[Trial]:
    """Yield the trials at full length that are due. Once short trials end, all finalists are."""
    least = 0 if wants_short_trial(plan, trials) else plan.finalists
    short = _best_short_trials(trials)
    ranked = [each.best for each in ranking(trials)]
    finalists = ranked[: min(plan.finalists, max(least, len(ranked) // REDUCTION))]
    due = [(trial, plan.seeds[0]) for trial in short[: max(least, len(short) // REDUCTION)]]
    due += [(finalist, seed) for seed in plan.seeds for finalist in finalists]
    begun = [(trial.setting, trial.seed) for trial in trials if trial.rung == "long"]
    for earlier, seed in due:
        if (earlier.setting, seed) not in begun:
            yield Trial(
                earlier.setting, "long", seed, earlier.recipe, full_seconds=earlier.full_seconds
            )


def _best_short_trials(trials: list[Trial]) -> list[Trial]:
    """Rank the short trials that have a score. Of those with the same run, keep the first."""
    by_run = {t.run: t for t in reversed(trials) if t.rung == "short" and t.score is not None}
    return sorted(by_run.values(), key=lambda trial: (-_score(trial), trial.number))


def _score(trial: Trial) -> float:
    return trial.score or 0.0
