"""What to use for a task: the best row, and the cheapest that is known to be close to it."""

from dataclasses import dataclass
from math import inf

from synvec.errors import counted
from synvec.report.columns import Column
from synvec.report.rows import Row


@dataclass(frozen=True)
class Pick:
    reason: str
    name: str
    figures: str
    run: str
    command: str  # empty for vectors from elsewhere


@dataclass(frozen=True)
class Answer:
    title: str
    picks: list[Pick]
    remark: str


def answer(column: Column, margin: float) -> Answer:
    best = column.ranked[0]
    cheaper = [row for row in column.cells if _cost(row) < _cost(best)]
    picks, remarks = [_pick("Best", best, column)], []
    if close := [row for row in cheaper if column.cells[row].verdict == "close"]:
        picks.append(_pick(f"Cheapest within {margin:g}", min(close, key=_cost), column))
    elif len(column.cells) > 1:
        remarks.append(f"No cheaper row is known to be within {margin:g} of it.")
    if unsure := sum(cell.verdict == "unsure" for cell in column.cells.values()):
        remarks.append(f"There is too little evidence on {counted(unsure, 'other row')}.")
    return Answer(column.title, picks, " ".join(remarks))


def _cost(row: Row) -> float:
    return inf if row.seconds is None else row.seconds


def _pick(reason: str, row: Row, column: Column) -> Pick:
    cell = column.cells[row]
    figures = [f"{cell.mean.value:.3f} ±{cell.mean.high - cell.mean.value:.3f}"]
    figures += [counted(cell.seeds, "run"), row.status]
    figures += [] if row.seconds is None else [f"{row.seconds:,.1f} s of training"]
    command = row.overrides and f"synvec train {row.overrides}"
    return Pick(reason, row.name, ", ".join(filter(None, figures)), row.path, command)
