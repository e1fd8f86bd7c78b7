"""What a search tells its user."""

import logging
import shlex
from collections import Counter

from synvec.errors import SynvecError, counted
from synvec.jobs import assembly
from synvec.runs.directory import Run
from synvec.runs.printing import aligned, printable
from synvec.runs.typed import overrides_for, read_config
from synvec.tuning.attempt import Attempt
from synvec.tuning.objective import Objective
from synvec.tuning.ranges import key_of
from synvec.tuning.schedule import Contender, SearchPlan
from synvec.tuning.space import Setting, is_value
from synvec.tuning.study import Study
from synvec.tuning.trials import Command

log = logging.getLogger(__name__)
_RANKED = 5
_BESIDE_TRAINING = ("task", "output_dir", "data_dir", "threads", "logger")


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


def print_winner(run: Run, attempt: Attempt, command: Command, study: Study) -> None:
    if attempt.share < 1 and not attempt.is_whole:
        log.warning(
            f"The winner is a short run. Its full length, about {_clock(attempt.full_seconds)}, "
            "did not fit in the budget. Repeat the command with more minutes to go on."
        )
    if any(run.path.glob("wandb/offline-run-*")):
        folders = f"{shlex.quote(str(run.path.parent))}/*/wandb/offline-run-*"
        log.info(f"W&B ran offline. To upload: wandb login; wandb sync {folders}")
    idle = _idle_keys(attempt.setting, command)
    overrides = [o for o in overrides_for(run.record, read_config(run)) if key_of(o) not in idle]
    scoring = [o for o in command.typed if key_of(o).partition(".")[0] in _BESIDE_TRAINING]
    if command.has_own_file:  # which may hold the tasks' keys
        scoring = ["task=[]", *(o for o in scoring if not key_of(o).startswith("task"))]
    print(f"\nThe search took {_clock(study.seconds())}. The winner is {run.path}")
    print(printable(shlex.join(["synvec", "train", *overrides, *scoring])), flush=True)


def _idle_keys(setting: Setting, command: Command) -> set[str]:
    """Those that the winner's model ignores, such as the rate of an SVD."""

    def shape(overrides: Setting) -> object:
        try:
            return assembly.training(command.config(overrides)).settings
        except SynvecError:
            return None

    whole = shape(setting)
    has_epochs = assembly.training(command.config(setting)).model.has_steps
    values = [o for o in setting if is_value(o) and not o.startswith("corpus.")]
    values = [o for o in values if not (has_epochs and key_of(o).endswith("epochs"))]
    return {key_of(o) for o in values if shape([x for x in setting if x != o]) == whole}


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
