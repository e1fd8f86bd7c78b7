"""A run directory: the files that one job leaves."""

import csv
import json
import logging
import os
import platform
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from filelock import FileLock, Timeout

from synvec import migration
from synvec.disk.files import read_json, replacing, write_json, writing_to
from synvec.errors import OutOfTime, SynvecError, described
from synvec.runs.record import Record
from synvec.runs.state import State
from synvec.tasks.result import FORMAT_VERSION as RESULT_FORMAT_VERSION
from synvec.threads import usable_cores

if TYPE_CHECKING:
    from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)
FORMAT_VERSION = 2
_LIBRARIES = ("synvec", "torch", "pytorch-lightning", "numba", "numpy", "scikit-learn")
_OWN_FILES = ("run.json", "config.yaml", "history.csv", "orderer.json", "results", "checkpoints")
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
        """Return the content of `run.json` as plain data, in today's format."""
        return _content(*self.read())

    @property
    def state(self) -> State:
        return self.read()[1]

    def read(self) -> tuple[Record, State]:
        """Return what the run is, and how far it has come."""
        content = read_json(self.path / "run.json", FORMAT_VERSION)
        try:
            if content["format_version"] < FORMAT_VERSION:
                content = migration.run_record(self.path, content)
            return Record.from_json(content), State.from_json(content)
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise SynvecError(f"{self.path / 'run.json'} is damaged ({error!r}).") from error

    @property
    def results(self) -> dict[str, dict[str, Any]]:
        return dict(self._read_results("results", with_items=True))

    def all_results(self, with_items: bool) -> list[tuple[str, dict[str, Any]]]:
        """Return each task's result, and then those for other data or protocols."""
        earlier = self._read_results("results/earlier", with_items)
        by_task = ((name.rpartition("-")[0], result) for name, result in earlier)
        return [*self._read_results("results", with_items), *by_task]

    @property
    def scores(self) -> dict[str, float | None]:
        return {task: result["score"] for task, result in self.results.items()}

    @property
    def history(self) -> dict[str, list[float]]:
        """Return each metric's values, in the order in which training logged them."""
        values = defaultdict(list)
        for _, metric, value in self.history_rows():
            values[metric].append(value)
        return dict(values)

    def history_rows(self) -> Iterator[tuple[int, str, float]]:
        """Yield each step, metric and value, up to where the file is cut short or damaged."""
        text = self.history_file.read_text("utf-8", "replace") if self.history_file.exists() else ""
        *lines, cut_off = text.split("\n")
        try:
            for step, metric, value in csv.reader(lines[1:]):
                yield int(step), metric, float(value)
        except (ValueError, csv.Error):
            cut_off = "damaged"
        if cut_off:
            self._warn(f"{self.history_file} is cut short or damaged; it is read up to that point.")

    @property
    def has_vectors(self) -> bool:
        return (self.path / "vectors").is_dir()

    @property
    def vectors(self) -> "WordVectors":
        from synvec.vectors.word_vectors import WordVectors  # listing runs does without it

        return WordVectors.load(self.path / "vectors")

    @contextmanager
    def editing(self) -> Iterator[State]:
        """Yield the run's state, and store it afterwards. The caller holds the run's lock."""
        record, state = self.read()
        yield state
        self.write(record, state)

    def write(self, record: Record, state: State) -> None:
        write_json(self.path / "run.json", _content(record, state))

    @contextmanager
    def writing(self, record: Record, config: dict[str, Any], wait: bool) -> Iterator[None]:
        """Be the run's only writer, and record how the work ends."""
        with self.lock(wait):
            for task in config.get("task", ()):
                result = self.path / "results" / f"{task}.json"
                _set_aside_if_damaged(result, partial(read_json, result, RESULT_FORMAT_VERSION))
            _set_aside_if_damaged(self.path / "run.json", self.read)
            self._begin(record, config)
            try:
                yield
            except BaseException as error:
                self._end(error if self.is_failed_by(error) else None)
                raise
            self._end(error=None)

    def is_failed_by(self, error: BaseException) -> bool:
        """Say whether a job's error is the run's. Ctrl-C or a closed pipe spoils no vectors."""
        return not self.has_vectors or isinstance(error, SynvecError)

    def _begin(self, record: Record, config: dict[str, Any]) -> None:
        """Mark the run as running. A later job adds its paths, but the work stays the first's."""
        now = datetime.now(UTC).isoformat()
        if (self.path / "run.json").exists():
            first, state = self.read()
        else:
            first = record
            state = State(name=self.path.name, group=record.group)
        record = replace(record, overrides=first.overrides, starts=first.starts)
        if self.has_vectors and state.started:
            record = replace(record, execution=record.execution | first.execution)
        else:
            with replacing(self.path / "config.yaml") as draft:
                text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
                draft.write_text(text, "utf-8")
            state.started = now
            state.versions = _versions()
            state.hardware = _hardware()
        state.status = "running"
        state.error = None
        state.last_job = now
        state.process_id = os.getpid()
        self.write(record, state)

    def _end(self, error: BaseException | None) -> None:
        with self.editing() as state:
            state.status = "finished"
            if error is not None:
                state.status = "stopped" if isinstance(error, OutOfTime) else "failed"
                state.error = described(error)

    @contextmanager
    def lock(self, wait: bool) -> Iterator[None]:
        """Hold the run's lock. If another process has it, wait for it or else refuse."""
        lock = FileLock(self.path / ".lock")
        with writing_to(self.path):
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


def run_at(path: Path) -> Run | None:
    """Return the run with this folder or this `vectors/` folder, or None for any other path."""
    folder = path.parent if path.name == "vectors" else path
    return Run(folder) if (folder / "run.json").is_file() else None


def refuse_overwriting(out: Path) -> None:
    """Refuse an `out` among the files of a run, of native vectors or of prepared data."""
    path = out.resolve()
    for place in (path, *path.parents):
        is_runs = place.name in _OWN_FILES and (place.parent / "run.json").is_file()
        holds_ours = any((place / name).is_file() for name in ("vectors.json", "tokens.bin"))
        if is_runs or holds_ours:
            raise SynvecError(f"Writing to {out} would damage {place}. Choose another out.")


def _content(record: Record, state: State) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION} | state.to_json() | asdict(record)


def _set_aside_if_damaged(file: Path, read: Callable[[], object]) -> None:
    """Rename a damaged file, so that the job makes it again. A later release's is not damaged."""
    try:
        if file.exists():
            read()
    except SynvecError as error:
        if error.__cause__ is None or isinstance(error.__cause__, OSError):
            raise
        aside = file.replace(file.with_suffix(".damaged"))
        log.warning(f"{file} is damaged. It is now {aside.name}, and will be made again.")


def _read_result(file: Path, with_items: bool) -> dict[str, Any]:
    text = file.read_text("utf-8")
    figures, has_items, _ = text.rpartition(', "items": {')  # they come last, and are most of it
    result = json.loads(figures + "}" if has_items and not with_items else text)
    if missing := _RESULT_KEYS - set(result):
        raise ValueError(f"it has no {min(missing)}")
    if result["format_version"] > RESULT_FORMAT_VERSION:
        raise ValueError("a later release wrote it; upgrade synvec")
    return result


def _hardware() -> dict[str, Any]:
    return {"cpu": _cpu_name(), "cores": usable_cores(), "system": platform.platform()}


def _versions() -> dict[str, str | None]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"python": platform.python_version(), **libraries}


def _cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.processor()
