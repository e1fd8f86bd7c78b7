"""What to use for a task: the best row, and the cheapest that is known to be close to it."""

from math import inf
from pathlib import Path
from typing import NamedTuple

from synvec.errors import counted
from synvec.report.columns import Column
from synvec.report.rows import TEACHER_NOTE, Row, relative_to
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


def answer(column: Column, margin: float, folder: Path | None = None) -> Answer:
    """Say which rows to use, and whether the lead is real. Paths start from any `folder`."""
    best = column.ranked[0]
    if best.is_short_trial:
        return Answer(column.title, [], "Only short trials of a search have this score.")
    reasons = {best: "Best, and the search's winner" if best.search == "winner" else "Best"}
    remarks = [TEACHER_NOTE] if best.has_teacher else []
    if column.items_differ:
        reasons[best] = "Best of those that cover the most items"
        remarks.append(
            "With unknown=skip, rows that cover different items have no verdict against each "
            "other. Score them with unknown=wrong, or with shared_with."
        )
    others = {row: column.standings[row] for row in column.standings[best].peers if row is not best}
    if tied := sum(standing.mark == "tied" for standing in others.values()):
        remarks.append(f"Its gap to {counted(tied, 'other row')} may be chance.")
    elif others:
        remarks.append(f"Its lead over {counted(len(others), 'other row')} is real.")
    close = [row for row in others if others[row].verdict == "close" and not row.is_short_trial]
    cheapest = min([best, *close], key=lambda row: inf if row.seconds is None else row.seconds)
    if cheapest is not best:
        reasons[cheapest] = f"Cheapest within {margin:g}"
    elif others:
        remarks.append(f"No cheaper row is known to be within {margin:g} of it.")
    if column.baseline_text:
        remarks.append(f"Without any vectors: {column.baseline_text}.")
    picks = [_pick(reason, row, column, folder) for row, reason in reasons.items()]
    return Answer(column.title, picks, " ".join(remarks))


def _pick(reason: str, row: Row, column: Column, folder: Path | None) -> Pick:
    standing = column.standings[row]
    found = standing.runs[0]
    mean = f"{standing.mean.value:.3f} {standing.margin}".strip()
    figures = [mean, counted(len(standing.runs), "run"), *row.warnings]
    if row.seconds is not None:
        figures.append(f"{row.seconds:,.1f} s of training")
    path = found.run.path.absolute()
    command = command_for(path, found.record, [found.results[column.test]["scoring"]])
    return Pick(reason, row.name, ", ".join(figures), *relative_to(folder, [str(path), command]))
