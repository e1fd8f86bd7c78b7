"""From a search's attempts to ordinary runs."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import cache

from omegaconf import DictConfig, OmegaConf, open_dict

from synvec.config.composing import Invocation, invoke, search_path
from synvec.config.quoting import key_of
from synvec.corpus.encoded import EncodedCorpus
from synvec.disk.store import digest
from synvec.errors import Diverged, SynvecError
from synvec.jobs import steps
from synvec.jobs.job import Job
from synvec.runs.directory import Run
from synvec.runs.printing import muted
from synvec.tuning.attempt import Attempt
from synvec.tuning.length import Length
from synvec.tuning.objective import Objective
from synvec.tuning.ranges import each_key_once, parsed
from synvec.tuning.space import Setting, has_key, is_value
from synvec.tuning.study import Study

TUNE_KEYS = ("minutes", "space", "trials", "finalists", "seeds", "worker")


class Command:
    """The command that the user typed, to which a search adds its settings."""

    def __init__(self, invocation: Invocation) -> None:
        self.typed = [o for o in invocation.overrides if key_of(o) not in (*TUNE_KEYS, "objective")]
        given = [*search_path(invocation.folders), *self.typed]
        # Composing is most of a trial's overhead, so it is done once for each choice of files.
        self._invoked = cache(lambda *chosen: invoke(invocation.config_name, [*given, *chosen]))

    def job(self, setting: Setting) -> Job:
        return steps.assemble(self.config(setting), self.invocation(setting))

    def invocation(self, setting: Setting) -> Invocation:
        invocation = self._invoked(*(o for o in setting if not is_value(o)))[1]
        overrides = each_key_once([*self.typed, *setting])
        return replace(invocation, overrides=overrides, is_one_of_many=True)

    def config(self, setting: Setting) -> DictConfig:
        config = deepcopy(self._invoked(*(o for o in setting if not is_value(o)))[0])
        for override in filter(is_value, setting):
            if not has_key(config, key_of(override)):
                raise SynvecError(f"There is no key {key_of(override)} in {' '.join(setting)}.")
            OmegaConf.update(config, key_of(override), parsed(override).value())
        with open_dict(config):
            for key in TUNE_KEYS:
                del config[key]
        return config


class Trials:
    def __init__(
        self, command: Command, objective: Objective, corpus: EncodedCorpus, study: Study
    ) -> None:
        self._command, self._objective = command, objective
        self._corpus, self._study = corpus, study

    def run(self, attempt: Attempt, seconds: float | None) -> None:
        """Train and score on the dev parts, within `seconds`, and note the outcome."""
        try:
            training = self._training(attempt)
        except SynvecError as error:
            attempt.outcome, attempt.error = "refused", str(error)
            return
        twin = self._study.lock(
            digest([training.record.identity, attempt.seed])
        )  # in another process
        try:
            with (
                twin,
                muted("jobs", "corpus", "runs", "tasks", below=logging.ERROR),
                _time_limit(seconds),
            ):
                self._measure(
                    attempt, Length.of(training, self._corpus, attempt.share, attempt.stage)
                )
        except _OutOfTime as error:
            attempt.outcome, attempt.error = "too slow", str(error)
        except SynvecError as error:
            attempt.outcome = "diverged" if isinstance(error, Diverged) else "failed"
            attempt.error = str(error)

    def test(self, attempt: Attempt) -> Run:
        """Score on the objective's test parts, and on the tasks that the search never saw."""
        length = Length.of(self._training(attempt), self._corpus, attempt.share, attempt.stage)
        config, invocation = self._job(attempt, length, self._objective.on_test)
        return steps.train(config, replace(invocation, is_one_of_many=False))

    def _training(self, attempt: Attempt) -> Job:
        training = self._command.job(attempt.setting)
        if training.source.needs == "trees" and not self._corpus.has_trees:
            raise SynvecError("The corpus has no trees for dependency contexts.")
        return training

    def _measure(self, attempt: Attempt, length: Length) -> None:
        started = time.perf_counter()
        config, invocation = self._job(attempt, length, self._objective.on_dev)
        with open_dict(config):
            for task in set(config.task) - set(self._objective.tasks):
                del config.task[task]
        config.trainer.enable_progress_bar &= attempt.stage == "long" and sys.stderr.isatty()
        run = steps.train(config, invocation)
        timings = run.record["timings"]
        overhead = max(0, time.perf_counter() - started - sum(timings.values()))
        attempt.score, attempt.outcome = self._objective.of(run), "scored"
        attempt.run, attempt.is_whole = run.path.name, not length.overrides
        clock = run.history.get("train/seconds", [])
        attempt.full_seconds = length.full_seconds(timings, clock) + overhead
        attempt.scoring_seconds = timings["evaluate"]

    def _job(
        self, attempt: Attempt, length: Length, parts: Setting
    ) -> tuple[DictConfig, Invocation]:
        added = [*attempt.setting, *length.overrides, *parts]
        config, invocation = self._command.config(added), self._command.invocation(added)
        config.seed = attempt.seed
        if "group" in config.logger and config.logger.group is None:
            config.logger.group = self._study.folder.name
        return config, replace(
            invocation, overrides=each_key_once([*invocation.overrides, f"seed={attempt.seed}"])
        )


class _OutOfTime(BaseException):
    """Like Ctrl-C, it passes the handlers that let a job go on after an error."""


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    """By an alarm, which also stops counting and factorising, and is no part of a run's name."""

    def stop(*_: object) -> None:
        raise _OutOfTime(f"tune stopped it after {seconds:.0f} s, to keep to its budget.")

    can_ring = hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()
    if seconds is None or not can_ring:
        yield
        return
    earlier = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
