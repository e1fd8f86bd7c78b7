"""What to use for a task: the best row, and the cheapest that is known to be close to it."""

from math import inf
from typing import NamedTuple

from synvec.errors import counted
from synvec.report.columns import Column
from synvec.report.rows import TEACHER_NOTE, Row
from synvec.runs.replay import command_for


class Pick(NamedTuple):
    """A row that is recommended."""

    reason: str
    name: str
    figures: str
    run: str
    command: str  # empty for vectors from elsewhere


class Answer(NamedTuple):
    title: str
    picks: list[Pick]
    remark: str


def answer(column: Column, margin: float) -> Answer:
    best = column.ranked[0]
    if best.is_short_trial:
        return Answer(column.title, [], "Only short trials of a search have this score.")
    reason = "Best, and the search's winner" if best.search == "winner" else "Best"
    picks = [_pick(reason, best, column)]
    remarks = [TEACHER_NOTE] if best.has_teacher else []
    if column.shared:
        remarks.append(f"The rows are judged on the {column.shared:,} items that they share.")
    verdicts = {row: standing.verdict for row, standing in column.standings.items()}
    close = [row for row in verdicts if verdicts[row] == "close" and not row.is_short_trial]
    cheapest = min([best, *close], key=lambda row: inf if row.seconds is None else row.seconds)
    if cheapest is not best:
        picks.append(_pick(f"Cheapest within {margin:g}", cheapest, column))
    elif len(verdicts) > 1:
        remarks.append(f"No cheaper row is known to be within {margin:g} of it.")
    if unsure := list(verdicts.values()).count("unsure"):
        remarks.append(f"There is too little evidence on {counted(unsure, 'other row')}.")
    return Answer(column.title, picks, " ".join(remarks))


def _pick(reason: str, row: Row, column: Column) -> Pick:
    standing = column.standings[row]
    found = standing.runs[0]
    result = found.results[column.test]
    mean = f"{standing.mean.value:.3f} {standing.margin}".strip()
    figures = [mean, counted(len(standing.runs), "run"), *row.warnings]
    if row.seconds is not None:
        figures.append(f"{row.seconds:,.1f} s of training")
    if result["score"] != standing.mean.value:
        figures.append(f"the run below scores {result['score']:.3f} on all that it covers")
    command = command_for(found.run.path, found.record, [result["scoring"]])
    return Pick(reason, row.name, ", ".join(figures), str(found.run.path), command)
