"""From a search's attempts to ordinary runs."""

import logging
import sys
import time
from copy import deepcopy
from dataclasses import replace
from functools import cache

from omegaconf import DictConfig, OmegaConf, open_dict

from synvec.config.composing import Invocation, invoke, search_path
from synvec.config.quoting import key_of
from synvec.errors import Diverged, OutOfTime, SynvecError, described
from synvec.jobs import steps
from synvec.jobs.job import Job
from synvec.runs.directory import Run
from synvec.runs.printing import muted
from synvec.tuning.attempt import Attempt
from synvec.tuning.halving import REDUCTION
from synvec.tuning.objective import Objective
from synvec.tuning.sampling import each_key_once, parsed
from synvec.tuning.space import Setting, has_key, is_value

TUNE_KEYS = ("minutes", "space", "trials", "finalists", "seeds", "worker")


class Command:
    """The command that the user typed, to which a search adds its settings."""

    def __init__(self, invocation: Invocation) -> None:
        self.typed = [o for o in invocation.overrides if key_of(o) not in (*TUNE_KEYS, "objective")]
        given = [*search_path(invocation.folders), *self.typed]
        # Composing is most of a trial's overhead, so it is done once for each choice of files.
        self._invoked = cache(lambda *chosen: invoke(invocation.config_name, [*given, *chosen]))

    def invoke(self, setting: Setting) -> tuple[DictConfig, Invocation]:
        config, invocation = self._invoked(*(o for o in setting if not is_value(o)))
        config = deepcopy(config)
        for override in filter(is_value, setting):
            if not has_key(config, key_of(override)):
                raise SynvecError(f"There is no key {key_of(override)} in {' '.join(setting)}.")
            OmegaConf.update(config, key_of(override), parsed(override).value())
        with open_dict(config):
            for key in TUNE_KEYS:
                del config[key]
        overrides = each_key_once([*self.typed, *setting])
        return config, replace(invocation, overrides=overrides, is_one_of_many=True)

    def config(self, setting: Setting) -> DictConfig:
        return self.invoke(setting)[0]

    def job(self, setting: Setting) -> Job:
        return steps.assemble(*self.invoke(setting))


class Trials:
    def __init__(self, command: Command, objective: Objective, first: Job, study: str) -> None:
        self._command, self._objective, self._first, self._study = command, objective, first, study

    def run(self, attempt: Attempt, seconds: float | None) -> None:
        """Train and score on the dev splits, within `seconds`, and note the outcome."""
        try:
            with muted(
                "jobs", "corpus", "runs", "tasks", "models", "training", below=logging.ERROR
            ):
                self._measure(attempt, None if seconds is None else time.monotonic() + seconds)
        except OutOfTime as error:
            attempt.outcome, attempt.error = "stopped", str(error)
        except Exception as error:
            if isinstance(error, OSError) or isinstance(error.__cause__, OSError):
                raise  # the disk is at fault, and no other trial would fare better
            if attempt.outcome != "refused":
                attempt.outcome = "diverged" if isinstance(error, Diverged) else "failed"
            attempt.error = described(error)

    def score(self, run: Run, splits: Setting, is_last: bool = False) -> None:
        """The last scoring shows its summary, and has the tasks that the search never saw too."""
        config, invocation = self._invoke(splits, only_objective=not is_last)
        steps.score(run, config, replace(invocation, is_one_of_many=not is_last))

    def _measure(self, attempt: Attempt, deadline: float | None) -> None:
        started, share = time.perf_counter(), 1.0
        if attempt.run is not None and attempt.seed is None:  # it is from before the search
            self.score(run := Run(self._first.runs / attempt.run), self._objective.on_dev)
        else:
            run, share = self._train(attempt, deadline)
        training = run.state.timings.get("train", 0)
        attempt.full_seconds = max(time.perf_counter() - started - training, 0) + training / share
        attempt.run, attempt.error = run.path.name, None
        attempt.score, attempt.outcome = self._objective.of(run), "scored"

    def _train(self, attempt: Attempt, deadline: float | None) -> tuple[Run, float]:
        """A short trial is a whole run of fewer epochs, since the rate must fall to its end."""
        attempt.outcome, setting = "refused", [*attempt.setting, *self._objective.on_dev]
        source, corpus = self._command.job(attempt.setting).source, self._first.encoded
        if source.needs == "trees" and not corpus.has_trees:
            raise SynvecError("The corpus has no trees for dependency contexts.")
        attempt.outcome, epochs = "running", source.settle(corpus).get("epochs", 1)
        fewer = max(1, epochs // REDUCTION) if attempt.stage == "short" else epochs
        if fewer < epochs:
            setting.append(f"model.epochs={fewer}")
        config, invocation = self._invoke(setting, only_objective=True)
        config.seed = attempt.seed
        config.trainer.enable_progress_bar &= attempt.stage == "long" and sys.stderr.isatty()
        invocation = replace(
            invocation,
            overrides=each_key_once([*invocation.overrides, f"seed={attempt.seed}"]),
            trial="short trial" if fewer < epochs else "trial",
            deadline=deadline,
        )
        return steps.train(config, invocation), fewer / epochs

    def _invoke(self, setting: Setting, only_objective: bool) -> tuple[DictConfig, Invocation]:
        config, invocation = self._command.invoke(setting)
        if "group" in config.logger and config.logger.group is None:
            config.logger.group = self._study
        with open_dict(config):
            for task in set(config.task) - set(self._objective.tasks) if only_objective else ():
                del config.task[task]
        return config, replace(invocation, study=self._study)
