"""Running a job's tasks, and keeping their results."""

import logging
import time
from typing import Any

import torch
from omegaconf import DictConfig
from threadpoolctl import threadpool_limits

from synvec.config import build, thread_count
from synvec.errors import SynvecError
from synvec.files import read_json, write_json
from synvec.runs.directory import FORMAT_VERSION, Run
from synvec.runs.ordering import load_orderer
from synvec.store import digest
from synvec.tasks.base import Task
from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)


class Scoring:
    """The constructor finds and reads all data, so that nothing is missed after training."""

    def __init__(self, config: DictConfig) -> None:
        self.tasks: dict[str, Task] = {
            str(name): build(node) for name, node in config.get("task", {}).items()
        }
        for task in self.tasks.values():
            task.prepare()
        self._shared = _shared_words(config.shared_with)
        self._accelerator, self._threads = config.trainer.accelerator, thread_count(config)
        self.failures: dict[str, Exception] = {}

    def score(self, run: Run, vectors: WordVectors, trained: Run) -> bool:
        """Compute the results that are missing, and say whether there were any."""
        torch.set_num_threads(self._threads)
        is_new = False
        for name, task in self.tasks.items():
            try:
                task.attach(lambda: load_orderer(trained))
                is_new |= self._score_one(name, task, run, vectors)
            except Exception as error:
                log.error(
                    f"Task {name} failed: {error}", exc_info=not isinstance(error, SynvecError)
                )
                self.failures[name] = error
        return is_new

    def raise_failures(self, run: Run) -> None:
        if self.failures:
            causes = "; ".join(f"{name} ({error})" for name, error in self.failures.items())
            raise SynvecError(
                f"These tasks failed: {causes}. The vectors and the other results are in "
                f"{run.path}, and the same command retries only what is missing."
            )

    def _score_one(self, name: str, task: Task, run: Run, vectors: WordVectors) -> bool:
        """A result for other data or another protocol is set aside, never overwritten."""
        key = digest([task.fingerprint(), task.protocol().get("seed"), self._shared])
        current, earlier = run.path / "results" / f"{name}.json", run.path / "results" / "earlier"
        held = read_json(current, FORMAT_VERSION)["key"] if current.exists() else None
        if held == key:
            return False
        wanted = earlier / f"{name}-{key}.json"
        if not wanted.exists():
            write_json(wanted, {"key": key} | self._compute(name, task, vectors), indent=None)
        if held is not None:
            current.replace(earlier / f"{name}-{held}.json")
        wanted.replace(current)
        if not any(earlier.iterdir()):
            earlier.rmdir()
        return True

    def _compute(self, name: str, task: Task, vectors: WordVectors) -> dict[str, Any]:
        log.info(f"Scoring {name}")
        start = time.perf_counter()
        with threadpool_limits(self._threads):
            result = task.run(vectors, self._shared, self._accelerator).to_json()
        return {"seconds": round(time.perf_counter() - start, 3)} | result


def _shared_words(paths: Any) -> list[str] | None:
    paths = [paths] if isinstance(paths, str) else list(paths or [])
    vocabularies = [set(WordVectors.load(str(path)).words) for path in paths]
    return sorted(set.intersection(*vocabularies)) if vocabularies else None
