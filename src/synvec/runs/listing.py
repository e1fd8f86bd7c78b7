"""Runs as a table, to filter and to rank."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from statistics import fmean, median
from typing import Any

from synvec.conditions import Condition, sortable
from synvec.errors import SynvecError
from synvec.runs.finding import (
    FoundRun,
    Test,
    by_setting,
    comparable_settings,
    find_runs,
    keyed_tests,
    skips_items,
    titled_tests,
    varying,
)
from synvec.runs.printing import aligned, shown

Line = dict[str, Any]
_MOST_COMPARED_RUNS = 5000  # a report holds every test item, and weighs each pair of rows
_TOLERANCE = 1e-5  # the report shows six digits of a setting


class Listing:
    """A line for each run. A task's first test goes by the task's name, and others by title."""

    def __init__(self, runs: list[FoundRun]) -> None:
        titles = titled_tests(runs)
        self._tests = keyed_tests(titles)
        names = titles | {self._tests[test.task]: test.task for test in titles}
        self.titles = {names[test]: title for test, title in titles.items()}  # by a line's key
        self.runs = runs
        settings = comparable_settings(runs)
        self._settings = list(dict.fromkeys(key for own in settings.values() for key in own))
        self._lines: dict[FoundRun, Line] = {}
        for found in runs:
            line: Line = {"run": str(found.run.path), "status": found.status}
            line |= {"error": found.state.error, "search": found.search}
            for test, result in found.results.items():
                line[names[test]] = result["score"]
                if skips_items(result):
                    line[f"{names[test]}/coverage"] = result["covered"] / max(result["total"], 1)
            line["seconds"] = found.state.training_seconds
            line["megabytes"] = bytes_in(found.run.path) / 1e6
            line |= {"seed": found.record.seed, **found.size, **settings[found]}
            self._lines[found] = line | found.record.execution | found.state.metrics
        self.lines = list(self._lines.values())
        # Each key of the lines, under each way to type it.
        self.keys = {title: key for key, title in self.titles.items()}
        self.keys |= {key: key for line in self.lines for key in line}
        self.keys["size"] = "megabytes"

    def filter(self, conditions: Iterable[str], by_row: bool = False) -> None:
        """Keep the runs that meet all the conditions, by their scores and seconds as shown.

        With `by_row`, those are the figures of a report's row, whose seeds stay or go together.
        """
        on_figures = []
        for text in conditions:
            condition = Condition.of(text, "model=gsg or men>0.3")
            key = self._column(condition.key)
            if key in (*self.titles, "seconds"):
                on_figures.append((key, condition))
            else:
                values = {found: self._lines[found].get(key) for found in self.runs}
                self.runs = [
                    found for found in values if condition.holds(values[found], _TOLERANCE)
                ]
        groups = by_setting(self.runs) if by_row else [[found] for found in self.runs]
        for key, condition in on_figures:
            groups = [
                own for own in groups if condition.holds(shown_figures(own, self._tests)[key])
            ]
        self.keep([found for own in groups for found in own])

    def keep(self, runs: list[FoundRun]) -> None:
        """Drop the other runs. A task's name still means the test that it meant for all."""
        self.runs = runs
        self.lines = [self._lines[found] for found in runs]

    def sort(self, key: str) -> None:
        """Sort by a score, from the highest, or by another key, from the lowest.

        A minus before the key reverses that. By a score, the trials that lost a search come last,
        and a score that skips fewer items comes before a higher one.
        """
        name = self._column(key.removeprefix("-"))
        known = [line for line in self.lines if line.get(name) is not None]
        descending = (name in self.titles) != key.startswith("-")
        known.sort(key=lambda line: sortable(line[name]), reverse=descending)
        if name in self.titles:
            known.sort(key=lambda line: -line.get(f"{name}/coverage", 1))
            known.sort(key=lambda line: {"trial": 1, "short trial": 2}.get(line["search"], 0))
        self.lines = known + [line for line in self.lines if line.get(name) is None]

    def table(self, top: int | None = None, also: Iterable[str] = ()) -> str:
        """Lay out the first `top` runs, with the settings in which the listed runs differ."""
        differing = varying(self.lines)
        coverages = [f"{name}/coverage" for name in self.titles]
        keys = [*self.titles, *also]
        keys += [key for key in (*coverages, *self._settings, "seed") if key in differing]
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


def median_seconds(runs: list[FoundRun]) -> float | None:
    """Return the median time of training. A mean would count the first run's compiling."""
    times = [found.state.training_seconds for found in runs if found.run.has_vectors]
    known = [seconds for seconds in times if seconds is not None]
    return median(known) if known else None


def shown_figures(runs: list[FoundRun], tests: dict[str, Test]) -> Line:
    """Return the runs' median seconds and their mean score on each test, rounded as in a table."""
    seconds = median_seconds(runs)
    figures = {"seconds": seconds and round(seconds, 1)}
    for key, test in tests.items():
        scores = [found.results[test]["score"] for found in runs if test in found.results]
        known = [score for score in scores if score is not None]
        figures[key] = round(fmean(known), 3) if known else None
    return figures


def runs_where(paths: Iterable[Path], conditions: list[str]) -> list[FoundRun]:
    """Return the runs of the rows that meet the conditions, with their test items."""
    runs = find_runs(paths)
    if conditions:
        listing = Listing(runs)
        listing.filter(conditions, by_row=True)
        runs = listing.runs
        if not runs:
            raise SynvecError(no_run_meets(conditions))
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
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # a running job's draft
                total += Path(parent, name).lstat().st_size
    return total
