"""Successive halving, with no waiting between its rungs (Li et al. 2020).

The best quarter of the short trials run at full length, and the best quarter of those are repeated
over seeds. What comes next follows from the attempts alone, in any process.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean

from synvec.tuning.attempt import Attempt

REDUCTION = 4  # in the number of settings from rung to rung, and in a short trial's epochs
_PATIENCE = 25  # short trials in a row that give no new score, as when a small space is used up


@dataclass(frozen=True)
class SearchPlan:
    seconds: float
    trials: int | None
    finalists: int
    seeds: range


@dataclass
class Contender:
    """A setting's runs at full length, over seeds."""

    attempts: list[Attempt]

    @property
    def scores(self) -> list[float]:
        return [attempt.score for attempt in self.attempts if attempt.score is not None]

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def best(self) -> Attempt:
        return self.attempts[self.scores.index(max(self.scores))]


def ranking(attempts: list[Attempt]) -> list[Contender]:
    """The best first. A setting that diverged at any seed is out."""
    by_setting = defaultdict(list)
    for attempt in attempts:
        if attempt.stage == "long" and attempt.outcome in ("scored", "diverged"):
            by_setting[tuple(attempt.setting)].append(attempt)
    sound = (own for own in by_setting.values() if all(a.outcome == "scored" for a in own))
    return sorted(map(Contender, sound), key=lambda contender: -contender.mean)


def winner(ranked: list[Contender], beats: Callable[[Contender, Contender], bool]) -> Contender:
    """The best start is the incumbent, and yields only to a challenger that is known to beat it."""
    incumbent = next((c for c in ranked if any(a.is_start for a in c.attempts)), ranked[0])
    ahead = ranked[: ranked.index(incumbent)]
    return next((challenger for challenger in ahead if beats(challenger, incumbent)), incumbent)


def wants_short_trial(plan: SearchPlan, attempts: list[Attempt]) -> bool:
    short = [attempt for attempt in attempts if attempt.stage == "short"]
    last_news = max((trial.number for trial in _distinct(short)), default=-1)
    is_used_up = sum(trial.number > last_news for trial in short) >= _PATIENCE
    return not is_used_up and (plan.trials is None or len(short) < plan.trials)


def promotions(plan: SearchPlan, attempts: list[Attempt]) -> Iterator[Attempt]:
    """The runs at full length that are due. Once short trials end, all finalists are."""
    least = 0 if wants_short_trial(plan, attempts) else plan.finalists
    short = _distinct([attempt for attempt in attempts if attempt.stage == "short"])
    begun = {(tuple(a.setting), a.seed) for a in attempts if a.stage == "long"}
    ranked = [each for each in ranking(attempts) if each.best.seed is not None]
    finalists = ranked[: min(plan.finalists, max(least, len(ranked) // REDUCTION))]
    due = [(trial, plan.seeds[0]) for trial in short[: max(least, len(short) // REDUCTION)]]
    due += [(finalist.best, seed) for seed in plan.seeds for finalist in finalists]
    for earlier, seed in due:
        if (tuple(earlier.setting), seed) not in begun:
            yield Attempt(
                earlier.setting, "long", seed, earlier.recipe, full_seconds=earlier.full_seconds
            )


def _distinct(trials: list[Attempt]) -> list[Attempt]:
    """Those with a score, best first. Of those that came to the same run, the first."""
    by_run = {trial.run: trial for trial in reversed(trials) if trial.score is not None}
    return sorted(by_run.values(), key=lambda trial: (-(trial.score or 0), trial.number))
