"""One W&B run for each run directory. No failure here costs a job anything."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from synvec.errors import check_choice, check_flag, check_number
from synvec.runs import wandb_connection as connection
from synvec.runs.directory import Run
from synvec.runs.history import History
from synvec.runs.record import Record
from synvec.runs.summary import sample_neighbors
from synvec.tasks.result import scalars
from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)
_STEP = "train/step"  # W&B's own step may never fall, and a resumed run's does


class WandbMirror(History):
    """W&B starts at the first thing to log, so repeating a finished job makes no empty run."""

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
        listed = [] if tags is None else tags if isinstance(tags, list) else [tags]
        self._start = partial(
            connection.start,
            mode,
            timeout,
            project=project,
            entity=entity,
            tags=[*map(str, listed)],
        )
        self._group, self._artifact, self._timeout = group, artifact, timeout
        self._wandb: Any = None
        self._broken = False

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        super().log_metrics(metrics, step)
        with self._tolerating():
            self._started().log({**metrics, _STEP: step})

    def rewind(self, step: int) -> None:
        super().rewind(step)
        with self._tolerating():
            self._started()

    def report(self, vectors: WordVectors, is_new: bool) -> None:
        # A sweep's agent waits for the metric even when the result was already on disk.
        is_wanted = self._artifact or self._is_agents_run
        if not (is_new or is_wanted or self.run.state.wandb is None):
            return
        with self._tolerating():
            self._started().log(self._summary())
            calls = self._table_calls(_tables(self.run, vectors))
            if self._artifact:
                folder, name = str(self.run.path / "vectors"), f"vectors-{self.run.state.id}"
                calls.append(partial(self._wandb.log_artifact, folder, name, "word-vectors"))
            connection.upload(self._wandb, calls)
            if self._artifact:
                connection.await_upload(self._wandb, self._timeout)

    def publish(self, tables: dict[str, list[dict[str, Any]]], folder: Path) -> None:
        with self._tolerating():
            self._wandb = self._start(job_type="compare", name=folder.resolve().name, dir=folder)
            made = {name: _table(records) for name, records in tables.items()}
            connection.upload(self._wandb, self._table_calls(made))
        self.close(succeeded=True)

    def close(self, succeeded: bool) -> None:
        if self._wandb is not None:
            with self._tolerating():
                connection.finish(self._wandb, succeeded)

    @property
    def _is_agents_run(self) -> bool:
        return "WANDB_SWEEP_ID" in os.environ and not self._invocation.is_stage

    def _summary(self) -> dict[str, Any]:
        """A search scores a run on both splits, so there a figure's name must say which."""
        summary: dict[str, Any] = dict(self.run.state.metrics)
        for task, result in reversed(self.run.all_results(with_items=False)):
            if (split := result["protocol"].get("split")) in ("dev", "test"):
                summary |= scalars(f"{task}/{split}", result)
        for task, result in self.run.results.items():
            if self._invocation.study is None or "split" not in result["protocol"]:
                summary |= scalars(task, result)
        state = self.run.state
        if state.trial or state.won:
            summary["search"] = state.search_role
        return summary

    def _started(self) -> Any:
        if self._wandb is None and not self._broken:
            self._wandb = self._start(**self._about(), is_agents=self._is_agents_run)
            self._wandb.define_metric("train/*", step_metric=_STEP)
            self._wandb.define_metric("val/*", step_metric=_STEP)
            if not self._wandb.disabled:
                with self.run.editing() as state:
                    state.wandb = (state.wandb or {}) | {"project": self._wandb.project}
                    if not self._is_agents_run:
                        state.wandb["id"] = self._wandb.id
            if self._is_agents_run:
                self._replay_validation()
        return self._wandb

    def _about(self) -> dict[str, Any]:
        record, state = self.run.read()
        swept = connection.swept_keys() if self._is_agents_run else set()
        return {
            "id": (state.wandb or {}).get("id", state.id),
            "name": state.name,
            "group": record.group if self._group is None else str(self._group),
            "job_type": record.command,
            "config": _columns(record, swept),
            "dir": self.run.path,
        }

    def _table_calls(self, tables: dict[str, Any]) -> list[Callable[[], object]]:
        return [partial(self._wandb.log, {name: table}) for name, table in tables.items()]

    def _replay_validation(self) -> None:
        """An agent's run is a new one, and Hyperband counts its points from the first."""
        for step, rows in groupby(self.run.history_rows(), key=lambda row: row[0]):
            if scores := {name: value for _, name, value in rows if name.startswith("val/")}:
                self._wandb.log({**scores, _STEP: step})

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self._broken:
                log.warning(f"W&B failed ({error}). The job goes on, and its files are complete.")
            self._broken = True


def _columns(record: Record, swept: set[str]) -> dict[str, Any]:
    """Each setting as it is typed, and with slashes, since W&B may take a dot for nesting.

    A sweep's agent adds the `swept` keys itself, so their nodes make way.
    """
    typed = record.columns | record.execution | {"seed": record.seed}
    slashed = {key.replace(".", "/"): value for key, value in typed.items() if key not in swept}
    for node in {key.split(".")[0] for key in swept if "." in key} & slashed.keys():
        slashed[f"{node}/name"] = slashed.pop(node)
    return slashed | {key: value for key, value in typed.items() if "." in key and key not in swept}


def _tables(run: Run, vectors: WordVectors) -> dict[str, Any]:
    from wandb import Table

    categories = [
        [task, name, part["score"], part["covered"], part["total"]]
        for task, result in run.results.items()
        for name, part in result["categories"].items()
    ]
    neighbors = [[word, ", ".join(near)] for word, near in sample_neighbors(vectors, 20).items()]
    return {
        "categories": Table(["task", "category", "score", "covered", "total"], categories),
        "neighbors": Table(["word", "neighbors"], neighbors),
    }


def _table(records: list[dict[str, Any]]) -> Any:
    from wandb import Table

    names = list(dict.fromkeys(name for record in records for name in record))
    rows = [[record.get(name) for name in names] for record in records]
    return Table(list(names), rows, allow_mixed_types=True)
