"""Gathering the runs that differ only by seed into rows, and naming the rows."""

import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from synvec.runs.finding import FoundRun, varying
from synvec.runs.printing import shown
from synvec.runs.typed import Flat, overrides_for

LABELS = ("model", "context", "representation", "corpus")


@dataclass(eq=False)
class Row:
    runs: list[FoundRun]  # the first stands for the row
    choices: Flat = field(default_factory=dict)  # the settings that set it apart from other rows

    @property
    def settings(self) -> Flat:
        return self.runs[0].settings

    @cached_property
    def name(self) -> str:
        parts = self.choices.items()
        return " ".join(value if key in LABELS else f"{key}={shown(value)}" for key, value in parts)

    @cached_property
    def trained(self) -> list[FoundRun]:
        return [found for found in self.runs if found.run.has_vectors]

    @property
    def path(self) -> str:
        return str(self.runs[0].run.path)

    @cached_property
    def overrides(self) -> str:
        """For a shell; empty for vectors from elsewhere."""
        return shlex.join(overrides_for(self.runs[0].record, self.runs[0].config))

    @cached_property
    def seconds(self) -> float | None:
        times = [found.seconds for found in self.trained if found.seconds is not None]
        return fmean(times) if times else None

    @property
    def status(self) -> str:
        """Empty if all is well."""
        unfinished = sum(found.record["status"] != "finished" for found in self.runs)
        stops = {found.status for found in self.runs if found.status.startswith("cut short")}
        return ", ".join([f"{unfinished} unfinished"] * bool(unfinished) + sorted(stops))

    @property
    def error(self) -> str:
        return " ".join(dict.fromkeys(filter(None, (found.record["error"] for found in self.runs))))


def make_rows(runs: list[FoundRun]) -> list[Row]:
    groups = defaultdict(list)
    for found in sorted(runs, key=lambda f: (not f.run.has_vectors, f.record["seed"] or 0)):
        groups[found.setting_key].append(found)
    rows = [Row(group) for group in groups.values()]
    _tell_apart(rows)
    return sorted(rows, key=lambda row: row.name)


def unnamed_differences(rows: list[Row]) -> list[str]:
    """The settings that differ only together with a model, context or corpus."""
    named = {key for row in rows for key in row.choices}
    return [key for key in varying(row.settings for row in rows) if key not in named]


def _tell_apart(rows: list[Row]) -> None:
    alike = defaultdict(list)
    for row in rows:
        alike[tuple(map(row.settings.get, LABELS))].append(row.settings)
    keys = [*LABELS, *(key for group in alike.values() for key in varying(group))]
    if "corpus" not in varying(row.settings for row in rows):
        keys.remove("corpus")
    for row in rows:
        row.choices = {key: row.settings[key] for key in keys if key in row.settings}
    uses = Counter(repr(row.choices) for row in rows)
    for row in (row for row in rows if uses[repr(row.choices)] > 1):  # a file's content changed
        row.choices["digest"] = row.runs[0].setting_key[:6]
