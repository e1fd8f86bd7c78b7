"""Whole searches on a clock of our own, with runs that take no real time."""

import random

import pytest

from synvec.tuning.attempt import Attempt
from synvec.tuning.schedule import Schedule, SearchPlan, ranking


def simulate(plan, full_seconds, share, quality=lambda setting: random.Random(setting).random()):
    attempts, spent = [], 0.0
    while True:
        schedule = Schedule(plan, attempts, spent)
        attempt = None if schedule.wants_short_trial() else schedule.long_run()
        if attempt is None:
            if not (schedule.wants_short_trial() or schedule.has_spare_time()):
                return attempts, spent
            number = len(schedule.short)
            attempt = Attempt([f"x={number}"], "short", share, 1, "x=0", number)
        (setting,) = attempt.setting
        attempt.score = quality(setting) * attempt.share**0.1 + attempt.seed / 1e4
        attempt.outcome, attempt.run, attempt.full_seconds = "scored", setting, full_seconds
        attempts.append(attempt)
        spent += 0.3 + attempt.share * full_seconds


@pytest.mark.parametrize(
    ("full_seconds", "share"),
    [(2, 1 / 4), (15, 1 / 4), (100, 1 / 16), (200, 1 / 64), (2000, 1 / 256)],
)
def test_the_budget_holds_for_any_size_and_the_best_runs_longest(full_seconds, share):
    attempts, spent = simulate(SearchPlan(300, None, 3, range(1, 4)), full_seconds, share)
    assert 0.8 * 300 <= spent <= 1.05 * 300
    winner = ranking(attempts)[0].best
    early = [a for a in attempts[: attempts.index(winner)] if a.stage == "short"]
    assert winner.setting == max(early, key=lambda attempt: attempt.score).setting
    assert winner.share == 1 if full_seconds < 300 else share < winner.share < 1


def test_a_slow_task_does_not_count_against_a_short_trial():
    first = Attempt(["x=0"], "short", 1 / 4, 1, "x=0", 0)
    first.score, first.outcome, first.run, first.scoring_seconds = 0.5, "scored", "x=0", 70
    schedule = Schedule(SearchPlan(300, None, 3, range(1, 4)), [first], 80)
    limit = schedule.time_limit(Attempt(["x=1"], "short", 1 / 4, 1, "x=1", 1))
    assert 10 + 70 < limit <= 1.05 * 300 - 80 - 70


def test_only_the_promising_run_long_and_the_finalists_over_all_seeds():
    attempts, _ = simulate(SearchPlan(1e6, 20, 2, range(1, 4)), 10, 1 / 4)
    assert [attempt.stage for attempt in attempts] == ["short"] * 20 + ["long"] * (5 + 2 * 2)
    assert [len(contender.scores) for contender in ranking(attempts)] == [3, 3, 1, 1, 1]


def test_the_best_recipe_runs_long_however_it_did_short():
    attempts, _ = simulate(SearchPlan(1e6, 12, 2, range(1, 2)), 10, 1 / 4, lambda x: int(x[2:]))
    assert [a.setting for a in attempts if a.stage == "long"] == [["x=11"], ["x=0"], ["x=10"]]


def test_a_setting_that_diverges_at_one_seed_does_not_win():
    attempts = [
        Attempt(["risky"], "long", 1, 1, outcome="scored", score=0.9),
        Attempt(["risky"], "long", 1, 2, outcome="diverged"),
        Attempt(["safe"], "long", 1, 1, outcome="scored", score=0.5),
        Attempt(["risky"], "short", 1 / 4, 1, outcome="scored", score=0.8, run="a"),
        Attempt(["lucky"], "short", 1 / 4, 1, outcome="scored", score=0.7, run="b"),
    ]
    assert [contender.best.setting for contender in ranking(attempts)] == [["safe"]]


def test_a_cheap_full_run_does_not_beat_a_better_one_that_had_no_time():
    slow = Attempt(["slow"], "short", 1 / 64, 1, score=0.6, run="a", full_seconds=1000)
    cheap = Attempt(["cheap"], "long", 1, 1, outcome="scored", score=0.5)
    assert ranking([slow, cheap])[0].best is slow
    longer = Schedule(SearchPlan(120, None, 1, range(1, 2)), [slow, cheap], 0).long_run()
    assert (longer.setting, longer.share) == (["slow"], pytest.approx(0.1))


def test_whole_runs_leave_every_other_trial_to_the_best_recipe_that_is_cut():
    def due(*scores):
        attempts = [
            Attempt([name], "short", 1 / 4, 1, name, n, score=x, run=name, is_whole=name == "svd")
            for n, (name, x) in enumerate(zip(["gsg", "svd", "gbow", "ssg"], scores, strict=False))
        ]
        return Schedule(SearchPlan(100, None, 1, range(1)), attempts, 0).recipe_due()

    assert [due(0.1, 0.9, 0.2), due(0.1, 0.9, 0.2, 0.3), due(0.1, 0.2, 0.9)] == ["gbow", None, None]


def test_a_long_run_corrects_the_estimates_for_its_recipe():
    attempts = [
        Attempt([name], "short", 1 / 4, 1, "gsg", score=score, run=name, full_seconds=90)
        for name, score in [("a", 0.6), ("b", 0.5)]
    ]
    attempts.append(Attempt(["a"], "long", 1, 1, outcome="scored", score=0.7, full_seconds=30))
    due = Schedule(SearchPlan(100, None, 2, range(1, 2)), attempts, 60).long_run()
    assert (due.setting, due.share, due.full_seconds) == (["b"], 1, pytest.approx(30))
