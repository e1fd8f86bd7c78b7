"""What a search tells its user."""

import logging
from collections import Counter

from synvec.errors import counted
from synvec.runs.directory import Run
from synvec.runs.printing import aligned, printable
from synvec.runs.replay import command_for
from synvec.runs.sweep import upload_advice
from synvec.tuning.halving import Contender, SearchPlan, Trial
from synvec.tuning.objective import Objective
from synvec.tuning.study import Study

log = logging.getLogger(__name__)
_MOST_RANKED = 5


def announce_search(objective: Objective, study: Study, plan: SearchPlan) -> None:
    log.info(f"Tuning {objective} on dev data for {_clock(plan.seconds)}, in {study.folder}")
    if earlier := study.trials():
        log.info(f"Going on after {counted(len(earlier), 'trial')} and {_clock(study.seconds())}.")
    elif outdated := study.version_1_studies():
        log.warning(
            f"This search begins anew. An earlier release made {', '.join(outdated)}, and recorded "
            "too little to tell whether that was the same search. Its runs are kept."
        )


def announce_trial(trial: Trial, seconds: float) -> None:
    result = f"{trial.outcome} ({trial.error})" if trial.error else f"{trial.score:.3f}"
    setting = " ".join(trial.setting) or "as typed"
    if trial.rung == "long":
        setting += f" seed={trial.seed}"
    log.info(f"{_clock(seconds)} {trial.rung} #{trial.number}: {result}  {setting}")


def print_ranking(
    ranked: list[Contender], winner: Contender, trials: list[Trial], objective: Objective
) -> None:
    rungs = Counter(trial.rung for trial in trials)
    outcomes = Counter(trial.outcome for trial in trials).most_common()
    ends = ", ".join(f"{count} {outcome}" for outcome, count in outcomes)
    print(f"\n{rungs['short']} short and {counted(rungs['long'], 'long trial')}: {ends}.")
    print(f"The best at full length, by {objective} on dev data:")
    lines = [["", "mean", "by seed", "setting"]]
    for each in ranked[: max(_MOST_RANKED, ranked.index(winner) + 1)]:
        mark = "winner" if each is winner else ""
        scores = " ".join(map("{:.3f}".format, each.scores))
        lines.append([mark, f"{each.mean:.3f}", scores, " ".join(each.best.setting)])
    print(aligned(lines))
    if winner is not ranked[0]:
        print("The leads over the winner are too small to tell from chance.")
    promoted = [trial.setting for trial in trials if trial.rung == "long"]
    unconfirmed = [t.score for t in trials if t.score is not None and t.setting not in promoted]
    if unconfirmed and max(unconfirmed) > winner.mean:
        print(
            f"A short trial scored {max(unconfirmed):.3f}, but was not run at full length. "
            "Repeat the command with more minutes or finalists."
        )
    print("\nThe winner, on data that the search never saw:", flush=True)


def print_winner(run: Run, study: Study) -> None:
    for advice in upload_advice([run.path]):
        log.info(advice)
    record, state = run.read()
    scorings = [state.scorings.get(f"{task}-{x['key']}", {}) for task, x in run.results.items()]
    print(f"\nThe search took {_clock(study.seconds())}. The winner is {printable(str(run.path))}")
    print(printable(command_for(run.path, record, scorings)), flush=True)


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def suggest_recipes(objective: Objective, searched: list[list[str]]) -> None:
    """Name a recipe that suits the tasks but that the search leaves out, as it has a teacher."""
    for recipe in objective.suitable_recipes:
        if recipe not in searched:
            log.warning(f"Add {recipe[0]}, which suits this task far better and has a teacher.")
