"""Gathering the runs that differ only by seed into rows, and naming the rows."""

import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from synvec.runs.finding import FoundRun, comparable_settings, varying
from synvec.runs.printing import brief
from synvec.runs.record import Flat
from synvec.runs.replay import overrides_for

LABELS = ("model", "context", "representation", "corpus")
EDITED = "its class was edited since"
TEACHER_NOTE = (
    "A pretrained teacher has read far more text than the corpus, so these vectors say nothing "
    "about which method learns best from equal data."
)


@dataclass(eq=False)
class Row:
    runs: list[FoundRun]  # one for each seed; the first stands for the row
    settings: Flat
    choices: Flat = field(default_factory=dict)  # the settings that set it apart from other rows

    @cached_property
    def name(self) -> str:
        """It leaves out the callbacks that only other rows have."""
        choices = self.choices.items()
        parts = [(k, x) for k, x in choices if x is not None or not k.startswith("callbacks.")]
        return " ".join(value if key in LABELS else f"{key}={brief(value)}" for key, value in parts)

    @property
    def has_seeds(self) -> bool:
        return self.runs[0].record.seed is not None

    @property
    def has_teacher(self) -> bool:
        return bool(self.runs[0].teachers)

    @property
    def is_edited(self) -> bool:
        return self.runs[0].is_edited

    @property
    def search(self) -> str | None:
        """Its part in a search. It has none if any of its runs is the user's own."""
        parts = [found.search for found in self.runs]
        return "winner" if "winner" in parts else parts[0] if all(parts) else None

    @property
    def may_be_best(self) -> bool:
        return self.search in (None, "winner")

    @cached_property
    def trained(self) -> list[FoundRun]:
        return [found for found in self.runs if found.run.has_vectors]

    @property
    def path(self) -> str:
        return str(self.runs[0].run.path)

    @cached_property
    def overrides(self) -> str:
        return shell_overrides(self.runs[0])

    @cached_property
    def seconds(self) -> float | None:
        times = [found.seconds for found in self.trained if found.seconds is not None]
        return fmean(times) if times else None

    @property
    def status(self) -> str:
        """Empty if all is well."""
        unfinished = sum(found.state.status != "finished" for found in self.runs)
        stops = {found.status for found in self.runs if found.status.startswith("cut short")}
        return ", ".join(
            [f"{unfinished} unfinished", *sorted(stops)] if unfinished else sorted(stops)
        )

    @property
    def error(self) -> str:
        return " ".join(dict.fromkeys(filter(None, (found.state.error for found in self.runs))))


def shell_overrides(found: FoundRun) -> str:
    """Empty for vectors from elsewhere."""
    return shlex.join(overrides_for(found.record))


def make_rows(runs: list[FoundRun]) -> list[Row]:
    """A seed counts once, even if it was trained again in another folder."""
    groups, settings = defaultdict[tuple[str, int], dict](dict), comparable_settings(runs)
    for found in sorted(runs, key=lambda f: (f.record.seed or 0, -len(f.results))):
        record = found.record
        groups[record.identity, record.processes].setdefault(record.seed, found)
    by_seed = (sorted(own.values(), key=_precedence) for own in groups.values())
    rows = [Row(own, settings[own[0]]) for own in by_seed]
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
        row.choices["digest"] = row.runs[0].record.identity[:6]


def _precedence(found: FoundRun) -> tuple[bool, bool]:
    return found.search != "winner", not found.run.has_vectors
