"""What a search maximizes, and the parts of the tasks' data on which it is measured."""

from statistics import fmean

import numpy as np
from omegaconf import DictConfig

from synvec.corpus.encoded import EncodedCorpus
from synvec.errors import SynvecError
from synvec.jobs.scoring import Scoring
from synvec.runs.directory import Run
from synvec.runs.summary import flat_metrics
from synvec.vectors.word_vectors import WordVectors

_OF_EVERY_TASK = ("score", "low", "high", "coverage")


class Objective:
    def __init__(self, config: DictConfig, typed_keys: set[str]) -> None:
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
        for task in self.tasks:
            if "split" not in nodes[task]:
                raise SynvecError(f"The task {task} has no dev part to tune on. Set objective=...")
        # Skipping unknown words would score each trial on other items, and reward knowing few.
        skipping = [f"task.{task}.unknown" for task in self.tasks if "unknown" in nodes[task]]
        self.on_dev = [f"task.{task}.split=dev" for task in self.tasks]
        self.on_dev += [f"{key}=wrong" for key in skipping if key not in typed_keys]
        self.on_test = [f"task.{task}.split=test" for task in self.tasks]

    def __str__(self) -> str:
        return self.names[0] if len(self.names) == 1 else f"the mean of {', '.join(self.names)}"

    def check(self, scoring: Scoring, corpus: EncodedCorpus) -> None:
        """A task's further figures show only when it runs, so it runs on random vectors."""
        task, _, figure = self.names[0].partition("/")
        if figure in _OF_EVERY_TASK:
            return
        matrix = np.random.default_rng(0).standard_normal((len(corpus.vocabulary), 4), np.float32)
        vectors = WordVectors(corpus.vocabulary, matrix, corpus.normalization)
        further = scoring.tasks[task].run(vectors).metrics
        if figure not in further:
            names = ", ".join(f"{task}/{name}" for name in (*_OF_EVERY_TASK, *further))
            raise SynvecError(f"No task gives objective={self}. Choose one of {names}.")

    def of(self, run: Run) -> float:
        metrics = flat_metrics(run)
        if missing := [name for name in self.names if name not in metrics]:
            raise SynvecError(
                f"There is no {missing[0]}: the vectors cover too little of the task."
            )
        return fmean(metrics[name] for name in self.names)
