"""Run a job's tasks, and keep their results."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import torch
from omegaconf import DictConfig
from pytorch_lightning.loggers import Logger
from threadpoolctl import threadpool_limits

from synvec.config.building import settings
from synvec.config.composing import Invocation, as_texts, open_store, thread_count
from synvec.disk.files import read_json, write_json
from synvec.disk.store import digest
from synvec.errors import SynvecError
from synvec.jobs.recorder import Recorder
from synvec.jobs.references import task_references
from synvec.models.base import EmbeddingModel
from synvec.runs.best import reference_to
from synvec.runs.directory import Run, run_at
from synvec.tasks.base import Task
from synvec.tasks.held_out import HeldOut
from synvec.tasks.result import FORMAT_VERSION, Result
from synvec.tasks.text_task import TextTask
from synvec.training.trained_model import load_model
from synvec.vectors.provenance import Provenance
from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)


class Scoring:
    """A job's tasks. The constructor reads all their data, so that none is missed after training.

    `changes` replace a key, such as `split`, in each task that has it.
    """

    def __init__(
        self, config: DictConfig, invocation: Invocation | None = None, **changes: Any
    ) -> None:
        invocation = invocation or Invocation()
        references = task_references(config)
        others = [reference_to(text, config) for text in as_texts(config.shared_with or [])]
        self.tasks: dict[str, Task] = {}
        self._requests: dict[str, dict[str, Any]] = {}  # how each task was asked for
        for name, node in config.get("task", {}).items():
            recorder = Recorder(config, invocation, references)
            own_changes = {key: value for key, value in changes.items() if key in node}
            self.tasks[name] = recorder.build(f"task.{name}", **own_changes)
            shared_with = {"shared_with": list(map(str, others))}
            self._requests[name] = {
                "task": name,
                "settings": recorder.settings | recorder.execution | shared_with,
                "classes": recorder.classes,
                "config_folders": invocation.folders,
                "import_path": recorder.import_path,
            }
        devices = settings(config.trainer.devices)
        self._device = devices[0] if isinstance(devices, list) else 0
        self._accelerator = config.trainer.accelerator
        self._threads = thread_count(config)
        self._store = open_store(config)
        for task in self.tasks.values():
            task.prepare()
        vocabularies = [set(other.vectors.words) for other in others]
        self.shared = sorted(set.intersection(*vocabularies)) if others else None
        self.failures: dict[str, Exception] = {}

    def check_unseen(self, provenance: Provenance) -> None:
        """Refuse, before they are made, vectors that will have seen a task's held-out text."""
        for task in self.tasks.values():
            if isinstance(task, HeldOut):
                task.check_unseen(provenance)

    def score(self, run: Run, vectors: WordVectors, loggers: list[Logger]) -> bool:
        """Compute the results that are missing, and say whether there were any."""
        torch.set_num_threads(self._threads)
        is_new = False
        for name, task in self.tasks.items():
            try:
                task.attach(partial(_model_behind, run))
                is_new |= self._score_one(name, run, partial(self._run, task, vectors, loggers))
            except Exception as error:
                is_unexpected = not isinstance(error, SynvecError)
                log.error(f"Task {name} failed: {error}", exc_info=is_unexpected)
                self.failures[name] = error
        return is_new

    def scores_of(self, vectors: WordVectors) -> dict[str, float]:
        """Return the scores alone, and store nothing."""
        scores = {name: self._run(task, vectors, []).score for name, task in self.tasks.items()}
        return {name: score for name, score in scores.items() if score is not None}

    def raise_failures(self, run: Run) -> None:
        if self.failures:
            causes = "; ".join(f"{name} ({error})" for name, error in self.failures.items())
            raise SynvecError(
                f"These tasks failed: {causes}. The vectors and the other results are in "
                f"{run.path}, and the same command retries only what is missing."
            ) from next(iter(self.failures.values())).__cause__

    def _score_one(self, name: str, run: Run, compute: Callable[[], Result]) -> bool:
        """Make the task's result the current one. Another protocol's result is set aside."""
        task = self.tasks[name]
        key = digest([task.fingerprint(), task.protocol().get("seed"), self.shared])
        current = run.path / "results" / f"{name}.json"
        earlier = run.path / "results" / "earlier"
        request = self._requests[name] | {"time": datetime.now(UTC).isoformat()}
        with run.editing() as state:
            state.scorings[f"{name}-{key}"] = request
        current_key = _key_of(current)
        if current_key == key:
            return False
        wanted = earlier / f"{name}-{key}.json"
        if _key_of(wanted) != key:
            log.info(f"Scoring {name}")
            start = time.perf_counter()
            result = compute().to_json()
            seconds = round(time.perf_counter() - start, 3)
            write_json(wanted, {"key": key, "seconds": seconds} | result, indent=None)
        if current.exists():
            current.replace(earlier / f"{name}-{current_key or 'damaged'}.json")
        wanted.replace(current)
        if not any(earlier.iterdir()):
            earlier.rmdir()
        return True

    def _run(self, task: Task, vectors: WordVectors, loggers: list[Logger]) -> Result:
        with threadpool_limits(self._threads):
            if isinstance(task, TextTask):
                self._share_baseline(task)
            return task.run(
                vectors, self.shared, self._accelerator, loggers=loggers, device=self._device
            )

    def _share_baseline(self, task: TextTask) -> None:
        """Take the task's baseline from the store, so that only one job of a sweep computes it."""
        key = task.fingerprint() | task.protocol()
        entry = self._store.get("baseline", key, lambda _: {"score": task.baseline})
        task.baseline = entry.facts["score"]


def _model_behind(run: Run) -> EmbeddingModel | None:
    """Load the run's model or, for an evaluation, the model of the run that it scores."""
    source = run.state.source
    trained = run if source is None else run_at(Path(source))
    return None if trained is None else load_model(trained)


def _key_of(result: Path) -> str | None:
    """Return a result's key, or None if the file is missing or damaged and must be made again."""
    try:
        return read_json(result, FORMAT_VERSION).get("key") if result.exists() else None
    except SynvecError as error:
        if error.__cause__ is None:  # a later release wrote it
            raise
        return None
