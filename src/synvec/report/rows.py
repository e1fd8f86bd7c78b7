"""Finding runs, and gathering those that differ only by seed into rows."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from synvec.errors import SynvecError
from synvec.runs.directory import Run

log = logging.getLogger(__name__)
FACTORS = ("model", "context", "representation", "corpus")
Results = dict[str, dict[str, Any]]


@dataclass(eq=False)
class Row:
    labels: dict[str, str]
    settings: dict[str, Any]
    runs: list[Run] = field(default_factory=list)  # those with vectors
    results: list[Results] = field(default_factory=list)  # of each of them, by task
    unfinished: int = 0
    choices: dict[str, str] = field(default_factory=dict)  # what sets it apart from other rows

    @property
    def name(self) -> str:
        parts = (
            value if key in FACTORS else f"{key}={value}" for key, value in self.choices.items()
        )
        return " ".join(parts)

    @property
    def status(self) -> str:
        return f"{self.unfinished} unfinished" if self.unfinished else ""


def read_rows(paths: Iterable[Path]) -> list[Row]:
    records = _read_records(paths)
    later = _later_results(records)
    rows: dict[tuple[str, int], Row] = {}
    for run, record in records.items():
        new = Row(_labels(record), record["settings"] | {"processes": record["processes"]})
        row = rows.setdefault((record["group"], record["processes"]), new)
        row.unfinished += record["status"] != "finished"
        if run.has_vectors:
            row.runs.append(run)
            row.results.append(later[run.path.name] | run.results)
    _tell_apart(list(rows.values()))
    return sorted(rows.values(), key=lambda row: row.name)


def unnamed_differences(rows: list[Row]) -> list[str]:
    """The settings that differ only together with a model, context or corpus."""
    named = {key for row in rows for key in row.choices}
    keys = (key for key in _varying(rows) if not key.endswith(("_target_", "vectors.digest")))
    return [_short(key) for key in keys if _short(key) not in named]


def _read_records(paths: Iterable[Path]) -> dict[Run, dict[str, Any]]:
    records, folders = {}, set[Path]()
    for path in paths:
        found = [f for p in ("run.json", "*/run.json", "runs/*/run.json") for f in path.glob(p)]
        if not found:
            raise SynvecError(f"There is no run in {path}. Train first, or set runs=[FOLDER,...].")
        folders.update(file.parent.resolve() for file in found)
    for run in map(Run, sorted(folders)):
        if "settings" in (record := run.record):
            records[run] = record
        else:
            log.warning(f"{run.path} stopped before it recorded its settings, and is left out.")
    return records


def _later_results(records: dict[Run, dict[str, Any]]) -> dict[str, Results]:
    """Take out the evaluations of runs that are here themselves, and return their results."""
    later: dict[str, Results] = defaultdict(dict)
    trained = {run.path.name for run in records}
    for run, record in list(records.items()):
        if (source := record["labels"].get("vectors")) in trained:
            later[source] |= run.results
            del records[run]
    return later


def _labels(record: dict[str, Any]) -> dict[str, str]:
    """Outside vectors stand in the place of a model."""
    labels = {"model": record["labels"].get("vectors")} | record["labels"]
    return {key: str(labels[key]) for key in FACTORS if labels.get(key) is not None}


def _tell_apart(rows: list[Row]) -> None:
    alike = defaultdict(list)
    for row in rows:
        alike[tuple(row.labels.items())].append(row)
    keys = dict.fromkeys(key for group in alike.values() for key in _varying(group))
    corpora = {row.labels["corpus"] for row in rows if "corpus" in row.labels}
    for row in rows:
        row.choices = {k: v for k, v in row.labels.items() if k != "corpus" or len(corpora) > 1}
        row.choices |= {_short(key): str(row.settings[key]) for key in keys if key in row.settings}


def _varying(rows: list[Row]) -> list[str]:
    values = defaultdict(set)
    for row in rows:
        for key, value in row.settings.items():
            values[key].add(repr(value))
    return [key for key, seen in values.items() if len(seen) > 1]


def _short(key: str) -> str:
    return key.removeprefix("data.").removesuffix("._target_")
