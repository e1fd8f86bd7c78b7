"""A logger that copies a run's metrics and results to W&B. If W&B fails, the job goes on."""

import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from synvec.config.composing import as_texts
from synvec.errors import check_choice, check_flag, check_number
from synvec.runs import wandb_connection as connection
from synvec.runs.history import History
from synvec.runs.summary import sample_neighbors
from synvec.tasks.result import scalars
from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)
_STEP = "train/step"  # W&B's own step may never fall, and a resumed run's does
_IGNORABLE = ("model", "context", "representation")  # groups with keys that some models ignore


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
        name: str | None = None,
        notes: str | None = None,
        timeout: float = 20,
    ) -> None:
        super().__init__()
        check_choice("logger.mode", mode, ("auto", "online", "offline"))
        check_flag("logger.artifact", artifact)
        check_number("logger.timeout", timeout, positive=True)
        self._start = partial(
            connection.start,
            mode,
            start_seconds=timeout,
            finish_seconds=0 if artifact else timeout,  # an upload may take any time; 0 is no limit
            project=project,
            entity=entity,
            notes=notes,
        )
        self._tags = as_texts(tags or [])
        self._name = name
        self._group = group
        self._artifact = artifact
        self._wandb: Any = None
        self._has_failed = False

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        super().log_metrics(metrics, step)
        with self._tolerating():
            self._started().log({**metrics, _STEP: step})

    def rewind(self, step: int) -> None:
        super().rewind(step)
        with self._tolerating():
            self._started()

    def report(self, vectors: WordVectors, is_new: bool) -> None:
        stored = self.run.state.wandb
        is_known = stored and self._invocation.multirun in [None, *stored.get("tags", [])]
        # A sweep's agent waits for the metric even when the result was already on disk.
        if is_known and not (is_new or self._artifact or self._in_sweep):
            return
        with self._tolerating():
            self._started().log(self._summary())
            categories = [
                {"task": task, "category": name, **part}
                for task, result in self.run.results.items()
                for name, part in result["categories"].items()
            ]
            neighbors = [
                {"word": word, "neighbors": ", ".join(near)}
                for word, near in sample_neighbors(vectors, 20).items()
            ]
            self._log_tables({"categories": categories, "neighbors": neighbors})
            if self._artifact:
                name = f"vectors-{self.run.state.id}"
                self._wandb.log_artifact(str(self.run.path / "vectors"), name, "word-vectors")

    def publish(self, tables: dict[str, list[dict[str, Any]]], folder: Path) -> None:
        """Log the tables of the comparison in `folder`, as a W&B run of their own."""
        with self._tolerating():
            name = self._name or folder.resolve().name
            self._wandb = self._start(job_type="compare", name=name, tags=self._tags, dir=folder)
            self._log_tables(tables)
        self.close(succeeded=True)

    def close(self, succeeded: bool) -> None:
        if self._wandb is not None:
            with self._tolerating():
                if not succeeded:  # the console gets the error only after the run has ended
                    self._wandb.write_logs(f"error: {sys.exception()}")
                connection.finish(self._wandb, succeeded)

    @property
    def _in_sweep(self) -> bool:
        """Tell whether this is the job that a W&B agent asked for, and not its prerequisite."""
        return "WANDB_SWEEP_ID" in os.environ and not self._invocation.is_prerequisite

    def _summary(self) -> dict[str, Any]:
        """Return each score once. In a search, which scores both splits, its name says which."""
        summary: dict[str, Any] = dict(self.run.state.metrics)
        results = {}
        for task, result in reversed(self.run.all_results(with_items=False)):
            split = result["protocol"].get("split")
            if split in ("dev", "test"):
                results[f"{task}/{split}"] = result
        for task, result in self.run.results.items():
            split = result["protocol"].get("split")
            if self._invocation.study is None or split is None:
                results[task] = results.pop(f"{task}/{split}", result)
        for name, result in results.items():
            summary |= scalars(name, result)
        if role := self.run.state.search_role:
            summary["search"] = role
        return summary

    def _started(self) -> Any:
        """Return the W&B run, which the first call starts."""
        if self._wandb is not None or self._has_failed:
            return self._wandb
        record, state = self.run.read()
        stored: dict[str, Any] = state.wandb or {}  # the id, name and tags that earlier jobs gave
        config = record.columns | record.execution | {"seed": record.seed}
        varied = " ".join(o for o in self._invocation.varied if _takes_effect(o, config))
        tags = {*stored.get("tags", []), *self._tags, self._invocation.multirun}
        stored["name"] = self._name or varied or stored.get("name", state.name)
        stored["tags"] = sorted(filter(None, tags))
        self._wandb = self._start(
            in_sweep=self._in_sweep,
            id=stored.get("id", state.id),
            name=stored["name"],
            tags=stored["tags"],
            group=self._group or record.group,
            job_type=record.command,
            config=config,
            dir=self.run.path,
        )
        for curves in ("train/*", "val/*"):
            self._wandb.define_metric(curves, step_metric=_STEP)
        if self._in_sweep:
            self._replay_validation()
        else:
            stored["id"] = self._wandb.id
        if not self._wandb.disabled:
            with self.run.editing() as state:
                state.wandb = stored | {"project": self._wandb.project}
        return self._wandb

    def _log_tables(self, tables: dict[str, list[dict[str, Any]]]) -> None:
        """Log lists of records as tables, whose columns may mix numbers and text."""
        from wandb import Table

        for title, records in tables.items():
            names: list[Any] = list(dict.fromkeys(name for record in records for name in record))
            rows = [[record.get(name) for name in names] for record in records]
            self._wandb.log({title: Table(names, rows, allow_mixed_types=True)})

    def _replay_validation(self) -> None:
        """Log the stored validation curve, since Hyperband counts a run's points from the first."""
        for step, name, value in self.run.history_rows():
            if name.startswith("val/"):
                self._wandb.log({name: value, _STEP: step})

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        """Turn the first failure of W&B into a warning, and ignore later ones."""
        try:
            yield
        except Exception as error:
            if not self._has_failed:
                log.warning(f"W&B failed ({error}). The job goes on, and its files are complete.")
            self._has_failed = True


def _takes_effect(override: str, config: dict[str, Any]) -> bool:
    return not override.startswith(_IGNORABLE) or override.partition("=")[0] in config
