"""Runs as a ranked table, and the best one's folder."""

import logging
import operator
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from synvec.errors import SynvecError, counted
from synvec.runs.finding import FoundRun, find_runs, titled_tests, varying
from synvec.runs.printing import aligned, shown
from synvec.runs.sweep import Sweep

log = logging.getLogger(__name__)
Record = dict[str, Any]
_RELATIONS = {"!=": operator.ne, "<=": operator.le, ">=": operator.ge, "=": operator.eq}
_RELATIONS |= {"<": operator.lt, ">": operator.gt}
_RANKED_JOBS = 20


class Listing:
    """A record for each run. A task's name stands for its test that most of the runs have."""

    def __init__(self, runs: list[FoundRun]) -> None:
        titles = titled_tests(runs)
        firsts = {test.task: test for test in reversed(titles)}
        names = {t: t.task if firsts[t.task] == t else _apart(t.task, titles[t]) for t in titles}
        self.titles = {names[test]: title for test, title in titles.items()}  # of the scores
        self._settings = list(dict.fromkeys(key for found in runs for key in found.settings))
        self.records: list[Record] = [
            {"run": str(found.run.path), "status": found.status, "error": found.record["error"]}
            | {names[test]: result["score"] for test, result in found.results.items()}
            | {"seconds": found.seconds, "megabytes": bytes_in(found.run.path) / 1e6}
            | {"seed": found.record["seed"], **found.settings, **found.record.get("metrics", {})}
            for found in runs
        ]
        self._columns = dict.fromkeys(key for record in self.records for key in record)

    def filter(self, conditions: Iterable[str]) -> None:
        tests = [self._condition(condition) for condition in conditions]
        self.records = [record for record in self.records if all(test(record) for test in tests)]

    def sort(self, key: str) -> None:
        """Scores fall and all else rises; a minus before the key turns that round."""
        name = self._column(key.removeprefix("-"))
        known = [record for record in self.records if record.get(name) is not None]
        falls = (name in self.titles) != key.startswith("-")
        known.sort(key=lambda record: _sortable(record[name]), reverse=falls)
        self.records = known + [record for record in self.records if record.get(name) is None]

    def table(self, top: int | None = None, also: Iterable[str] = ()) -> str:
        """The first `top` runs, with the settings in which the listed runs differ."""
        differing = varying(self.records)
        keys = [*self.titles, *also, *(k for k in (*self._settings, "seed") if k in differing)]
        is_well = all(record["status"] == "finished" for record in self.records)
        keys = list(
            dict.fromkeys([*keys, "seconds", "megabytes", *["status"] * (not is_well), "run"])
        )
        lines = ([self._cell(record, key) for key in keys] for record in self.records[:top])
        return aligned([[self.titles.get(key, key) for key in keys], *lines])

    def _cell(self, record: Record, key: str) -> str:
        if key in self._settings:
            return shown(record[key]) if key in record else ""
        value, digits = record.get(key), 1 if key in ("seconds", "megabytes") else 3
        return (
            "" if value is None else f"{value:.{digits}f}" if type(value) is float else str(value)
        )

    def _column(self, key: str) -> str:
        name = {"size": "megabytes"}.get(key, key.removesuffix("/score"))
        name = {t: c for c, t in self.titles.items() if t not in self.titles}.get(name, name)
        if name not in self._columns:
            raise SynvecError(f"No run has {key}. They have: {', '.join(self._columns)}.")
        return name

    def _condition(self, text: str) -> Callable[[Record], bool]:
        if not (parts := re.fullmatch(rf"(.+?) *({'|'.join(_RELATIONS)}) *(.*)", text)):
            raise SynvecError(f"{text} is no condition. Write 'where=[model=gsg,men>0.3]'.")
        key, holds, wanted = self._column(parts[1]), _RELATIONS[parts[2]], _sortable(parts[3])

        def test(record: Record) -> bool:
            value = _sortable(record.get(key))
            return holds(value, wanted) if value[0] == wanted[0] else holds is operator.ne

        return test


def resolve_run(text: str, output_dir: str | Path) -> Path:
    """The run that `best:TASK` names. Any other text is a path."""
    if not text.startswith("best:"):
        return Path(text).expanduser()
    runs = find_runs([Path(output_dir).expanduser()])
    listing = Listing([found for found in runs if found.run.has_vectors])
    task = text.removeprefix("best:").removesuffix("/score")
    scored = [
        name for name in listing.titles if any(r.get(name) is not None for r in listing.records)
    ]
    if task not in scored:
        others = f"They have scores on: {', '.join(scored)}" if scored else "Score some first"
        raise SynvecError(f"{text}: no run in {output_dir} has a score on {task}. {others}.")
    listing.sort(task)
    best = listing.records[0]
    log.info(f"{text} is {best['run']}, with {best[task]:.3f} on {listing.titles[task]}.")
    return Path(best["run"])


def print_ranking(outcomes: list[dict[str, Any]]) -> None:
    """A multirun's runs, by its objective or else by its first task."""
    jobs = {job["run"]: job for job in reversed(outcomes) if job["run"]}
    if not (runs := find_runs(Path(run) for run in jobs if Path(run, "run.json").exists())):
        return
    listing = Listing(runs)
    for record in listing.records:
        record["job"], record["objective"] = (jobs[record["run"]][k] for k in ("job", "objective"))
    tasks = [key.split(".")[1] for key in runs[0].config if key.startswith("task.")]
    by = Sweep.objective or next((task for task in tasks if task in listing.titles), None)
    if Sweep.objective:
        sign = 1 if Sweep.minimizes or "loss" in Sweep.objective else -1
        listing.records.sort(key=lambda record: sign * record["objective"])
    elif by:
        listing.sort(by)
    top = f"The best {_RANKED_JOBS} of " * (len(runs) > _RANKED_JOBS) + counted(len(runs), "run")
    print(f"\n{top}{f', by {by}' if by else ''}:")
    print(listing.table(_RANKED_JOBS, ["objective", "job"] if Sweep.objective else ["job"]))
    if by:
        print(
            f"The best is job #{listing.records[0]['job']}: {listing.records[0]['run']}", flush=True
        )


def bytes_in(folder: Path) -> int:
    total = 0
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):  # a running job's draft
            is_folder = entry.is_dir(follow_symlinks=False)
            total += (
                bytes_in(Path(entry)) if is_folder else entry.stat(follow_symlinks=False).st_size
            )
    return total


def _apart(task: str, title: str) -> str:
    return f"{task} (plain)" if title == task else title


def _sortable(value: Any) -> tuple[bool, Any]:
    """Numbers, also those that are typed, come before text."""
    try:
        return False, float(shown(value))
    except ValueError:
        return True, shown(value)
