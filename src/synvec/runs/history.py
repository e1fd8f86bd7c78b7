"""The run's own log of metrics. Other loggers mirror it."""

import csv
from collections.abc import Mapping
from typing import Any

from pytorch_lightning.loggers import Logger

from synvec.config.composing import Invocation
from synvec.disk.files import replacing, writing_to
from synvec.runs.directory import Run
from synvec.vectors.word_vectors import WordVectors

_HEADER = ("step", "metric", "value")


class History(Logger):
    """Writes `history.csv`, one row for each step and metric."""

    name = version = ""  # so that Lightning's callbacks write to the run's folder, and not below it

    def open(self, run: Run, invocation: Invocation) -> None:
        """Begin to log for a run."""
        self.run = run
        self._file = run.history_file
        self._invocation = invocation

    def rewind(self, step: int) -> None:
        """Keep only the rows up to `step`, since a resumed job logs the later ones again."""
        rows = [row for row in self.run.history_rows() if row[0] <= step]
        with (
            replacing(self._file) as draft,
            draft.open("w", encoding="utf-8", newline="") as stream,
        ):
            csv.writer(stream, lineterminator="\n").writerows([_HEADER, *rows])

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        with writing_to(self._file), self._file.open("a", encoding="utf-8", newline="") as stream:
            rows = [(step or 0, name, float(value)) for name, value in metrics.items()]
            csv.writer(stream, lineterminator="\n").writerows(rows)

    def report(self, vectors: WordVectors, is_new: bool) -> None:
        """Let a subclass log the vectors and results. `is_new` says if this job added any."""

    def close(self, succeeded: bool) -> None:
        """Let a subclass end its logging of this run."""

    def log_hyperparams(self, *args: Any, **kwargs: Any) -> None:
        pass
