"""A search's record on disk, in Optuna's journal, which any number of processes may share."""

import math
import os
import time
import uuid
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock, Timeout
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from synvec.disk.files import write_json
from synvec.errors import SynvecError
from synvec.tuning.halving import Trial
from synvec.tuning.sampling import Ranges, ask, open_study

FORMAT_VERSION = 2
# The keys under which the fields of a `Trial` are stored, in the fields' order.
_STORED_KEYS = (
    "setting",
    "stage",
    "seed",
    "recipe",
    "is_start",
    "number",
    "starts",
    "outcome",
    "error",
    "score",
    "run",
    "full_seconds",
)
_MOST_TRIES = 3  # of one trial, which may be what kills its process
_SAMPLER = partial(optuna.samplers.TPESampler, n_startup_trials=5, multivariate=True)


class _Journal(JournalFileBackend):
    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        """Append entries, after cutting off the half line that a full disk may have left."""
        with self._lock, Path(self._file_path).open("rb+") as stream:  # type: ignore[attr-defined]
            stream.seek(max(stream.seek(0, os.SEEK_END) - 1, 0))
            if stream.read() not in (b"", b"\n"):
                stream.truncate(Path(self._file_path).read_bytes().rfind(b"\n") + 1)
            super().append_logs(logs)


class Study:
    """Keeps the trials in an Optuna study for each rung. The sampler learns from the short ones.

    A process holds a lock on its running trial, so a free lock tells that it was killed.
    """

    def __init__(self, folder: Path, started: float) -> None:
        self.folder = folder
        self._started = started
        self._process = uuid.uuid4().hex  # the key under which this process's time is stored
        self._locks = folder / "locks"
        self.lock = FileLock(self._locks / "deciding")  # held while a process decides what is next
        journal_lock: Any = FileLock(self._locks / "journal")  # Optuna's own would outlive a kill
        file = folder / "journal.log"
        with self.lock:
            try:
                self._storage = JournalStorage(_Journal(str(file), journal_lock))
                self._short = open_study(self._storage, "short", "maximize")
                self._long = open_study(self._storage, "long", "maximize")
            except (ValueError, KeyError, TypeError) as error:
                raise SynvecError(
                    f"{file} is damaged ({error}). Delete it to search anew; the runs are kept."
                ) from error
            if self._short.user_attrs.get("format_version", 0) > FORMAT_VERSION:
                raise SynvecError(f"A later release wrote the search in {folder}. Upgrade synvec.")
            self._short.set_user_attr("format_version", FORMAT_VERSION)

    def version_1_studies(self) -> list[str]:
        """Return the studies beside this one that are of version 1, which no command resumes."""
        files = self.folder.parent.glob("*/journal.log")
        return [str(file.parent) for file in files if b'"format_version":1}' in file.read_bytes()]

    def seconds(self) -> float:
        """Return the time during which any process has worked on the search."""
        total = 0.0
        reached = -math.inf
        for start, end in sorted([*self._long.user_attrs.values(), [self._started, time.time()]]):
            total += max(0, end - max(start, reached))
            reached = max(reached, end)
        return total

    def trials(self) -> list[Trial]:
        """Return the trials. One without a seed is a run that an earlier release took in."""
        own = [stored for stored in self._stored_trials() if stored["seed"] is not None]
        return [Trial(*(stored[key] for key in _STORED_KEYS)) for stored in own]

    def run_names(self) -> set[str]:
        """Return the names of all runs that have ever taken part."""
        return {stored["run"] for stored in self._stored_trials() if stored["run"]}

    def draw(self, ranges: Ranges, given: dict[str, Any], seed: int) -> optuna.Trial:
        """Add a short trial, for which the sampler draws the values that are not `given`."""
        self._short.enqueue_trial(given)
        return ask(self._short, ranges, _SAMPLER, seed)

    def begin(self, trial: Trial) -> None:
        """Store a trial as running, and hold its lock until `end`."""
        if trial.number < 0:
            trial.number = self._long.ask().number
        trial.outcome = "running"
        self._held = self._lock_of(trial)
        self._held.acquire()
        self._save(trial)

    def end(self, trial: Trial) -> None:
        """Store a trial's outcome. To the sampler, one without a score is worse than any other."""
        with self.lock:
            try:
                self._save(trial)
                self._long.set_user_attr(self._process, [self._started, time.time()])
                if trial.outcome != "stopped":
                    rung = self._short if trial.rung == "short" else self._long
                    state = TrialState.PRUNED if trial.score is None else TrialState.COMPLETE
                    rung.tell(trial.number, trial.score, state)
                content = {"format_version": FORMAT_VERSION, "attempts": self._stored_trials()}
                write_json(self.folder / "attempts.json", content, indent=None)  # for the report
            finally:
                self._held.release()

    def unfinished(self) -> Trial | None:
        """Return a trial that was stopped, or whose process is gone."""
        for trial in self.trials():
            if trial.outcome in ("running", "stopped") and not self._is_held(trial):
                if trial.outcome == "running":
                    trial.tries += 1
                if trial.tries <= _MOST_TRIES:
                    return trial
                self.begin(trial)
                trial.outcome = "failed"
                trial.error = "Its process was killed again and again."
                self.end(trial)
        return None

    def is_busy(self) -> bool:
        return any(trial.outcome == "running" and self._is_held(trial) for trial in self.trials())

    def _is_held(self, trial: Trial) -> bool:
        try:
            with self._lock_of(trial).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def _lock_of(self, trial: Trial) -> FileLock:
        return FileLock(self._locks / f"{trial.rung}-{trial.number}")

    def _stored_trials(self) -> list[dict[str, Any]]:
        every = self._short.get_trials(deepcopy=False) + self._long.get_trials(deepcopy=False)
        return [each.user_attrs["attempt"] for each in every if "attempt" in each.user_attrs]

    def _save(self, trial: Trial) -> None:
        study_id = self._storage.get_study_id_from_name(trial.rung)
        trial_id = self._storage.get_trial_id_from_study_id_trial_number(study_id, trial.number)
        stored = dict(zip(_STORED_KEYS, astuple(trial), strict=True))
        self._storage.set_trial_user_attr(trial_id, "attempt", stored)
