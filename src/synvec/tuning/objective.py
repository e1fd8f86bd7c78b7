"""What a search maximizes, the splits on which it is measured, and whether a gain in it is real."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np
from omegaconf import DictConfig

from synvec.disk.store import digest
from synvec.errors import SynvecError
from synvec.jobs.job import Job
from synvec.jobs.scoring import Scoring
from synvec.report.estimates import Estimate, Evidence
from synvec.runs.directory import Run
from synvec.tasks.bootstrap import RESAMPLES, can_resample, resampled_scores
from synvec.tasks.result import scalars
from synvec.vectors.word_vectors import WordVectors

_OF_EVERY_TASK = ("score", "low", "high", "coverage")


class Objective:
    """The mean of the figures in `names`, such as men/score, on their tasks' dev splits."""

    def __init__(
        self, config: DictConfig, compose: Callable[[list[str]], DictConfig], typed_keys: set[str]
    ) -> None:
        nodes = config.get("task") or {}
        if not nodes:
            raise SynvecError("tune needs a task to be good at. Add one, such as 'task=[men]'.")
        scores = [f"{task}/score" for task in nodes]
        self.names = scores if config.objective is None else [str(config.objective)]
        self.tasks = [name.partition("/")[0] for name in self.names]
        if self.tasks[0] not in nodes or "/" not in self.names[0]:
            raise SynvecError(
                f"No task gives objective={config.objective}. Choose one of {', '.join(scores)}, "
                "or add its task to task=[...]."
            )
        self.on_dev = [f"task.{task}.split=dev" for task in self.tasks]
        self.on_test = [f"task.{task}.split=test" for task in self.tasks]
        for task in self.tasks:
            if "split" not in nodes[task]:
                raise SynvecError(f"The task {task} has no dev split to tune on. Set objective=...")
            # A paper's preset skips unknown words, which would reward a trial for knowing few.
            if "unknown" in nodes[task] and f"task.{task}.unknown" not in typed_keys:
                self.on_dev.append(f"task.{task}.unknown=wrong")
        self._test = Scoring(compose(self.on_test))  # so that a fault in that data shows now
        self._dev = Scoring(compose(self.on_dev))
        self._fingerprints = {name: self._dev.tasks[name].fingerprint() for name in self.tasks}
        self.digest = digest([self.names, self._fingerprints, self._dev.shared])
        self.suitable_recipes = [[f"experiment={self._dev.tasks[t].recipe}"] for t in self.tasks]

    def __str__(self) -> str:
        return self.names[0] if len(self.names) == 1 else f"the mean of {', '.join(self.names)}"

    def check(self, job: Job) -> None:
        """Refuse a job that saw held-out text, and a figure that random vectors do not get."""
        self._test.check_unseen(job.provenance)
        corpus = job.encoded
        task, _, figure = self.names[0].partition("/")
        if figure in _OF_EVERY_TASK:
            return
        matrix = np.random.default_rng(0).standard_normal((len(corpus.vocabulary), 4), np.float32)
        vectors = WordVectors(corpus.vocabulary, matrix, corpus.normalization)
        further = self._dev.tasks[task].run(vectors).metrics
        if figure not in further:
            names = ", ".join(f"{task}/{name}" for name in (*_OF_EVERY_TASK, *further))
            raise SynvecError(f"No task gives objective={self}. Choose one of {names}.")

    def of(self, run: Run) -> float:
        """Return the objective's value for a run that has been scored on the dev splits."""
        results = self._results(run, with_items=False).items()
        figures = {k: x for task, result in results for k, x in scalars(task, result).items()}
        if missing := [name for name in self.names if name not in figures]:
            raise SynvecError(
                f"There is no {missing[0]}: the vectors cover too little of the task."
            )
        return fmean(figures[name] for name in self.names)

    def gain(self, new: list[Run], old: list[Run]) -> Estimate:
        """Estimate the gain of one setting's runs over another's, paired on the dev items."""
        results = [self._results(run, with_items=True) for run in (*new, *old)]
        resampled = np.zeros((len(results), RESAMPLES))
        for task, name in zip(self.tasks, self.names, strict=True):
            items = [own[task]["items"] for own in results]
            if name.endswith("/score") and can_resample(items):
                resampled += np.nan_to_num(resampled_scores(items)) / len(self.names)
        scores = [np.array([self.of(run) for run in runs]) for runs in (new, old)]
        return Evidence(scores, np.split(resampled, [len(new)])).estimate(np.array([1, -1]))

    def _results(self, run: Run, with_items: bool) -> dict[str, Any]:
        """Return a run's results on the dev splits, whatever it has been scored on since."""
        return {
            task: result
            for task, result in reversed(run.all_results(with_items))  # so the current one wins
            if task in self._fingerprints and self._fingerprints[task].items() <= result.items()
            if (result["shared_digest"] is None) == (self._dev.shared is None)
        }
