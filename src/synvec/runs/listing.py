"""Runs as a table, to filter and to rank."""

import math
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from synvec.conditions import Condition, sortable
from synvec.errors import SynvecError
from synvec.runs.finding import FoundRun, comparable_settings, find_runs, titled_tests, varying
from synvec.runs.printing import aligned, shown

Line = dict[str, Any]
_MOST_COMPARED_RUNS = 5000  # a report holds every test item, and weighs each pair of rows
TOLERANCE = 1e-5  # the report shows six digits of a setting


class Listing:
    """A line for each run. A task's name stands for its first test."""

    def __init__(self, runs: list[FoundRun]) -> None:
        titles = titled_tests(runs)
        firsts = {test.task: test for test in reversed(titles)}
        names = {t: t.task if firsts[t.task] == t else _apart(t.task, titles[t]) for t in titles}
        self.titles = {names[test]: title for test, title in titles.items()}  # of the scores
        self._tests = {name: test for test, name in names.items()}
        self._runs = {str(found.run.path): found for found in runs}
        self._judged: list[str] = []  # the columns of scores on shared items
        settings = comparable_settings(runs)
        self._settings = list(dict.fromkeys(key for own in settings.values() for key in own))
        self.lines: list[Line] = [
            {"run": str(found.run.path), "status": found.status, "error": found.state.error}
            | {"search": found.search}
            | {names[test]: result["score"] for test, result in found.results.items()}
            | {"seconds": found.seconds, "megabytes": bytes_in(found.run.path) / 1e6}
            | {"seed": found.record.seed, **found.size, **settings[found], **found.record.execution}
            | found.state.metrics
            for found in runs
        ]
        self.keys = {key: key for line in self.lines for key in line}  # by each way to type one
        self.keys = {title: key for key, title in self.titles.items()} | self.keys
        self.keys["size"] = "megabytes"

    def filter(self, conditions: Iterable[str]) -> None:
        tests = [self._condition(condition) for condition in conditions]
        self.lines = [line for line in self.lines if all(test(line) for test in tests)]

    def sort(self, key: str) -> None:
        """Scores fall and all else rises; a minus turns that round. Beaten trials come after."""
        name = self._column(key.removeprefix("-"))
        known = [line for line in self.lines if line.get(name) is not None]
        falls = (name in self.titles) != key.startswith("-")
        known.sort(key=lambda line: sortable(line[name]), reverse=falls)
        if name in self.titles:
            self._sort_by_shared_items(known, name, falls)
            known.sort(key=lambda line: {"trial": 1, "short trial": 2}.get(line["search"], 0))
        self.lines = known + [line for line in self.lines if line.get(name) is None]

    def _sort_by_shared_items(self, lines: list[Line], name: str, falls: bool) -> None:
        """As the report judges runs that cover different items. Of equals, the wider leads."""
        test, runs = self._tests[name], [self._runs[line["run"]] for line in lines]
        if len({found.results[test]["covered"] for found in runs}) < 2:
            return
        from synvec.runs.shared_items import restricted, shared_items

        results = [found.with_items(test) for found in runs]
        shared, kept = shared_items([[result] for result in results])
        if shared is None and len(kept) == len(lines):
            return
        self._judged.append(key := f"{name} on shared items")
        places = dict.fromkeys((line["run"] for line in lines), (-math.inf, 0))
        for line, result in ((lines[index], results[index]) for index in kept):
            line[key] = float((result if shared is None else restricted(result, shared))["score"])
            places[line["run"]] = line[key], result["covered"]
        lines.sort(key=lambda line: places[line["run"]], reverse=falls)

    def table(self, top: int | None = None, also: Iterable[str] = ()) -> str:
        """The first `top` runs, with the settings in which the listed runs differ."""
        differing = varying(self.lines)
        keys = [*self._judged, *self.titles, *also]
        keys += [key for key in (*self._settings, "seed") if key in differing]
        is_well = all(line["status"] == "finished" for line in self.lines)
        ending = ["run"] if is_well else ["status", "run"]
        if any(line["search"] for line in self.lines):
            ending.insert(0, "search")
        keys = list(dict.fromkeys([*keys, "seconds", "megabytes", *ending]))
        lines = ([self._entry(line, key) for key in keys] for line in self.lines[:top])
        return aligned([[self.titles.get(key, key) for key in keys], *lines])

    def _entry(self, line: Line, key: str) -> str:
        if key in self._settings:
            return shown(line[key]) if key in line else ""
        value, digits = line.get(key), 1 if key in ("seconds", "megabytes") else 3
        return (
            "" if value is None else f"{value:.{digits}f}" if type(value) is float else str(value)
        )

    def _column(self, key: str) -> str:
        if (name := self.keys.get(key.removesuffix("/score"))) is None:
            raise SynvecError(f"No run has {key}. They have: {', '.join(self.keys)}.")
        return name

    def _condition(self, text: str) -> Callable[[Line], bool]:
        condition = Condition.of(text, "model=gsg or men>0.3")
        key = self._column(condition.key)
        return lambda line: condition.holds(line.get(key), TOLERANCE)


def runs_where(paths: Iterable[Path], conditions: list[str]) -> list[FoundRun]:
    """With their items, for the report."""
    runs = find_runs(paths)
    if conditions:
        (listing := Listing(runs)).filter(conditions)
        if not (kept := {line["run"] for line in listing.lines}):
            raise SynvecError(no_run_meets(conditions))
        runs = [found for found in runs if str(found.run.path) in kept]
    if len(runs) > _MOST_COMPARED_RUNS:
        raise SynvecError(
            f"There are {len(runs):,} runs, and a report takes {_MOST_COMPARED_RUNS:,} at most. "
            "Choose among them with where=[...]."
        )
    for found in runs:
        found.load_items()
    return runs


def no_run_meets(conditions: list[str]) -> str:
    return f"No run meets {', '.join(conditions)}. `synvec runs` lists them all."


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
