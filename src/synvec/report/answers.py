"""What to use for a task: the best row, and the cheapest that is known to be close to it."""

from dataclasses import dataclass
from math import inf

from synvec.errors import counted
from synvec.report.columns import Column
from synvec.report.rows import Row
from synvec.runs.replay import command_for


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
    cheaper = [row for row in column.standings if _cost(row) < _cost(best)]
    picks, remarks = [_pick("Best", best, column)], []
    if close := [row for row in cheaper if column.standings[row].verdict == "close"]:
        picks.append(_pick(f"Cheapest within {margin:g}", min(close, key=_cost), column))
    elif len(column.standings) > 1:
        remarks.append(f"No cheaper row is known to be within {margin:g} of it.")
    if unsure := sum(standing.verdict == "unsure" for standing in column.standings.values()):
        remarks.append(f"There is too little evidence on {counted(unsure, 'other row')}.")
    return Answer(column.title, picks, " ".join(remarks))


def _cost(row: Row) -> float:
    return inf if row.seconds is None else row.seconds


def _pick(reason: str, row: Row, column: Column) -> Pick:
    standing = column.standings[row]
    figures = [f"{standing.mean.value:.3f} ±{standing.mean.high - standing.mean.value:.3f}"]
    figures += [counted(standing.seeds, "run"), row.status]
    figures += [] if row.seconds is None else [f"{row.seconds:,.1f} s of training"]
    found = next(found for found in row.runs if column.test in found.results)
    scoring = found.results[column.test]["scoring"]
    command = command_for(found.run.path, found.record, [scoring] if "task" in scoring else [])
    return Pick(reason, row.name, ", ".join(filter(None, figures)), str(found.run.path), command)
