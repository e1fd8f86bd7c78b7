"""What a search does next. It follows from the record and the clock alone, in any process."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from statistics import fmean, median

from synvec.tuning.attempt import Attempt

_SHORT_PART, _LEAST_SHORT_PART = 0.5, 0.2  # of the budget; the less if long runs need more
_LAST_PART = 0.1  # of the budget, in which no short trial starts
_PROMISING_PART = 0.25  # of the short trials
_PATIENCE = 25  # short trials in a row that give no new score, as when a small space is used up
_MARGIN = 1.2  # on an estimate of seconds
_OVERRUN = 0.05  # of the budget, by which a run may end late before it is stopped
# A short trial may train for this part of the budget, or for these seconds if that is longer.
_TRIAL_PART, _TRIAL_SECONDS = 0.15, 20


@dataclass(frozen=True)
class SearchPlan:
    seconds: float
    trials: int | None
    finalists: int
    seeds: range
    recipes: int = 1


@dataclass
class Contender:
    """A setting's runs of one length, over seeds."""

    attempts: list[Attempt]

    @property
    def scored(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.score is not None]

    @property
    def scores(self) -> list[float]:
        return [attempt.score for attempt in self.attempts if attempt.score is not None]

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def best(self) -> Attempt:
        return self.scored[self.scores.index(max(self.scores))]


def ranking(attempts: list[Attempt]) -> list[Contender]:
    """Each setting's longest runs, best first. One that diverged at any seed is out.

    The best short trial competes too, if there was no time to run it longer.
    """
    by_length = defaultdict(list)
    for attempt in sorted(attempts, key=lambda attempt: attempt.share):
        if attempt.stage == "long" and attempt.outcome in ("scored", "diverged"):
            by_length[tuple(attempt.setting), attempt.share].append(attempt)
    longest = {setting: Contender(own) for (setting, _), own in by_length.items()}
    sound = [each for each in longest.values() if each.scored == each.attempts]
    short = _best_trials(attempts)
    unproven = [trial for trial in short[:1] if tuple(trial.setting) not in longest]
    contenders = [*sound, *(Contender([trial]) for trial in (unproven if sound else short))]
    return sorted(contenders, key=lambda contender: -contender.mean)


def _best_trials(attempts: list[Attempt]) -> list[Attempt]:
    """The short ones with a score, best first. Of those that came to the same run, the first."""
    by_run = {a.run: a for a in reversed(attempts) if a.stage == "short" and a.score is not None}
    return sorted(by_run.values(), key=lambda trial: (-(trial.score or 0), trial.number))


def _corrected(trials: list[Attempt], long: list[Attempt]) -> list[Attempt]:
    """Long runs show by how much the estimates from a recipe's short runs are off."""
    measured = {tuple(run.setting): run.full_seconds for run in long if run.outcome == "scored"}
    ratios = defaultdict(list)
    for trial in trials:
        if seconds := measured.get(tuple(trial.setting)):
            ratios[trial.recipe].append(seconds / trial.full_seconds)
    return [
        replace(trial, full_seconds=trial.full_seconds * median(ratios[trial.recipe] or [1]))
        for trial in trials
    ]


class Schedule:
    def __init__(self, plan: SearchPlan, attempts: list[Attempt], spent: float) -> None:
        self._plan = plan
        self.short = [attempt for attempt in attempts if attempt.stage == "short"]
        self._long = [attempt for attempt in attempts if attempt.stage == "long"]
        self._distinct = _corrected(_best_trials(attempts), self._long)
        self.has_score = bool(self._distinct)
        self._scoring = self._distinct[0].scoring_seconds if self.has_score else 0
        self.left = plan.seconds - spent - self._scoring  # which the winner's test needs

    def time_limit(self, attempt: Attempt) -> float | None:
        if not self.has_score:
            return None  # late is better than nothing
        seconds = self.left + _OVERRUN * self._plan.seconds
        training = max(_TRIAL_SECONDS, _TRIAL_PART * self._plan.seconds)
        return min(seconds, training + 2 * self._scoring) if attempt.stage == "short" else seconds

    def wants_short_trial(self) -> bool:
        return self._may_try_more() and (not self.has_score or self.left > self._kept_for_long())

    def has_spare_time(self) -> bool:
        """For one more short trial, when no long run is due or none fits."""
        return self._may_try_more() and self.left > _LAST_PART * self._plan.seconds

    def recipe_due(self) -> str | None:
        """A model that needs no length may outscore all short runs, and take the sampler's whole
        attention. So every other trial goes to the best recipe among those that are cut short."""
        cut = (attempt.recipe for attempt in self._distinct if not attempt.is_whole)
        is_outscored = self.has_score and self._distinct[0].is_whole
        return next(cut, None) if is_outscored and len(self.short) % 2 else None

    def long_run(self) -> Attempt | None:
        """Promising settings go to full length until the finalists' repeats need the time."""
        promotions, repeats = self._promotions(), self._repeats()
        wanted = sum(attempt.full_seconds for attempt in [*promotions[:1], *repeats])
        has_finalists = len(self._finalists()) == self._plan.finalists
        repeats_first = has_finalists and _MARGIN * wanted > self.left
        due = [*repeats, *promotions] if repeats_first else [*promotions, *repeats]
        fitting = (attempt for attempt in due if attempt.full_seconds < self.left)
        return self._as_long_as_fits() or next(fitting, None)

    def _may_try_more(self) -> bool:
        last_news = max((attempt.number for attempt in self._distinct), default=-1)
        fruitless = sum(attempt.number > last_news for attempt in self.short)
        return (
            len(self.short) < (self._plan.trials or len(self.short) + 1) and fruitless < _PATIENCE
        )

    def _kept_for_long(self) -> float:
        one_run, budget = _MARGIN * self._distinct[0].full_seconds, self._plan.seconds
        least = _SHORT_PART if len(self.short) < self._plan.recipes else _LEAST_SHORT_PART
        return min(max(one_run, (1 - _SHORT_PART) * budget), (1 - least) * budget)

    def _promising(self) -> list[Attempt]:
        """Short runs flatter high rates, and models that need no length. So the best recipe is
        always among these, and whole runs take turns with the others."""
        whole = [attempt for attempt in self._distinct if attempt.is_whole]
        cut = [attempt for attempt in self._distinct if not attempt.is_whole]
        recipe = next((attempt for attempt in cut[1:] if attempt.is_recipe), None)
        if recipe and not cut[0].is_recipe:
            cut.insert(1, cut.pop(cut.index(recipe)))
        count = max(self._plan.finalists, round(_PROMISING_PART * len(self._distinct)))
        return [attempt for attempt in chain(*zip_longest(cut, whole)) if attempt][:count]

    def _promotions(self) -> list[Attempt]:
        done = [attempt.setting for attempt in self._long if attempt.share == 1]
        seed = self._plan.seeds[0]
        return [_longer(trial, seed) for trial in self._promising() if trial.setting not in done]

    def _finalists(self) -> list[Contender]:
        return ranking([a for a in self._long if a.share == 1])[: self._plan.finalists]

    def _repeats(self) -> list[Attempt]:
        finalists = self._finalists()
        return [
            _longer(finalist.best, seed)
            for seed in self._plan.seeds
            for finalist in finalists
            if all(attempt.seed != seed for attempt in finalist.attempts)
        ]

    def _as_long_as_fits(self) -> Attempt | None:
        """The best trial, where the time that is left does not hold its full length."""
        for best in self._distinct[:1]:
            share = self.left / _MARGIN / best.full_seconds
            is_new = all(attempt.setting != best.setting for attempt in self._long)
            if is_new and not best.is_whole and 2 * best.share < share < 1 / _MARGIN:
                return _longer(best, best.seed, share)
        return None


def _longer(earlier: Attempt, seed: int, share: float = 1.0) -> Attempt:
    return Attempt(earlier.setting, "long", share, seed, full_seconds=earlier.full_seconds)
