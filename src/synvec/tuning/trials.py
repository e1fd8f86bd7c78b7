"""Running a search's trials as ordinary jobs."""

import logging
import sys
import time
from copy import deepcopy
from dataclasses import replace
from functools import cache

from omegaconf import DictConfig, open_dict

from synvec.config.composing import Invocation, invoke, search_path
from synvec.config.quoting import each_key_once, key_of
from synvec.errors import Diverged, OutOfTime, SynvecError, described
from synvec.jobs import pipeline
from synvec.jobs.job import Job
from synvec.muting import muted
from synvec.runs.directory import Run
from synvec.tuning.halving import REDUCTION, Trial
from synvec.tuning.objective import Objective
from synvec.tuning.space import Setting

_TUNE_KEYS = ("minutes", "space", "trials", "finalists", "seeds", "worker")
_MUTED = (
    "synvec.jobs",
    "synvec.corpus",
    "synvec.runs",
    "synvec.tasks",
    "synvec.models",
    "synvec.training",
)


class Command:
    """The command that the user typed, to which a search adds its settings."""

    def __init__(self, invocation: Invocation) -> None:
        not_for_trials = (*_TUNE_KEYS, "objective")
        self.typed = [o for o in invocation.overrides if key_of(o) not in not_for_trials]
        self.keys = set(map(key_of, self.typed))
        given = [*search_path(invocation.folders), *self.typed]
        self._invoke = cache(lambda *setting: invoke(invocation.config_name, [*given, *setting]))

    def invoke(self, setting: Setting) -> tuple[DictConfig, Invocation]:
        config, invocation = deepcopy(self._invoke(*setting))
        with open_dict(config):
            for key in _TUNE_KEYS:
                del config[key]
        overrides = each_key_once(invocation.overrides)
        return config, replace(invocation, overrides=overrides, is_one_of_many=True)

    def config(self, setting: Setting) -> DictConfig:
        return self.invoke(setting)[0]


class TrialRunner:
    """Trains and scores trials. `first` is a job of the search that has read the corpus."""

    def __init__(self, command: Command, objective: Objective, first: Job, study: str) -> None:
        self._command = command
        self._objective = objective
        self._first = first
        self._study = study

    def run(self, trial: Trial, seconds: float | None) -> None:
        """Train within `seconds`, score on the dev splits, and note the outcome in the trial."""
        started = time.monotonic()
        try:
            with muted(*_MUTED, below=logging.ERROR):
                run = self._train(trial, None if seconds is None else started + seconds)
                trial.run = run.path.name
                trial.score = self._objective.of(run)
            trial.outcome = "scored"
            trial.error = None
        except OutOfTime as error:
            trial.outcome = "stopped"
            trial.error = str(error)
        except Exception as error:
            if isinstance(error, OSError) or isinstance(error.__cause__, OSError):
                raise  # the disk is at fault, and no other trial would fare better
            if trial.outcome != "refused":
                trial.outcome = "diverged" if isinstance(error, Diverged) else "failed"
            trial.error = described(error)

    def run_of(self, trial: Trial) -> Run:
        return Run(self._first.runs / str(trial.run))

    def score(self, run: Run) -> None:
        """Score a run on the objective's dev splits."""
        pipeline.score(run, *self._invoke_on_dev([]))

    def test(self, run: Run) -> None:
        """Score the winner on the test splits and on any other tasks, and print its summary."""
        config, invocation = self._invoke(self._objective.on_test)
        pipeline.score(run, config, replace(invocation, is_one_of_many=False))

    def _train(self, trial: Trial, deadline: float | None) -> Run:
        """Train a trial's run, and note how long one at full length would take.

        A short trial is a whole run of fewer epochs, since the learning rate must fall to its end.
        """
        started = time.monotonic()
        trial.outcome = "refused"  # if an error comes before the settings have been checked
        config, invocation = self._invoke_on_dev(trial.setting)
        config.seed = trial.seed  # composing again for each seed would take a quarter of a second
        config.trainer.enable_progress_bar &= trial.rung == "long" and sys.stderr.isatty()
        source = pipeline.assemble(config, invocation).source
        if source.needs == "trees" and not self._first.encoded.has_trees:
            raise SynvecError("The corpus has no trees for dependency contexts.")
        trial.outcome = "running"

        full_epochs = source.resolve_settings(self._first.encoded).get("epochs", 1)
        epochs = full_epochs
        role = "trial"
        overrides = [*invocation.overrides, f"seed={trial.seed}"]
        if trial.rung == "short" and full_epochs > 1:
            epochs = max(1, full_epochs // REDUCTION)
            config.model.epochs = epochs
            role = "short trial"
            overrides.append(f"model.epochs={epochs}")
        invocation = replace(
            invocation, overrides=each_key_once(overrides), trial=role, deadline=deadline
        )
        run = pipeline.train(config, invocation)
        training = run.state.timings.get("train", 0)
        overhead = max(time.monotonic() - started - training, 0)
        trial.full_seconds = overhead + training * full_epochs / epochs
        return run

    def _invoke_on_dev(self, setting: Setting) -> tuple[DictConfig, Invocation]:
        """Compose a job that has only the objective's tasks, on their dev splits."""
        config, invocation = self._invoke([*setting, *self._objective.on_dev])
        with open_dict(config):
            for task in set(config.task) - set(self._objective.tasks):
                del config.task[task]
        return config, invocation

    def _invoke(self, setting: Setting) -> tuple[DictConfig, Invocation]:
        config, invocation = self._command.invoke(setting)
        if "group" in config.logger and config.logger.group is None:
            config.logger.group = self._study
        return config, replace(invocation, study=self._study)
