"""A logger that copies a run's metrics and results to W&B. If W&B fails, the job goes on."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from synvec.errors import check_choice, check_flag, check_number
from synvec.runs import wandb_connection as connection
from synvec.runs.history import History
from synvec.runs.record import Record
from synvec.runs.summary import sample_neighbors
from synvec.tasks.result import scalars
from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)
_STEP = "train/step"  # W&B's own step may never fall, and a resumed run's does


class WandbMirror(History):
    """Writes `history.csv`, and keeps one W&B run for each run directory.

    W&B starts when there is something to log, so repeating a finished job makes no empty run.
    """

    def __init__(
        self,
        *,
        project: str,
        entity: str | None,
        tags: list[str] | str | None,
        mode: str,
        artifact: bool,
        group: str | None = None,
        timeout: float = 20,
    ) -> None:
        super().__init__()
        check_choice("logger.mode", mode, ("auto", "online", "offline"))
        check_flag("logger.artifact", artifact)
        check_number("logger.timeout", timeout, positive=True)
        if tags is not None and not isinstance(tags, list):
            tags = [tags]
        # An artifact may take any time to upload, and to W&B a timeout of 0 is none.
        timeouts = {"init_timeout": timeout, "finish_timeout": 0 if artifact else timeout}
        self._start = partial(
            connection.start,
            mode,
            timeouts,
            project=project,
            entity=entity,
            tags=[str(tag) for tag in tags or []],
        )
        self._group = group
        self._artifact = artifact
        self._logger: Any = None
        self._has_failed = False

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        super().log_metrics(metrics, step)
        with self._tolerating():
            self._started().log_metrics({**metrics, _STEP: step})

    def rewind(self, step: int) -> None:
        super().rewind(step)
        with self._tolerating():
            self._started()

    def report(self, vectors: WordVectors, is_new: bool) -> None:
        # A sweep's agent waits for the metric even when the result was already on disk.
        if not (is_new or self._artifact or self._in_sweep or self.run.state.wandb is None):
            return
        with self._tolerating():
            logger = self._started()
            logger.log_metrics(self._summary())
            categories = [
                [task, name, part["score"], part["covered"], part["total"]]
                for task, result in self.run.results.items()
                for name, part in result["categories"].items()
            ]
            columns = ["task", "category", "score", "covered", "total"]
            logger.log_table("categories", columns, categories)
            neighbors = [[w, ", ".join(near)] for w, near in sample_neighbors(vectors, 20).items()]
            logger.log_table("neighbors", ["word", "neighbors"], neighbors)
            if self._artifact:
                name = f"vectors-{self.run.state.id}"
                logger.experiment.log_artifact(str(self.run.path / "vectors"), name, "word-vectors")

    def publish(self, tables: dict[str, list[dict[str, Any]]], folder: Path) -> None:
        with self._tolerating():
            self._logger = self._start(job_type="compare", name=folder.resolve().name, dir=folder)
            self._logger.log_metrics({name: _table(rows) for name, rows in tables.items()})
        self.close(succeeded=True)

    def close(self, succeeded: bool) -> None:
        if self._logger is not None:
            with self._tolerating():
                connection.finish(self._logger.experiment, succeeded)

    @property
    def _in_sweep(self) -> bool:
        """Tell whether this is the job that a W&B agent asked for, and not its prerequisite."""
        return "WANDB_SWEEP_ID" in os.environ and not self._invocation.is_prerequisite

    def _summary(self) -> dict[str, Any]:
        """Return the final scores. A search scores both splits, so there each name says which."""
        summary: dict[str, Any] = dict(self.run.state.metrics)
        for task, result in reversed(self.run.all_results(with_items=False)):
            split = result["protocol"].get("split")
            if split in ("dev", "test"):
                summary |= scalars(f"{task}/{split}", result)
        for task, result in self.run.results.items():
            if self._invocation.study is None or "split" not in result["protocol"]:
                summary |= scalars(task, result)
        state = self.run.state
        if state.trial or state.won:
            summary["search"] = state.search_role
        return summary

    def _started(self) -> Any:
        """Return the logger of the W&B run, which the first call starts."""
        if self._logger is not None or self._has_failed:
            return self._logger
        record, state = self.run.read()
        stored = state.wandb or {}
        self._logger = self._start(
            self._in_sweep,
            id=stored.get("id", state.id),
            name=state.name,
            group=record.group if self._group is None else str(self._group),
            job_type=record.command,
            config=_columns(record, connection.swept_keys() if self._in_sweep else set()),
            dir=self.run.path,
        )
        experiment = self._logger.experiment
        experiment.define_metric("train/*", step_metric=_STEP)
        experiment.define_metric("val/*", step_metric=_STEP)
        if self._in_sweep:
            self._replay_validation()
        else:
            stored["id"] = experiment.id
        if not experiment.disabled:
            with self.run.editing() as state:
                state.wandb = stored | {"project": experiment.project}
        return self._logger

    def _replay_validation(self) -> None:
        """Log the stored validation curve, since Hyperband counts a run's points from the first."""
        rows = [row for row in self.run.history_rows() if row[1].startswith("val/")]
        for step, scores in groupby(rows, key=lambda row: row[0]):
            self._logger.log_metrics({name: value for _, name, value in scores} | {_STEP: step})

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        """Turn the first failure of W&B into a warning, and ignore later ones."""
        try:
            yield
        except Exception as error:
            if not self._has_failed:
                log.warning(f"W&B failed ({error}). The job goes on, and its files are complete.")
            self._has_failed = True


def _columns(record: Record, swept: set[str]) -> dict[str, Any]:
    """Return each setting as it is typed, and with slashes, since W&B may take a dot for nesting.

    An agent adds the `swept` keys itself. Beside `context.window`, `context` is `context/name`.
    """
    typed = record.columns | record.execution | {"seed": record.seed}
    slashed = {key.replace(".", "/"): value for key, value in typed.items() if key not in swept}
    for node in {key.split(".")[0] for key in swept if "." in key} & slashed.keys():
        slashed[f"{node}/name"] = slashed.pop(node)
    return slashed | {key: value for key, value in typed.items() if "." in key and key not in swept}


def _table(records: list[dict[str, Any]]) -> Any:
    """Return a table of records, whose columns may mix numbers and text."""
    from wandb import Table

    names: list[Any] = list(dict.fromkeys(name for record in records for name in record))
    rows = [[record.get(name) for name in names] for record in records]
    return Table(names, rows, allow_mixed_types=True)
