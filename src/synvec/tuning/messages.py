"""What a search tells its user."""

import logging
from collections import Counter

from synvec.errors import counted
from synvec.runs.directory import Run
from synvec.runs.printing import aligned, printable
from synvec.runs.replay import command_for
from synvec.runs.sweep import upload_advice
from synvec.tuning.attempt import Attempt
from synvec.tuning.halving import Contender, SearchPlan
from synvec.tuning.objective import Objective
from synvec.tuning.study import Study

log = logging.getLogger(__name__)
_RANKED = 5


def announce(objective: Objective, study: Study, plan: SearchPlan) -> None:
    log.info(f"Tuning {objective} on dev data for {_clock(plan.seconds)}, in {study.folder}")
    if earlier := study.attempts():
        log.info(f"Going on after {counted(len(earlier), 'trial')} and {_clock(study.seconds())}.")


def announce_attempt(attempt: Attempt, seconds: float) -> None:
    result = f"{attempt.outcome} ({attempt.error})" if attempt.error else f"{attempt.score:.3f}"
    name, setting = f"{attempt.stage} #{attempt.number}", " ".join(attempt.setting) or "as typed"
    seed = f" seed={attempt.seed}" if attempt.stage == "long" and attempt.seed is not None else ""
    log.info(f"{_clock(seconds)} {name}: {result}  {setting}{seed}")


def print_ranking(
    ranked: list[Contender], winner: Contender, attempts: list[Attempt], objective: Objective
) -> None:
    stages, outcomes = Counter(a.stage for a in attempts), Counter(a.outcome for a in attempts)
    ends = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    print(f"\n{stages['short']} short and {counted(stages['long'], 'long trial')}: {ends}.")
    print(f"The best at full length, by {objective} on dev data:")
    lines = [["", "mean", "by seed", "setting"]]
    for each in ranked[: max(_RANKED, ranked.index(winner) + 1)]:
        scores, setting = " ".join(f"{x:.3f}" for x in each.scores), " ".join(each.best.setting)
        lines.append(["winner" if each == winner else "", f"{each.mean:.3f}", scores, setting])
    print(aligned(lines))
    if winner != ranked[0]:
        print("The leads over the winner are too small to tell from chance.")
    heading = "The winner, on data that the search never saw:"
    if winner.best.seed is None:  # a run from before the search
        heading = "The winner, on test data. Its earlier scores made it a candidate, so this "
        heading += "figure may be too high if they included that data:"
    print(f"\n{heading}", flush=True)


def print_winner(run: Run, study: Study) -> None:
    if any(run.path.glob("wandb/offline-run-*")):
        log.info(upload_advice(run.path.parent))
    record, state = run.read()
    asked = (state.scorings.get(f"{task}-{x['key']}", {}) for task, x in run.results.items())
    command = command_for(run.path, record, [scoring for scoring in asked if "task" in scoring])
    print(f"\nThe search took {_clock(study.seconds())}. The winner is {printable(str(run.path))}")
    print(printable(command), flush=True)


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
