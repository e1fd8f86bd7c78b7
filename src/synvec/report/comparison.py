"""All that a report says, and its two tables in a form that every format can write."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synvec.errors import counted
from synvec.report.columns import Cell, Column, make_columns
from synvec.report.effects import Difference, Effect, find_effects
from synvec.report.rows import Row, read_rows, unnamed_differences


@dataclass(frozen=True)
class TableEntry:
    text: str = ""
    detail: str = ""
    value: float | None = None
    mark: str = ""  # "best" and "clear" are shown in bold, "tied" in italics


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

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "Comparison":
        rows = read_rows(paths)
        columns = make_columns(rows)
        return cls(rows, columns, find_effects(rows, columns))

    @property
    def tables(self) -> list[Table]:
        return [self._scores(), *([self._effects()] if self.effects else [])]

    @property
    def notes(self) -> list[str]:
        notes = [f"{column.name}: {note}" for column in self.columns for note in column.notes]
        if keys := unnamed_differences(self.rows):
            notes.append(f"The rows also differ in {', '.join(keys)}; results.csv has the values.")
        if all(len(row.runs) < 2 for row in self.rows):
            notes.append("No setting has two seeds, so intervals and tests leave out seed noise.")
        return notes

    def score_records(self) -> list[dict[str, Any]]:
        """One for each row and column, and one for each row that has no score."""
        records = []
        for row in self.rows:
            cells = [_cell_record(c, c.cells[row]) for c in self.columns if row in c.cells]
            about = {"row": row.name, "status": row.status or "finished", **row.labels}
            records += [about | cell | row.settings for cell in cells or [{}]]
        return records

    def effect_records(self) -> list[dict[str, Any]]:
        return [
            {"factor": effect.factor, "change": effect.name, "task": column.name}
            | vars(difference.estimate)
            | {"pairs": difference.pairs, "clear": difference.is_clear}
            for effect in self.effects
            for column, difference in effect.differences.items()
        ]

    def _scores(self) -> Table:
        lines = [
            [TableEntry(row.name, _seeds(row)), *(_score(c.cells.get(row)) for c in self.columns)]
            for row in self.rows
        ]
        legend = (
            "Means over seeds, with 95% intervals and coverage. The best of each column is bold; "
            "those that a paired test cannot tell from it are in italics."
        )
        return Table("Scores", legend, ["vectors", *(c.name for c in self.columns)], lines)

    def _effects(self) -> Table:
        columns = [c for c in self.columns if any(c in e.differences for e in self.effects)]
        lines = [
            [TableEntry(e.name, e.factor), *(_difference(e.differences.get(c)) for c in columns)]
            for e in self.effects
        ]
        legend = (
            "Mean differences between rows that are otherwise alike, with 95% intervals. "
            "Those that stand after correcting for their number are bold."
        )
        return Table("Effects", legend, ["change", *(c.name for c in columns)], lines)


def _seeds(row: Row) -> str:
    return ", ".join(filter(None, [counted(len(row.runs), "run"), row.status]))


def _score(cell: Cell | None) -> TableEntry:
    if cell is None:
        return TableEntry()
    detail = f"±{cell.mean.high - cell.mean.value:.3f}, {cell.coverage:.0%}"
    return TableEntry(f"{cell.mean.value:.3f}", detail, cell.mean.value, cell.mark)


def _difference(difference: Difference | None) -> TableEntry:
    if difference is None:
        return TableEntry()
    value, margin = difference.estimate.value, difference.estimate.high - difference.estimate.value
    return TableEntry(f"{value:+.3f}", f"±{margin:.3f}", value, "clear" * difference.is_clear)


def _cell_record(column: Column, cell: Cell) -> dict[str, Any]:
    interval = {"score": cell.mean.value, "low": cell.mean.low, "high": cell.mean.high}
    facts = {"coverage": cell.coverage, "seeds": len(cell.sample.scores), "mark": cell.mark}
    return {"task": column.name, "metric": column.metric, **interval, **facts}
