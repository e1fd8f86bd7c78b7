"""A run directory: the record of one job."""

import csv
import logging
import os
import platform
import re
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from omegaconf import DictConfig, OmegaConf

from synvec.errors import SynvecError
from synvec.files import read_json, remove_drafts, replacing, write_json, writing_to
from synvec.runs.identity import Identity
from synvec.runs.sweep import in_sweep
from synvec.threads import usable_cores
from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)
FORMAT_VERSION = 1
_LIBRARIES = ("synvec", "torch", "pytorch-lightning", "numba", "numpy", "scikit-learn")


class Run:
    """What `synvec.train` and `synvec.evaluate` return."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.checkpoint = self.path / "checkpoints" / "last.ckpt"
        self.history_file = self.path / "history.csv"

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @property
    def record(self) -> dict[str, Any]:
        """The content of `run.json`."""
        return read_json(self.path / "run.json", FORMAT_VERSION)

    @property
    def results(self) -> dict[str, dict[str, Any]]:
        files = sorted((self.path / "results").glob("*.json"))
        return {file.stem: read_json(file, FORMAT_VERSION) for file in files}

    @property
    def scores(self) -> dict[str, float | None]:
        return {task: result["score"] for task, result in self.results.items()}

    @property
    def history(self) -> dict[str, list[float]]:
        """Each metric's values, in the order in which training logged them."""
        values = defaultdict(list)
        if self.history_file.exists():
            for row in csv.DictReader(self.history_file.read_text("utf-8").splitlines()):
                values[row["metric"]].append(float(row["value"]))
        return dict(values)

    @property
    def has_vectors(self) -> bool:
        return (self.path / "vectors").is_dir()

    @property
    def vectors(self) -> WordVectors:
        return WordVectors.load(self.path / "vectors")

    def update(self, **fields: Any) -> None:
        """Change fields of `run.json`; a dictionary is merged into the one that is there."""
        record: dict[str, Any] = {"format_version": FORMAT_VERSION, "id": uuid.uuid4().hex[:12]}
        if (self.path / "run.json").exists():
            record = self.record
        for key, value in fields.items():
            record[key] = record.get(key, {}) | value if isinstance(value, dict) else value
        write_json(self.path / "run.json", record)

    @contextmanager
    def writing(self, identity: Identity, config: DictConfig) -> Iterator[None]:
        """Be the run's only writer, and record how the work ends."""
        with self._lock():
            for leftover in (self.checkpoint, self.path / "vectors"):
                remove_drafts(leftover)
            self._begin(identity, config)
            try:
                yield
            except BaseException as error:
                self.update(status="failed", error=str(error) or type(error).__name__)
                raise
            self.update(status="finished")

    def _begin(self, identity: Identity, config: DictConfig) -> None:
        self.update(
            status="running",
            error=None,
            name=identity.name,
            group=identity.group,
            process_id=os.getpid(),
        )
        if self.has_vectors:
            return
        with replacing(self.path / "config.yaml") as draft:
            draft.write_text(OmegaConf.to_yaml(config, resolve=True), "utf-8")
        self.update(
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            labels=identity.labels,
            seed=identity.seed,
            processes=identity.processes,
            settings=identity.settings,
            versions={"python": platform.python_version()} | {n: _version(n) for n in _LIBRARIES},
            hardware={"cpu": _cpu_name(), "cores": usable_cores(), "system": platform.platform()},
        )

    @contextmanager
    def _lock(self) -> Iterator[None]:
        lock = FileLock(self.path / ".lock")
        with writing_to(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                busy = f"Another process is writing {self.path}"
                if not in_sweep():
                    raise SynvecError(f"{busy}. Wait for it, or stop it first.") from None
                log.info(f"{busy}; waiting for it.")  # a grid may hold the same run twice
                lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.processor()
