"""Running a job's tasks, and keeping their results."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning.loggers import Logger
from threadpoolctl import threadpool_limits

from synvec.disk.files import read_json, write_json
from synvec.disk.store import digest
from synvec.errors import SynvecError
from synvec.runs.directory import Run
from synvec.tasks.base import Task
from synvec.tasks.result import FORMAT_VERSION, Result
from synvec.training.trained_model import load_model
from synvec.vectors.reference import Reference
from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)


class Scoring:
    """The constructor finds and reads all data, so that nothing is missed after training."""

    def __init__(
        self,
        tasks: dict[str, Task],
        requests: dict[str, dict[str, Any]],
        shared: list[Reference],
        accelerator: str,
        device: int,
        threads: int,
    ) -> None:
        self.tasks, self._requests, self._threads = tasks, requests, threads
        for task in tasks.values():
            task.prepare()
        vocabularies = [set(other.vectors.words) for other in shared]
        self.shared = sorted(set.intersection(*vocabularies)) if shared else None
        self._accelerator, self._device = accelerator, device
        self.failures: dict[str, Exception] = {}

    def score(self, run: Run, vectors: WordVectors, trained: Run, loggers: list[Logger]) -> bool:
        """Compute the results that are missing, and say whether there were any."""
        torch.set_num_threads(self._threads)
        is_new = False
        for name, task in self.tasks.items():
            try:
                task.attach(lambda: load_model(trained))
                is_new |= self._score_one(
                    name, task, run, partial(self._run, task, vectors, loggers)
                )
            except Exception as error:
                log.error(
                    f"Task {name} failed: {error}", exc_info=not isinstance(error, SynvecError)
                )
                self.failures[name] = error
        return is_new

    def scores_of(self, vectors: WordVectors) -> dict[str, float]:
        """The scores alone, kept nowhere."""
        scores = {name: self._run(task, vectors, []).score for name, task in self.tasks.items()}
        return {name: score for name, score in scores.items() if score is not None}

    def raise_failures(self, run: Run) -> None:
        if self.failures:
            causes = "; ".join(f"{name} ({error})" for name, error in self.failures.items())
            raise SynvecError(
                f"These tasks failed: {causes}. The vectors and the other results are in "
                f"{run.path}, and the same command retries only what is missing."
            ) from next(iter(self.failures.values())).__cause__

    def _score_one(self, name: str, task: Task, run: Run, compute: Callable[[], Result]) -> bool:
        """A result for other data or another protocol is set aside, never overwritten."""
        key = digest([task.fingerprint(), task.protocol().get("seed"), self.shared])
        current, earlier = run.path / "results" / f"{name}.json", run.path / "results" / "earlier"
        request = self._requests[name] | {"time": datetime.now(UTC).isoformat()}
        with run.editing() as state:
            state.scorings[f"{name}-{key}"] = request
        held = _key_of(current)
        if held == key:
            return False
        wanted = earlier / f"{name}-{key}.json"
        if _key_of(wanted) != key:
            log.info(f"Scoring {name}")
            start, result = time.perf_counter(), compute().to_json()
            seconds = round(time.perf_counter() - start, 3)
            write_json(wanted, {"key": key, "seconds": seconds} | result, indent=None)
        if current.exists():
            current.replace(earlier / f"{name}-{held or 'damaged'}.json")
        wanted.replace(current)
        if not any(earlier.iterdir()):
            earlier.rmdir()
        return True

    def _run(self, task: Task, vectors: WordVectors, loggers: list[Logger]) -> Result:
        with threadpool_limits(self._threads):
            return task.run(
                vectors, self.shared, self._accelerator, loggers=loggers, device=self._device
            )


def _key_of(result: Path) -> str | None:
    """None for a result that is missing or damaged, and so has to be made again."""
    try:
        return read_json(result, FORMAT_VERSION).get("key") if result.exists() else None
    except SynvecError as error:
        if error.__cause__ is None:  # a later release wrote it
            raise
        return None
