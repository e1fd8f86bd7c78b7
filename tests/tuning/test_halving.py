from hypothesis import given
from hypothesis import strategies as st

from synvec.tuning.halving import SearchPlan, Trial, promotions, ranking, wants_short_trial, winner


def scored(name, score, rung="long", seed=1, **more):
    run = f"{name}-{rung}-{seed}"
    return Trial([name], rung, seed, outcome="scored", score=score, run=run, **more)


def played(scores, plan):
    """A whole search, in which a setting scores the same at any length."""
    trials, waiting = [], list(enumerate(scores))
    while True:
        if due := next(promotions(plan, trials), None):
            trials.append(scored(*due.setting, scores[due.setting[0]], seed=due.seed))
        elif waiting and wants_short_trial(plan, trials):
            number, score = waiting.pop(0)
            trials.append(scored(number, score, "short", number=number))
        else:
            return trials


@given(st.lists(st.floats(0, 1), min_size=4, max_size=40, unique=True))
def test_the_best_quarter_run_in_full_and_the_finalists_on_every_seed(scores):
    trials = played(scores, SearchPlan(1, len(scores), 2, range(1, 4)))
    by_score = sorted(range(len(scores)), key=lambda number: -scores[number])
    long = [(a.setting[0], a.seed) for a in trials if a.rung == "long"]
    assert {(number, 1) for number in by_score[: len(scores) // 4]} <= set(long)
    assert {(number, seed) for number in by_score[:2] for seed in (1, 2, 3)} <= set(long)
    assert len(long) == len(set(long))


def test_falling_scores_promote_only_a_quarter():
    trials = played([1 - n / 20 for n in range(16)], SearchPlan(1, None, 3, range(1, 3)))
    assert [(a.setting[0], a.seed) for a in trials if a.rung == "long"] == [
        *((n, 1) for n in range(4)),
        (0, 2),
    ]


def test_only_a_proven_gain_at_full_length_beats_the_best_baseline():
    baselines = [scored("recipe", 0.5, is_baseline=True), scored("earlier", 0.6, is_baseline=True)]
    ranked = ranking(
        [*baselines, scored("short", 0.9, "short"), scored("a", 0.8), scored("b", 0.7)]
    )
    for proven, expected in [("", "earlier"), ("b", "b"), ("ab", "a")]:
        won = winner(ranked, lambda new, old, proven=proven: new.best.setting[0] in proven)
        assert won.best.setting == [expected]


def test_a_used_up_space_ends_the_short_trials():
    same = [scored("a", 0.5, "short", number=number) for number in range(26)]
    plan = SearchPlan(1, None, 1, range(1, 2))
    assert wants_short_trial(plan, same[:25]) and not wants_short_trial(plan, same)
