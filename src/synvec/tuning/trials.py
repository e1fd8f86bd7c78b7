"""From a search's attempts to ordinary runs."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache

from omegaconf import DictConfig, OmegaConf, open_dict

from synvec.config.composing import compose
from synvec.corpus.encoded import EncodedCorpus
from synvec.disk.store import digest
from synvec.errors import Diverged, SynvecError
from synvec.jobs import assembly
from synvec.runs.directory import Run
from synvec.runs.sweep import brief_jobs
from synvec.training.fit import Training
from synvec.tuning.attempt import Attempt
from synvec.tuning.length import Length
from synvec.tuning.objective import Objective
from synvec.tuning.ranges import each_key_once, key_of, parsed
from synvec.tuning.space import Setting, has_key, is_value
from synvec.tuning.study import Study

TUNE_KEYS = ("minutes", "space", "trials", "finalists", "seeds", "worker")
Train = Callable[[DictConfig, list[str]], Run]


class Command:
    """The command that the user typed, to which a search adds its settings."""

    def __init__(self, config_name: str, typed: list[str], train: Train) -> None:
        self.typed = [o for o in typed if key_of(o) not in (*TUNE_KEYS, "objective")]
        self.train, self.has_own_file = train, config_name != "tune"
        # Composing is most of a trial's overhead, so it is done once for each choice of files.
        self._composed = cache(lambda *chosen: compose(config_name, [*self.typed, *chosen]))

    def config(self, setting: Setting) -> DictConfig:
        config = deepcopy(self._composed(*(o for o in setting if not is_value(o))))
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
        twin = self._study.lock(digest([training.settings, attempt.seed]))  # in another process
        try:
            with twin, _quietly(), _time_limit(seconds):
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
        return self._command.train(*self._job(attempt, length, self._objective.on_test))

    def _training(self, attempt: Attempt) -> Training:
        training = assembly.training(self._command.config(attempt.setting))
        if training.data.needs == "trees" and not self._corpus.has_trees:
            raise SynvecError("The corpus has no trees for dependency contexts.")
        return training

    def _measure(self, attempt: Attempt, length: Length) -> None:
        started = time.perf_counter()
        config, overrides = self._job(attempt, length, self._objective.on_dev)
        with open_dict(config):
            for task in set(config.task) - set(self._objective.tasks):
                del config.task[task]
        config.trainer.enable_progress_bar &= attempt.stage == "long" and sys.stderr.isatty()
        run = self._command.train(config, overrides)
        timings = run.record["timings"]
        overhead = max(0, time.perf_counter() - started - sum(timings.values()))
        attempt.score, attempt.outcome = self._objective.of(run), "scored"
        attempt.run, attempt.is_whole = run.path.name, not length.overrides
        clock = run.history.get("train/seconds", [])
        attempt.full_seconds = length.full_seconds(timings, clock) + overhead
        attempt.scoring_seconds = timings["evaluate"]

    def _job(self, attempt: Attempt, length: Length, parts: Setting) -> tuple[DictConfig, Setting]:
        added = [*attempt.setting, *length.overrides, *parts]
        config = self._command.config(added)
        config.seed = attempt.seed
        if "group" in config.logger and config.logger.group is None:
            config.logger.group = self._study.folder.name
        return config, each_key_once([*self._command.typed, *added, f"seed={attempt.seed}"])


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


@contextmanager
def _quietly() -> Iterator[None]:
    """Short runs are undertrained on purpose, and the corpus has given its warnings once."""
    loggers = [logging.getLogger(f"synvec.{name}") for name in ("jobs", "corpus")]
    levels = {logger: logger.level for logger in loggers}
    for logger in levels:
        logger.setLevel(logging.ERROR)
    try:
        with brief_jobs():
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
