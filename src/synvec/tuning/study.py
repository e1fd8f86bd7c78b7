"""A search's record on disk, in Optuna's journal, which any number of processes may share."""

import math
import time
import uuid
from dataclasses import asdict
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock, Timeout
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from synvec.disk.files import writing_to
from synvec.errors import SynvecError
from synvec.tuning.attempt import Attempt
from synvec.tuning.ranges import Ranges

FORMAT_VERSION = 1
_RANDOM_TRIALS = 5  # the recipes count among them
_MOST_STARTS = 3  # of one attempt, which may be what kills its process


class Study:
    """Two of Optuna's studies: the sampler learns from `short`, and `long` is only a record.

    A process holds a lock on its running attempt, so a free lock tells that it was killed.
    """

    def __init__(self, folder: Path, started: float) -> None:
        self.folder, self._started, self._leg = folder, started, f"leg-{uuid.uuid4().hex[:8]}"
        with writing_to(folder):
            (folder / "locks").mkdir(parents=True, exist_ok=True)
        self.deciding = self.lock("deciding")
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        with self.deciding:
            self._open(folder / "journal.log")
        if self.settled("format_version", FORMAT_VERSION) > FORMAT_VERSION:
            raise SynvecError(f"A later release wrote the search in {folder}. Upgrade synvec.")

    def _open(self, file: Path) -> None:
        lock: Any = self.lock("journal")  # Optuna's own would outlive a killed process
        try:
            self._storage = JournalStorage(JournalFileBackend(str(file), lock))
            self._stages = {
                stage: optuna.create_study(
                    storage=self._storage,
                    study_name=stage,
                    direction="maximize",
                    load_if_exists=True,
                )
                for stage in ("short", "long")
            }
        except (ValueError, KeyError, TypeError) as error:
            raise SynvecError(
                f"{file} is damaged ({error}). Delete it to search anew; the runs are kept."
            ) from error

    def lock(self, name: str) -> FileLock:
        return FileLock(self.folder / "locks" / name)

    def settled(self, name: str, value: Any) -> Any:
        """The value that the first process gave."""
        with self.deciding:
            if name not in self._stages["short"].user_attrs:
                self._stages["short"].set_user_attr(name, value)
            return self._stages["short"].user_attrs[name]

    def seconds(self) -> float:
        """The time during which any process has worked on the search."""
        legs = self._stages["long"].user_attrs | {self._leg: [self._started, time.time()]}
        total, reached = 0.0, -math.inf
        for start, end in sorted(legs.values()):
            total, reached = total + max(0, end - max(start, reached)), max(reached, end)
        return total

    def attempts(self) -> list[Attempt]:
        trials = (t for study in self._stages.values() for t in study.get_trials(deepcopy=False))
        return [Attempt(**t.user_attrs["attempt"]) for t in trials if "attempt" in t.user_attrs]

    def draw(self, ranges: Ranges, given: dict[str, Any], seed: int) -> optuna.Trial:
        """A short trial, for which the sampler draws what is not `given`."""
        study = self._stages["short"]
        # Seeded by the trial's number, so that no restart or other process draws the same again.
        study.sampler = optuna.samplers.TPESampler(
            seed=hash((seed, len(study.get_trials(deepcopy=False)))) % 2**32,
            n_startup_trials=_RANDOM_TRIALS,
            multivariate=True,
        )
        if given:
            study.enqueue_trial(given)
        return study.ask(ranges)

    def begin(self, attempt: Attempt) -> None:
        if attempt.number < 0:
            attempt.number = self._stages[attempt.stage].ask().number
        self._held = self._lock_of(attempt)
        self._held.acquire()
        self._save(attempt)

    def end(self, attempt: Attempt) -> None:
        """To the sampler, a pruned trial is worse than any that has a score."""
        with self.deciding:
            self._save(attempt)
            state = TrialState.PRUNED if attempt.score is None else TrialState.COMPLETE
            self._stages[attempt.stage].tell(attempt.number, attempt.score, state)
            self.let_go()

    def let_go(self) -> None:
        """Of this process's attempt. If it has not ended, another process will take it up."""
        self._stages["long"].set_user_attr(self._leg, [self._started, time.time()])
        self._held.release()

    def abandoned(self) -> Attempt | None:
        """A running attempt whose process is gone."""
        for attempt in self.attempts():
            if attempt.outcome == "running" and not self._is_held(attempt):
                attempt.starts += 1
                if attempt.starts <= _MOST_STARTS:
                    return attempt
                attempt.outcome, attempt.error = (
                    "failed",
                    "Its process was stopped again and again.",
                )
                self.begin(attempt)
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
        return self.lock(f"{attempt.stage}-{attempt.number}")

    def _save(self, attempt: Attempt) -> None:
        study = self._storage.get_study_id_from_name(attempt.stage)
        trial = self._storage.get_trial_id_from_study_id_trial_number(study, attempt.number)
        self._storage.set_trial_user_attr(trial, "attempt", asdict(attempt))
