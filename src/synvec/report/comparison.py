"""All that a report says, and its two tables in a form that every format can write."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from synvec.disk.files import read_json
from synvec.errors import SynvecError, counted
from synvec.report.answers import Answer, answer
from synvec.report.columns import Column, make_columns
from synvec.report.effects import Difference, Effect, factors_of, find_effects
from synvec.report.rows import (
    EDITED,
    LABELS,
    TEACHER_NOTE,
    Row,
    make_rows,
    shell_overrides,
    unnamed_differences,
)
from synvec.runs.listing import runs_where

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
    measures: list[str] = field(default_factory=list)  # of the columns after the first


@dataclass(frozen=True)
class Comparison:
    rows: list[Row]
    columns: list[Column]
    effects: list[Effect]
    margin: float

    @classmethod
    def of(
        cls, paths: Iterable[Path], margin: float = MARGIN, where: Iterable[str] = ()
    ) -> "Comparison":
        if not (rows := make_rows(runs_where(paths, list(where)))):
            raise SynvecError("None of the runs can be read. Repeat their commands to mend them.")
        columns = make_columns(rows, margin)
        return cls(rows, columns, find_effects(rows, columns), margin)

    @cached_property
    def answers(self) -> list[Answer]:
        return [answer(column, self.margin) for column in self.columns]

    @cached_property
    def ranked(self) -> list[Row]:
        """By their best place in any column."""
        places = [{row: n for n, row in enumerate(column.ranked)} for column in self.columns]
        last = len(self.rows)
        return sorted(self.rows, key=lambda row: sorted(own.get(row, last) for own in places))

    @cached_property
    def numbers(self) -> dict[Row, int]:
        return {row: number for number, row in enumerate(self.ranked, 1)}

    @cached_property
    def tables(self) -> list[Table]:
        effects = self._effects()
        return [self._scores(), effects] if effects.lines else [self._scores()]

    def leading_tables(self, most: int) -> list[Table]:
        """With the scores of so many rows at most."""
        scores, *effects = self.tables
        if len(self.rows) > most:
            lines = dict(zip(self.rows, scores.lines, strict=True))
            leading = [lines[row] for row in self.ranked[:most]]
            scores = replace(scores, title=f"Scores of the {most} leading rows", lines=leading)
        return [scores, *effects]

    @property
    def notes(self) -> list[str]:
        notes = [f"{row.name} failed: {row.error}" for row in self.rows if row.error]
        notes += self._trials_without_scores()
        notes += [f"{column.title}: {note}" for column in self.columns for note in column.notes]
        if taught := [row.name for row in self.rows if row.has_teacher]:
            named = "; ".join(taught) if len(taught) < 4 else counted(len(taught), "row")
            notes.append(f"{named}: {TEACHER_NOTE}")
        if keys := unnamed_differences(self.rows):
            notes.append(f"The rows also differ in {', '.join(keys)}; results.csv has the values.")
        if all(len(row.trained) < 2 for row in self.rows):
            notes.append("No setting has two seeds, so the tests assume how large seed noise is.")
        return notes

    def score_records(self) -> list[dict[str, Any]]:
        """One for each row and column, and one for each row that has no score."""
        records = []
        for row in self.rows:
            about = {"row": row.name, "status": row.status or "finished"}
            about |= {key: row.settings[key] for key in LABELS if key in row.settings}
            more = {"seconds": row.seconds, "run": row.path, "overrides": row.overrides}
            more |= {"error": row.error, "search": row.search, "teacher": row.has_teacher}
            more |= row.runs[0].size | row.settings
            columns = [column for column in self.columns if row in column.standings]
            for column in columns:
                records.append(about | _standing_record(column, row) | more)
                if (first := column.standings[row].runs[0]) is not row.runs[0]:
                    records[-1] |= {"run": str(first.run.path), "overrides": shell_overrides(first)}
            if not columns:
                records.append(about | more)
        return records

    def effect_records(self) -> list[dict[str, Any]]:
        return [
            {"factor": effect.factor, "change": effect.name, "task": column.name}
            | vars(found.estimate)
            | {"pairs": found.pairs, "clear": found.is_clear, "method": found.method}
            for effect in self.effects
            for column, found in effect.differences.items()
        ]

    def _trials_without_scores(self) -> Iterator[str]:
        """Many of them have no run that could say why."""
        found = (found for row in self.rows for found in row.runs if found.state.study)
        for folder in sorted(
            {f.run.path.parent.with_name("studies") / str(f.state.study) for f in found}
        ):
            with suppress(SynvecError, KeyError):
                for trial in read_json(folder / "attempts.json", 2)["attempts"]:
                    if trial["error"]:
                        name = f"{folder.name}, {trial['stage']} #{trial['number']}"
                        setting = " ".join(trial["setting"])
                        yield f"{name} ({setting}): {trial['outcome']}. {trial['error']}"

    def _scores(self) -> Table:
        lines = [
            [
                TableEntry(row.name, _seeds(row)),
                *(_score(row, c) for c in self.columns),
            ]
            for row in self.rows
        ]
        legend = (
            "Means over seeds on the items that all rows cover, with 95% intervals and coverage. "
            "The best of each column is bold, "
            f"and ≈ marks those that are known to be within {self.margin:g} of it. Those in "
            "italics have too little evidence either way; the rest are known to be worse."
        )
        return Table(
            "Scores",
            legend,
            ["vectors", *(c.title for c in self.columns)],
            lines,
            [c.measure for c in self.columns],
        )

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
        return Table(
            "Effects",
            legend,
            ["change", *(c.title for c in columns)],
            lines,
            [c.measure for c in columns],
        )


def _seeds(row: Row) -> str:
    facts = [row.search, row.status, "pretrained teacher" * row.has_teacher]
    facts.append(EDITED * row.is_edited)
    return ", ".join(filter(None, [counted(len(row.trained), "run"), *facts]))


def _score(row: Row, column: Column) -> TableEntry:
    if (standing := column.standings.get(row)) is None:
        return TableEntry()
    details = [standing.margin, f"{standing.coverage:.0%}"]
    if len(standing.runs) < len(row.trained):
        details.append(counted(len(standing.runs), "run"))
    if column.shared:
        details.append(f"own {standing.own_score:.3f}")
    text = f"{'≈' * (standing.verdict == 'close')}{standing.mean.value:.3f}"
    return TableEntry(text, ", ".join(filter(None, details)), standing.mean.value, standing.verdict)


def _difference(difference: Difference | None) -> TableEntry:
    if difference is None:
        return TableEntry()
    value, margin = difference.estimate.value, difference.estimate.high - difference.estimate.value
    detail = f"±{margin:.3f}" + f", {difference.method}" * (difference.method != "matched")
    return TableEntry(f"{value:+.3f}", detail, value, "clear" * difference.is_clear)


def _standing_record(column: Column, row: Row) -> dict[str, Any]:
    """`score` is the runs' own. The interval is as wide as that on the shared items."""
    standing = column.standings[row]
    score, half = standing.own_score, standing.mean.high - standing.mean.value
    low, high = (score - half, score + half) if standing.margin else (None, None)
    figures = {"score": score, "low": low, "high": high, "seeds": len(standing.runs)}
    figures |= {"shared_score": standing.mean.value, "shared_items": column.shared}
    facts = ("coverage", "composed", "mark", "behind_at_most", "verdict")
    figures |= {name: getattr(standing, name) for name in facts}
    return {"task": column.name, "metric": column.metric, **figures, "split": column.split}
