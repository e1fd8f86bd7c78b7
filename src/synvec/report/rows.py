"""A report's rows: the runs that differ only by seed, named by the settings that set them apart."""

import os
import re
import shlex
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

from synvec.runs.finding import FoundRun, by_setting, comparable_settings, varying
from synvec.runs.listing import median_seconds
from synvec.runs.printing import brief
from synvec.runs.record import Flat
from synvec.runs.replay import overrides_for

# An absolute path up to its first space or quote. What follows that stays true as it is.
_ABSOLUTE_PATH = re.compile(r"""(?:(?<![^\s='"\[(,])|(?<=file://))/[^\s'"\\,\]]+""")
LABELS = ("model", "context", "representation", "corpus")  # a name shows only their values
TEACHER_NOTE = (
    "A pretrained teacher has read far more text than the corpus, so these vectors say nothing "
    "about which method learns best from equal data."
)


def relative_to(folder: Path | None, value: Any) -> Any:
    """Rewrite the absolute paths in a text, or in a list of them, to start from any `folder`."""
    if isinstance(value, list):
        return [relative_to(folder, part) for part in value]
    if folder and isinstance(value, str):
        return _ABSOLUTE_PATH.sub(lambda path: os.path.relpath(path[0], folder), value)
    return value


class Row:
    """One run for each seed. The first of them stands for the row."""

    def __init__(self, runs: list[FoundRun], settings: Flat, folder: Path | None) -> None:
        self.runs = runs
        self.first = runs[0]
        self._folder = folder
        self.settings = {key: relative_to(folder, value) for key, value in settings.items()}
        self.choices: Flat = {}  # the settings that set it apart from other rows
        self.trained = [found for found in runs if found.run.has_vectors]
        self.path = relative_to(folder, str(self.first.run.path.absolute()))
        self.has_seeds = self.first.record.seed is not None
        self.has_teacher = bool(self.first.state.teachers)
        errors = dict.fromkeys(found.state.error for found in runs)
        self.error = relative_to(folder, " ".join(filter(None, errors)))
        self.seconds = median_seconds(runs)
        # Its part in a search. Unless it won, it has none if any of its runs is the user's own.
        is_searched = self.first.search == "winner" or all(found.search for found in runs)
        self.search = self.first.search if is_searched else None
        self.has_lost = self.search not in (None, "winner")
        self.is_short_trial = self.search == "short trial"

    @cached_property
    def name(self) -> str:
        return " ".join(
            value if key in LABELS else f"{key}={brief(value)}"
            for key, value in self.choices.items()
            if value is not None or not key.startswith("callbacks.")  # which only other rows have
        )

    @property
    def overrides(self) -> str:
        return relative_to(self._folder, shlex.join(overrides_for(self.first.record)))

    @property
    def status(self) -> str:
        """Count the runs that are not finished, and say which were cut short."""
        counts = Counter(found.state.status for found in self.runs)
        del counts["finished"]
        parts = [f"{count} {status}" for status, count in counts.items()]
        parts += sorted({f.status for f in self.runs if f.status.startswith("cut short")})
        return ", ".join(parts)

    @property
    def warnings(self) -> list[str]:
        """Return what a reader must know before trusting the row's scores."""
        warnings = [self.status] if self.status else []
        if self.first.is_edited:
            warnings.append("its class was edited since")
        return warnings


def make_rows(runs: list[FoundRun], folder: Path | None = None) -> list[Row]:
    """Gather runs into rows, whose paths start from the report's `folder` if one is given."""
    settings = comparable_settings(runs)
    rows = []
    for own in by_setting(runs):
        own.sort(key=lambda found: (found.search != "winner", not found.run.has_vectors))
        rows.append(Row(own, settings[own[0]], folder))
    _tell_apart(rows)
    return sorted(rows, key=lambda row: row.name)


def factors_of(rows: list[Row]) -> list[str]:
    """Return the settings by which the rows' names differ."""
    return varying(row.choices for row in rows)


def unnamed_differences(rows: list[Row]) -> list[str]:
    """Return the settings that differ only together with a model, context or corpus."""
    named = {key for row in rows for key in row.choices}
    return [key for key in varying(row.settings for row in rows) if key not in named]


def _tell_apart(rows: list[Row]) -> None:
    """Set each row's `choices`: its labels, and what varies among rows with the same labels."""
    alike = defaultdict(list)
    for row in rows:
        alike[tuple(map(row.settings.get, LABELS))].append(row.settings)
    keys = [*LABELS, *(key for group in alike.values() for key in varying(group))]
    if "corpus" not in varying(row.settings for row in rows):
        keys.remove("corpus")
    for row in rows:
        row.choices = {key: row.settings[key] for key in keys if key in row.settings}
    uses = Counter(repr(row.choices) for row in rows)
    for row in rows:
        if uses[repr(row.choices)] > 1:  # a file's content changed
            row.choices["digest"] = row.first.record.identity[:6]
