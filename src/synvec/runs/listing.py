"""Runs as a table, to filter and to rank."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from synvec.conditions import Condition, sortable
from synvec.errors import SynvecError
from synvec.runs.finding import (
    FoundRun,
    Test,
    comparable_settings,
    find_runs,
    titled_tests,
    varying,
)
from synvec.runs.printing import aligned, shown
from synvec.runs.shared_items import restricted, shared_items

Line = dict[str, Any]
_MOST_COMPARED_RUNS = 5000  # a report holds every test item, and weighs each pair of rows
TOLERANCE = 1e-5  # the report shows six digits of a setting


class Listing:
    """A line for each run. A task's first test goes by the task's name, and others by title."""

    def __init__(self, runs: list[FoundRun]) -> None:
        titles = titled_tests(runs)
        self._tests: dict[str, Test] = {}  # by the key of their scores in a line
        for test, title in titles.items():
            keys = test.task, title, f"{title} (plain)"
            self._tests[next(key for key in keys if key not in self._tests)] = test
        self.titles = {name: titles[test] for name, test in self._tests.items()}
        names = {test: name for name, test in self._tests.items()}
        self._runs = {str(found.run.path): found for found in runs}
        self._shared_keys: list[str] = []  # the columns of scores on shared items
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
        # Each key of the lines, under each way to type it.
        self.keys = {title: key for key, title in self.titles.items()}
        self.keys |= {key: key for line in self.lines for key in line}
        self.keys["size"] = "megabytes"

    def filter(self, conditions: Iterable[str]) -> None:
        """Keep only the lines that meet all the conditions."""
        for text in conditions:
            condition = Condition.of(text, "model=gsg or men>0.3")
            key = self._column(condition.key)
            self.lines = [line for line in self.lines if condition.holds(line.get(key), TOLERANCE)]

    def sort(self, key: str) -> None:
        """Sort by a score, from the highest, or by another key, from the lowest.

        A minus before the key reverses that. By a score, the trials that lost a search come last.
        """
        name = self._column(key.removeprefix("-"))
        known = [line for line in self.lines if line.get(name) is not None]
        descending = (name in self.titles) != key.startswith("-")
        known.sort(key=lambda line: sortable(line[name]), reverse=descending)
        if name in self.titles:
            self._sort_by_shared_items(known, name, descending)
            known.sort(key=lambda line: {"trial": 1, "short trial": 2}.get(line["search"], 0))
        self.lines = known + [line for line in self.lines if line.get(name) is None]

    def _sort_by_shared_items(self, lines: list[Line], name: str, descending: bool) -> None:
        """Sort as the report judges runs that cover different items, and then by coverage."""
        test = self._tests[name]
        runs = [self._runs[line["run"]] for line in lines]
        if len({found.results[test]["covered"] for found in runs}) < 2:
            return
        results = [found.with_items(test) for found in runs]
        shared, kept = shared_items([[result] for result in results])
        if shared is None and len(kept) == len(lines):
            return
        key = f"{name} on shared items"
        self._shared_keys.append(key)
        places = {}
        for index in kept:
            result = results[index] if shared is None else restricted(results[index], shared)
            line = lines[index]
            line[key] = float(result["score"])
            places[line["run"]] = line[key], result["covered"]
        lines.sort(key=lambda line: places.get(line["run"], (-math.inf, 0)), reverse=descending)

    def table(self, top: int | None = None, also: Iterable[str] = ()) -> str:
        """Lay out the first `top` runs, with the settings in which the listed runs differ."""
        differing = varying(self.lines)
        keys = [*self._shared_keys, *self.titles, *also]
        keys += [key for key in (*self._settings, "seed") if key in differing]
        keys += ["seconds", "megabytes"]
        if any(line["search"] for line in self.lines):
            keys.append("search")
        if any(line["status"] != "finished" for line in self.lines):
            keys.append("status")
        keys = list(dict.fromkeys([*keys, "run"]))
        lines = ([self._cell(line, key) for key in keys] for line in self.lines[:top])
        return aligned([[self.titles.get(key, key) for key in keys], *lines])

    def _cell(self, line: Line, key: str) -> str:
        if key in self._settings:
            return shown(line[key]) if key in line else ""
        value = line.get(key)
        if type(value) is float:
            return format(value, ".1f" if key in ("seconds", "megabytes") else ".3f")
        return "" if value is None else str(value)

    def _column(self, key: str) -> str:
        name = self.keys.get(key.removesuffix("/score"))
        if name is None:
            raise SynvecError(f"No run has {key}. They have: {', '.join(self.keys)}.")
        return name


def runs_where(paths: Iterable[Path], conditions: list[str]) -> list[FoundRun]:
    """Return the runs that meet the conditions, with the test items that a report needs."""
    runs = find_runs(paths)
    if conditions:
        listing = Listing(runs)
        listing.filter(conditions)
        kept = {line["run"] for line in listing.lines}
        if not kept:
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
            if entry.is_dir(follow_symlinks=False):
                total += bytes_in(Path(entry))
            else:
                total += entry.stat(follow_symlinks=False).st_size
    return total
