"""A run directory: the record of one job."""

import csv
import json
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
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout
from omegaconf import DictConfig, OmegaConf

from synvec.disk.files import read_json, remove_drafts, replacing, write_json, writing_to
from synvec.errors import SynvecError
from synvec.runs.identity import Identity
from synvec.runs.sweep import in_sweep
from synvec.threads import usable_cores

if TYPE_CHECKING:
    from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)
FORMAT_VERSION = 1
_LIBRARIES = ("synvec", "torch", "pytorch-lightning", "numba", "numpy", "scikit-learn")
_RESULT_KEYS = {"score", "metric", "covered", "total", "protocol", "dataset_digest", "notes"}


class Run:
    """What `synvec.train` and `synvec.evaluate` return."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.checkpoint = self.path / "checkpoints" / "last.ckpt"
        self.history_file = self.path / "history.csv"
        self._warnings: set[str] = set()

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @property
    def record(self) -> dict[str, Any]:
        """The content of `run.json`."""
        return read_json(self.path / "run.json", FORMAT_VERSION)

    @property
    def results(self) -> dict[str, dict[str, Any]]:
        return dict(self._read_results("results", with_items=True))

    def all_results(self, with_items: bool) -> list[tuple[str, dict[str, Any]]]:
        """Each task's result, and then those for other data or protocols that were set aside."""
        earlier = self._read_results("results/earlier", with_items)
        by_task = ((name.rpartition("-")[0], result) for name, result in earlier)
        return [*self._read_results("results", with_items), *by_task]

    @property
    def scores(self) -> dict[str, float | None]:
        return {task: result["score"] for task, result in self.results.items()}

    @property
    def history(self) -> dict[str, list[float]]:
        """Each metric's values, in the order in which training logged them."""
        values = defaultdict(list)
        text = self.history_file.read_text("utf-8", "replace") if self.history_file.exists() else ""
        *lines, cut_off = text.split("\n")
        try:
            for _, metric, value in csv.reader(lines[1:]):
                values[metric].append(float(value))
        except (ValueError, csv.Error):
            cut_off = "damaged"
        if cut_off:
            self._warn(f"{self.history_file} is cut short or damaged; it is read up to that point.")
        return dict(values)

    @property
    def has_vectors(self) -> bool:
        return (self.path / "vectors").is_dir()

    @property
    def vectors(self) -> "WordVectors":
        from synvec.vectors.word_vectors import WordVectors  # listing runs does without it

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
        with self.lock(wait=in_sweep()):  # a grid may hold the same run twice
            for leftover in (self.checkpoint, self.path / "vectors"):
                remove_drafts(leftover)
            self._set_aside_if_damaged(self.path / "run.json")
            for task in config.get("task", ()):
                self._set_aside_if_damaged(self.path / "results" / f"{task}.json")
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
        if self.has_vectors and "settings" in self.record:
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
    def lock(self, wait: bool) -> Iterator[None]:
        lock = FileLock(self.path / ".lock")
        with writing_to(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                busy = f"Another process is writing {self.path}"
                if not wait:
                    raise SynvecError(f"{busy}. Wait for it, or stop it first.") from None
                log.warning(f"{busy}; waiting for it.")
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _set_aside_if_damaged(self, file: Path) -> None:
        """So that the job makes it again. A file from a later release is not damaged."""
        try:
            if file.exists():
                json.loads(file.read_bytes())["format_version"]
        except (ValueError, KeyError, TypeError):
            aside = file.replace(file.with_suffix(".damaged"))
            log.warning(f"{file} is damaged. It is now {aside.name}, and will be made again.")

    def _read_results(self, folder: str, with_items: bool) -> Iterator[tuple[str, dict[str, Any]]]:
        for file in sorted((self.path / folder).glob("*.json")):
            try:
                yield file.stem, _read_result(file, with_items)
            except (OSError, ValueError, KeyError, TypeError) as error:
                self._warn(f"{file} is left out, since it cannot be read as a result ({error}).")

    def _warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            log.warning(message)


def _read_result(file: Path, with_items: bool) -> dict[str, Any]:
    text = file.read_text("utf-8")
    figures, has_items, _ = text.rpartition(', "items": {')  # they come last, and are most of it
    result = json.loads(figures + "}" if has_items and not with_items else text)
    if missing := _RESULT_KEYS - set(result):
        raise ValueError(f"it has no {min(missing)}")
    if result["format_version"] > FORMAT_VERSION:
        raise ValueError("a later release wrote it; upgrade synvec")
    return result


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.processor()
