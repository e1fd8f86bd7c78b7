"""What to use for a task: the best row, and the cheapest that is known to be close to it."""

from dataclasses import dataclass
from math import inf

from synvec.errors import counted
from synvec.report.columns import Column
from synvec.report.rows import EDITED, TEACHER_NOTE, Row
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
    if best.search == "short trial":
        return Answer(column.title, [], "Only short trials of a search have this score.")
    whole = [row for row in column.standings if row.search != "short trial"]
    cheaper = [row for row in whole if _cost(row) < _cost(best)]
    reason = "Best, and the search's winner" if best.search == "winner" else "Best"
    picks, remarks = [_pick(reason, best, column)], []
    if best.has_teacher:
        remarks.append(TEACHER_NOTE)
    if column.shared:
        remarks.append(f"The rows are judged on the {column.shared:,} items that they share.")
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
    found = standing.runs[0]
    figures = [f"{standing.mean.value:.3f} {standing.margin}".strip()]
    figures += [counted(len(standing.runs), "run"), row.status, EDITED * row.is_edited]
    figures += [] if row.seconds is None else [f"{row.seconds:,.1f} s of training"]
    result = found.results[column.test]
    if result["score"] != standing.mean.value:
        figures.append(f"the run below scores {result['score']:.3f} on all that it covers")
    scorings = [result["scoring"]] if "task" in result["scoring"] else []
    command = command_for(found.run.path, found.record, scorings)
    return Pick(reason, row.name, ", ".join(filter(None, figures)), str(found.run.path), command)
