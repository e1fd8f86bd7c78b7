"""All that a report says, and its two tables in a form that every format can write."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synvec.errors import SynvecError, counted
from synvec.report.answers import Answer, answer
from synvec.report.columns import Column, Standing, make_columns
from synvec.report.effects import Difference, Effect, factors_of, find_effects
from synvec.report.rows import LABELS, Row, make_rows, unnamed_differences
from synvec.runs.finding import find_runs

MARGIN = 0.02
EFFECT_FIELDS = (
    "factor",
    "change",
    "task",
    "value",
    "low",
    "high",
    "p",
    "pairs",
    "clear",
    "method",
)


@dataclass(frozen=True)
class TableEntry:
    text: str = ""
    detail: str = ""
    value: float | None = None
    mark: str = ""  # a score's verdict, or "clear" for an effect


@dataclass(frozen=True)
class Table:
    title: str
    legend: str
    header: list[str]
    lines: list[list[TableEntry]]  # the first entry names the line


@dataclass(frozen=True)
class Comparison:
    rows: list[Row]
    columns: list[Column]
    effects: list[Effect]
    margin: float

    @classmethod
    def of(cls, paths: Iterable[Path], margin: float = MARGIN) -> "Comparison":
        if not (rows := make_rows(find_runs(paths, with_items=True))):
            raise SynvecError("None of the runs can be read. Repeat their commands to mend them.")
        columns = make_columns(rows, margin)
        return cls(rows, columns, find_effects(rows, columns), margin)

    @property
    def answers(self) -> list[Answer]:
        return [answer(column, self.margin) for column in self.columns]

    @property
    def ranked(self) -> list[Row]:
        """By their best place in any column."""
        places = [{row: n for n, row in enumerate(column.ranked)} for column in self.columns]
        last = len(self.rows)
        return sorted(self.rows, key=lambda row: sorted(own.get(row, last) for own in places))

    @property
    def tables(self) -> list[Table]:
        effects = self._effects()
        return [self._scores(), *[effects] * bool(effects.lines)]

    @property
    def notes(self) -> list[str]:
        notes = [f"{row.name} failed: {row.error}" for row in self.rows if row.error]
        notes += [f"{column.title}: {note}" for column in self.columns for note in column.notes]
        if keys := unnamed_differences(self.rows):
            notes.append(f"The rows also differ in {', '.join(keys)}; results.csv has the values.")
        if all(len(row.trained) < 2 for row in self.rows):
            notes.append("No setting has two seeds, so the tests assume how large seed noise is.")
        return notes

    def score_records(self) -> list[dict[str, Any]]:
        """One for each row and column, and one for each row that has no score."""
        records = []
        for row in self.rows:
            standings = [
                _standing_record(c, c.standings[row]) for c in self.columns if row in c.standings
            ]
            about = {"row": row.name, "status": row.status or "finished"}
            about |= {key: row.settings[key] for key in LABELS if key in row.settings}
            more = {"seconds": row.seconds, "run": row.path, "overrides": row.overrides}
            more |= {"error": row.error} | row.runs[0].size | row.settings
            records += [about | standing | more for standing in standings or [{}]]
        return records

    def effect_records(self) -> list[dict[str, Any]]:
        return [
            {"factor": effect.factor, "change": effect.name, "task": column.name}
            | vars(found.estimate)
            | {"pairs": found.pairs, "clear": found.is_clear, "method": found.method}
            for effect in self.effects
            for column, found in effect.differences.items()
        ]

    def _scores(self) -> Table:
        lines = [
            [
                TableEntry(row.name, _seeds(row)),
                *(_score(c.standings.get(row)) for c in self.columns),
            ]
            for row in self.rows
        ]
        legend = (
            "Means over seeds, with 95% intervals and coverage. The best of each column is bold, "
            f"and ≈ marks those that are known to be within {self.margin:g} of it. Those in "
            "italics have too little evidence either way; the rest are known to be worse."
        )
        return Table("Scores", legend, ["vectors", *(c.title for c in self.columns)], lines)

    def _effects(self) -> Table:
        factors = factors_of(self.rows)
        effects = [effect for effect in self.effects if effect.factor in factors]
        columns = [c for c in self.columns if any(c in e.differences for e in effects)]
        lines = [
            [TableEntry(e.name, e.factor), *(_difference(e.differences.get(c)) for c in columns)]
            for e in effects
        ]
        legend = (
            "Mean differences between rows that are otherwise alike, or else from a regression on "
            "all settings, with 95% intervals. Those that stand after correcting for their number "
            "are bold."
        )
        return Table("Effects", legend, ["change", *(c.title for c in columns)], lines)


def _seeds(row: Row) -> str:
    return ", ".join(filter(None, [counted(len(row.trained), "run"), row.status]))


def _score(standing: Standing | None) -> TableEntry:
    if standing is None:
        return TableEntry()
    detail = f"±{standing.mean.high - standing.mean.value:.3f}, {standing.coverage:.0%}"
    text = f"{'≈' * (standing.verdict == 'close')}{standing.mean.value:.3f}"
    return TableEntry(text, detail, standing.mean.value, standing.verdict)


def _difference(difference: Difference | None) -> TableEntry:
    if difference is None:
        return TableEntry()
    value, margin = difference.estimate.value, difference.estimate.high - difference.estimate.value
    detail = f"±{margin:.3f}" + f", {difference.method}" * (difference.method != "matched")
    return TableEntry(f"{value:+.3f}", detail, value, "clear" * difference.is_clear)


def _standing_record(column: Column, standing: Standing) -> dict[str, Any]:
    interval = {"score": standing.mean.value, "low": standing.mean.low, "high": standing.mean.high}
    facts = {key: value for key, value in vars(standing).items() if key != "mean"}
    return {
        "task": column.name,
        "metric": column.metric,
        **interval,
        **facts,
        "split": column.split,
    }
