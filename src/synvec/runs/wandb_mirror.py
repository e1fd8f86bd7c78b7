"""One W&B run for each run directory. No failure here costs a job anything."""

import logging
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from synvec.errors import check_choice, check_flag
from synvec.runs.directory import Run
from synvec.runs.history import History
from synvec.runs.summary import flat_metrics, sample_neighbors
from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)
_STEP = "train/step"  # W&B's own step may never fall, and a resumed run's does


class WandbMirror(History):
    """W&B starts at the first thing to log, so repeating a finished job makes no empty run."""

    def __init__(
        self, *, project: str, entity: str | None, tags: list[str], mode: str, artifact: bool
    ) -> None:
        super().__init__()
        check_choice("logger.mode", mode, ("auto", "online", "offline"))
        check_flag("logger.artifact", artifact)
        self._place: dict[str, Any] = {
            "project": project,
            "entity": entity,
            "tags": [str(tag) for tag in tags],
        }
        self._mode, self._artifact = mode, artifact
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
        is_wanted = self._artifact or "WANDB_SWEEP_ID" in os.environ
        if not (is_new or is_wanted or "wandb" not in self.run.record):
            return
        with self._tolerating():
            self._started().log(flat_metrics(self.run) | _tables(self.run, vectors))
            if self._artifact:
                name = f"vectors-{self.run.record['id']}"
                self._wandb.log_artifact(str(self.run.path / "vectors"), name, "word-vectors")

    def publish(self, tables: dict[str, list[dict[str, Any]]], folder: Path) -> None:
        with self._tolerating():
            self._wandb = self._connect(job_type="compare", name=folder.resolve().name, dir=folder)
            self._wandb.log({name: _table(records) for name, records in tables.items()})
        self.close(succeeded=True)

    def close(self, succeeded: bool) -> None:
        if self._wandb is None:
            return
        with self._tolerating():
            is_offline, folder = self._wandb.offline, self._wandb.settings.sync_dir
            self._wandb.finish(exit_code=0 if succeeded else 1)
            if is_offline:
                log.info(
                    f"W&B ran offline. To upload: wandb login; wandb sync {shlex.quote(folder)}"
                )

    def _started(self) -> Any:
        if self._wandb is None and not self._broken:
            record = self.run.record
            names = {key: record[key] for key in ("id", "name", "group")}
            self._wandb = self._connect(
                **names, job_type=record["command"], config=_columns(record), dir=self.run.path
            )
            self._wandb.define_metric("train/*", step_metric=_STEP)
            self._wandb.define_metric("val/*", step_metric=_STEP)
            self.run.update(wandb={"id": self._wandb.id, "project": self._wandb.project})
        return self._wandb

    def _connect(self, **about: Any) -> Any:
        mode = self._chosen_mode()
        try:
            return self._init(mode, about)
        except Exception as error:
            if mode == "offline":
                raise
            log.warning(f"W&B cannot be reached ({error}); it goes on offline.")
            return self._init("offline", about)

    def _init(self, mode: str, about: dict[str, Any]) -> Any:
        import wandb

        return wandb.init(
            **self._place,
            **about,
            mode=mode,  # type: ignore[arg-type]
            resume="allow" if mode == "online" else None,
            reinit="create_new",
            settings=wandb.Settings(silent=mode != "online", console="off"),
        )

    def _chosen_mode(self) -> str:
        if self._mode != "auto":
            return self._mode
        return os.environ.get("WANDB_MODE") or ("online" if _is_logged_in() else "offline")

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self._broken:
                log.warning(f"W&B failed ({error}). The job goes on, and its files are complete.")
            self._broken = True


def _is_logged_in() -> bool:
    from requests.utils import get_netrc_auth

    server = os.environ.get("WANDB_BASE_URL", "https://api.wandb.ai")
    has_key = any(os.environ.get(name) for name in ("WANDB_API_KEY", "WANDB_IDENTITY_TOKEN_FILE"))
    return has_key or get_netrc_auth(server) is not None


def _columns(record: dict[str, Any]) -> dict[str, Any]:
    """W&B takes a dot for nesting, which would clash with the columns `model` and `corpus`."""
    details = {
        key.removeprefix("data.").replace(".", "/"): value
        for key, value in record["settings"].items()
        if not key.endswith("_partial_")
    }
    return details | record["labels"] | {"seed": record["seed"], "processes": record["processes"]}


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
