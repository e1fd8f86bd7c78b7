"""A search's record on disk, in Optuna's journal, which any number of processes may share."""

import math
import os
import time
import uuid
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock, Timeout
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from synvec import migration
from synvec.disk.files import write_json
from synvec.errors import SynvecError
from synvec.tuning.attempt import Attempt
from synvec.tuning.sampling import Ranges, ask, open_study

FORMAT_VERSION = 2
_MOST_STARTS = 3  # of one attempt, which may be what kills its process
_SAMPLER = partial(optuna.samplers.TPESampler, n_startup_trials=5, multivariate=True)


class _Journal(JournalFileBackend):
    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        """A full disk may have left half a line, which the next one must not be joined to."""
        with self._lock, Path(self._file_path).open("rb+") as stream:  # type: ignore[attr-defined]
            stream.seek(max(stream.seek(0, os.SEEK_END) - 1, 0))
            if stream.read() not in (b"", b"\n"):
                stream.truncate(Path(self._file_path).read_bytes().rfind(b"\n") + 1)
            super().append_logs(logs)


class Study:
    """Two of Optuna's studies: the sampler learns from `short`, and `long` is only a record.

    A process holds a lock on its running attempt, so a free lock tells that it was killed.
    """

    def __init__(self, folder: Path, started: float) -> None:
        self.folder, self._started, self._leg = folder, started, f"leg-{uuid.uuid4().hex[:8]}"
        (folder / "locks").mkdir(parents=True, exist_ok=True)
        self.deciding, file = FileLock(folder / "locks" / "deciding"), folder / "journal.log"
        lock: Any = FileLock(folder / "locks" / "journal")  # Optuna's would outlive a kill
        with self.deciding:
            try:
                self._storage = JournalStorage(_Journal(str(file), lock))
                self._stages = {
                    s: open_study(self._storage, s, "maximize") for s in ("short", "long")
                }
            except (ValueError, KeyError, TypeError) as error:
                raise SynvecError(
                    f"{file} is damaged ({error}). Delete it to search anew; the runs are kept."
                ) from error
            if self._stages["short"].user_attrs.get("format_version", 0) > FORMAT_VERSION:
                raise SynvecError(f"A later release wrote the search in {folder}. Upgrade synvec.")
            self._stages["short"].set_user_attr("format_version", FORMAT_VERSION)

    def seconds(self) -> float:
        """The time during which any process has worked on the search."""
        legs = self._stages["long"].user_attrs | {self._leg: [self._started, time.time()]}
        total, reached = 0.0, -math.inf
        for start, end in sorted(legs.values()):
            total, reached = total + max(0, end - max(start, reached)), max(reached, end)
        return total

    def attempts(self) -> list[Attempt]:
        trials = (t for study in self._stages.values() for t in study.get_trials(deepcopy=False))
        stored = (trial.user_attrs["attempt"] for trial in trials if "attempt" in trial.user_attrs)
        return [Attempt(**migration.attempt(fields)) for fields in stored]

    def draw(self, ranges: Ranges, given: dict[str, Any], seed: int) -> optuna.Trial:
        """A short trial, for which the sampler draws what is not `given`."""
        self._stages["short"].enqueue_trial(given)
        return ask(self._stages["short"], ranges, _SAMPLER, seed)

    def begin(self, attempt: Attempt) -> None:
        if attempt.number < 0:
            attempt.number = self._stages[attempt.stage].ask().number
        attempt.outcome, self._held = "running", self._lock_of(attempt)
        self._held.acquire()
        self._save(attempt)

    def end(self, attempt: Attempt) -> None:
        """To the sampler, a pruned trial is worse than any that has a score."""
        with self.deciding:
            try:
                self._save(attempt)
                self._stages["long"].set_user_attr(self._leg, [self._started, time.time()])
                if attempt.outcome != "stopped":
                    state = TrialState.PRUNED if attempt.score is None else TrialState.COMPLETE
                    self._stages[attempt.stage].tell(attempt.number, attempt.score, state)
                attempts = list(map(asdict, self.attempts()))  # for the report, which has no Optuna
                content = {"format_version": FORMAT_VERSION, "attempts": attempts}
                write_json(self.folder / "attempts.json", content, indent=None)
            finally:
                self._held.release()

    def unfinished(self) -> Attempt | None:
        """An attempt that was stopped, or whose process is gone."""
        for attempt in self.attempts():
            if attempt.outcome in ("running", "stopped") and not self._is_held(attempt):
                attempt.starts += attempt.outcome == "running"
                if attempt.starts <= _MOST_STARTS:
                    return attempt
                self.begin(attempt)
                attempt.outcome, attempt.error = "failed", "Its process was killed again and again."
                self.end(attempt)
        return None

    def is_busy(self) -> bool:
        return any(a.outcome == "running" and self._is_held(a) for a in self.attempts())

    def _is_held(self, attempt: Attempt) -> bool:
        try:
            with self._lock_of(attempt).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def _lock_of(self, attempt: Attempt) -> FileLock:
        return FileLock(self.folder / "locks" / f"{attempt.stage}-{attempt.number}")

    def _save(self, attempt: Attempt) -> None:
        study = self._storage.get_study_id_from_name(attempt.stage)
        trial = self._storage.get_trial_id_from_study_id_trial_number(study, attempt.number)
        self._storage.set_trial_user_attr(trial, "attempt", asdict(attempt))
