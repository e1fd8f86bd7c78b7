"""What a search tells its user."""

import logging
from collections import Counter

from synvec.errors import counted
from synvec.runs.directory import Run
from synvec.runs.printing import aligned, printable
from synvec.runs.replay import command_for
from synvec.runs.sweep import upload_advice
from synvec.tuning.attempt import Attempt
from synvec.tuning.objective import Objective
from synvec.tuning.schedule import Contender, SearchPlan
from synvec.tuning.study import Study

log = logging.getLogger(__name__)
_RANKED = 5


def announce(objective: Objective, study: Study, plan: SearchPlan, share: float) -> None:
    log.info(
        f"Tuning {objective} on dev data for {_clock(plan.seconds)}, first with runs of "
        f"1/{1 / share:.0f} of full length. The study is {study.folder}"
    )
    if earlier := study.attempts():
        log.info(f"Going on after {counted(len(earlier), 'trial')} and {_clock(study.seconds())}.")


def announce_attempt(attempt: Attempt, seconds: float) -> None:
    result = attempt.outcome if attempt.score is None else f"{attempt.score:.3f}"
    seed = [f"seed={attempt.seed}"] * (attempt.stage == "long")
    setting = " ".join([*attempt.setting, *seed]) or "as typed"
    cause = f" ({attempt.error})" if attempt.outcome in ("refused", "failed") else ""
    name = f"{attempt.stage} #{attempt.number}"
    log.info(printable(f"{_clock(seconds)} {name}: {result}  {setting}{cause}"))


def print_ranking(best: list[Contender], attempts: list[Attempt], objective: Objective) -> None:
    stages, outcomes = Counter(a.stage for a in attempts), Counter(a.outcome for a in attempts)
    ends = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    print(f"\n{stages['short']} short and {counted(stages['long'], 'long trial')}: {ends}.")
    rows = [
        [f"{c.mean:.3f}", " ".join(f"{x:.3f}" for x in c.scores), " ".join(c.best.setting)]
        for c in best[:_RANKED]
    ]
    print(f"The best, by {objective} on dev data:")
    print(aligned([["mean", "by seed", "setting"], *rows]))
    print("\nThe winner, on data that the search never saw:", flush=True)


def print_winner(run: Run, attempt: Attempt, study: Study) -> None:
    if attempt.share < 1 and not attempt.is_whole:
        log.warning(
            f"The winner is a short run. Its full length, about {_clock(attempt.full_seconds)}, "
            "did not fit in the budget. Repeat the command with more minutes to go on."
        )
    if any(run.path.glob("wandb/offline-run-*")):
        log.info(upload_advice(run.path.parent))
    record, state = run.read()
    results = run.results.items()
    scorings = [state["scorings"].get(f"{task}-{result['key']}", {}) for task, result in results]
    print(printable(f"\nThe search took {_clock(study.seconds())}. The winner is {run.path}"))
    print(
        printable(command_for(run.path, record, [s for s in scorings if "task" in s])), flush=True
    )


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
