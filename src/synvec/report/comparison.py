"""All that a report says, and its tables in a form that every format can write."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from synvec.disk.files import read_json
from synvec.errors import SynvecError, counted
from synvec.report.answers import answer
from synvec.report.columns import Column, make_columns
from synvec.report.effects import Difference, Effects, best_against_best, find_effects
from synvec.report.rows import (
    LABELS,
    TEACHER_NOTE,
    Row,
    factors_of,
    make_rows,
    relative_to,
    unnamed_differences,
)
from synvec.runs.finding import keyed_tests, titled_tests
from synvec.runs.listing import Line, runs_where, shown_figures
from synvec.runs.replay import overrides_for

MARGIN = 0.02


class Cell(NamedTuple):
    text: str = ""
    detail: str = ""  # a smaller line below the text
    mark: str = ""  # a score's verdict, or "clear" for an effect


class Table(NamedTuple):
    title: str
    legend: str
    header: list[Cell]
    lines: list[list[Cell]]  # the first cell names the line

    def parts(self, width: int) -> Iterator["Table"]:
        """Split the table into tables of the first column and `width` others at most."""
        for start in range(1, max(len(self.header), 2), width):
            header, *lines = (x[:1] + x[start : start + width] for x in [self.header, *self.lines])
            yield self._replace(header=header, lines=lines)


class Comparison:
    """Rows, columns and what follows from them. Its paths start from the report's `folder`."""

    def __init__(
        self, rows: list[Row], columns: list[Column], margin: float, folder: Path | None = None
    ) -> None:
        self.rows = rows
        self.margin = margin
        self.columns = columns
        self._folder = folder
        self.answers = [answer(column, margin, folder) for column in columns]
        self.effects = find_effects(rows, self.columns)
        self.best_against_best = best_against_best(columns)
        # The rows are ranked, and numbered, by their best place in any column.
        places = [{row: n for n, row in enumerate(column.ranked)} for column in self.columns]
        self.ranked = sorted(rows, key=lambda row: sorted(x.get(row, len(rows)) for x in places))
        self.numbers = {row: number for number, row in enumerate(self.ranked, 1)}

    @classmethod
    def of(
        cls,
        paths: Iterable[Path],
        margin: float = MARGIN,
        where: Iterable[str] = (),
        folder: Path | None = None,
    ) -> "Comparison":
        """Compare the rows in some folders that meet the conditions in `where`."""
        if rows := make_rows(runs_where(paths, list(where)), folder):
            return cls(rows, make_columns(rows, margin), margin, folder)
        raise SynvecError("None of the runs can be read. Repeat their commands to mend them.")

    def filter_values(self) -> dict[Row, Line]:
        """Return what a filter may test of each row, with its scores and seconds as they are shown.

        A score is there under its column's title, and for a task's first test under the task too.
        """
        tests = keyed_tests(titled_tests(found for row in self.rows for found in row.runs))
        return {
            row: shown_figures(row.runs, tests)
            | {"search": row.search, "status": row.status or "finished"}
            | row.first.size
            | row.settings
            for row in self.ranked
        }

    def tables(self, most_rows: int | None = None) -> list[Table]:
        """Return the scores, of all rows or the leading ones, and any tables of differences."""
        scores = self.scores(self.rows)
        if most_rows and len(self.rows) > most_rows:
            title = f"Scores of the {most_rows} leading rows"
            scores = self.scores(self.ranked[:most_rows])._replace(title=title)
        differences = self._effects(), self._best_against_best()
        return [scores, *(table for table in differences if table.lines)]

    def scores(self, rows: list[Row]) -> Table:
        legend = (
            "Means over seeds, with 95% intervals and the share of items covered. The best is "
            f"bold. One with ≈ is known to be within {self.margin:g} of it. For one in italics, "
            "the gap may be chance."
        )
        lines = [[_name_cell(row), *(_score_cell(row, c) for c in self.columns)] for row in rows]
        header = [Cell(c.title, _listed(c.metric, c.baseline_text)) for c in self.columns]
        return Table("Scores", legend, [Cell("vectors"), *header], lines)

    @cached_property
    def notes(self) -> list[str]:
        failed = [row for row in self.rows if row.error and not row.first.state.study]
        notes = [f"{row.name} failed: {row.error}" for row in failed]
        notes += self._trials_without_scores()
        notes += [f"{column.title}: {note}" for column in self.columns for note in column.notes]
        if taught := [row.name for row in self.rows if row.has_teacher]:
            named = "; ".join(taught) if len(taught) < 4 else counted(len(taught), "row")
            notes.append(f"{named}: {TEACHER_NOTE}")
        if keys := unnamed_differences(self.rows):
            notes.append(f"The rows also differ in {', '.join(keys)}; results.csv has the values.")
        if all(len(row.trained) < 2 for row in self.rows):
            notes.append("No setting has two seeds, so the tests assume how large seed noise is.")
        return relative_to(self._folder, notes)

    def score_records(self) -> list[dict[str, Any]]:
        """Return the lines of results.csv: one for each score, and for each row that has none."""
        records = []
        for row in self.rows:
            name = {"row": row.name, "status": row.status or "finished"}
            name |= {key: row.settings[key] for key in LABELS if key in row.settings}
            columns: list[Any] = [column for column in self.columns if row in column.standings]
            for column in columns or [None]:
                score = _score_record(row, column) if column else {}
                found = column.standings[row].runs[0] if column else row.first
                facts = {
                    "seconds": row.seconds,
                    "run": relative_to(self._folder, str(found.run.path.absolute())),
                    "overrides": relative_to(self._folder, shlex.join(overrides_for(found.record))),
                    "error": row.error,
                    "search": row.search,
                    "teacher": row.has_teacher,
                }
                records.append(name | score | facts | row.first.size | row.settings)
        return records

    def effect_records(self) -> list[dict[str, Any]]:
        """Return the lines of effects.csv."""
        return [
            {"factor": factor, "change": change, "task": column.name}
            | vars(found.estimate)
            | {"pairs": found.pairs, "clear": found.is_clear, "method": found.method}
            for effects in (self.effects, self.best_against_best)
            for (factor, change), differences in effects.items()
            for column, found in differences.items()
        ]

    def _trials_without_scores(self) -> Iterator[str]:
        """Say why trials failed, from their studies, since many of them left no run."""
        studies = {
            found.run.path.parent.with_name("studies") / found.state.study
            for row in self.rows
            for found in row.runs
            if found.state.study
        }
        for study in sorted(studies):
            with suppress(SynvecError, KeyError):
                for trial in read_json(study / "attempts.json", 2)["attempts"]:
                    if trial["error"]:
                        text = "{0}, {stage} #{number} ({1}): {outcome}. {error}"
                        yield text.format(study.name, " ".join(trial["setting"]), **trial)

    def _effects(self) -> Table:
        factors = factors_of(self.rows)
        effects = {key: own for key, own in self.effects.items() if key[0] in factors}
        legend = (
            "What a change does when all else is equal, with 95% intervals. The real ones are bold."
        )
        return self._differences("Effects", legend, effects)

    def _best_against_best(self) -> Table:
        effects = {}
        for (about, change), gaps in self.best_against_best.items():
            effects[about, change] = gaps
            if ("model", change) in self.effects:
                effects["effect of the model", change] = self.effects["model", change]
        legend = (
            "Each model's best row against the other's, and below it the model's effect. The 95% "
            "intervals allow for the luck of picking a best row. The real gaps are bold."
        )
        return self._differences("Best against best", legend, effects)

    def _differences(self, title: str, legend: str, effects: Effects) -> Table:
        columns = [c for c in self.columns if any(c in own for own in effects.values())]
        lines = [
            [Cell(change, about), *(_effect_cell(own.get(column)) for column in columns)]
            for (about, change), own in effects.items()
        ]
        header = [Cell(column.title, column.metric) for column in columns]
        return Table(title, legend, [Cell("change"), *header], lines)


def _listed(*facts: str | None) -> str:
    return ", ".join(filter(None, facts))


def _name_cell(row: Row) -> Cell:
    facts = [counted(len(row.trained), "run"), row.search, *row.warnings]
    if row.has_teacher:
        facts.append("pretrained teacher")
    return Cell(row.name, _listed(*facts))


def _score_cell(row: Row, column: Column) -> Cell:
    standing = column.standings.get(row)
    if standing is None:
        was_tested = any(column.test in found.results for found in row.runs)
        return Cell(detail="covers too little") if was_tested else Cell()
    details = [standing.margin, f"{standing.coverage:.0%}"]
    if len(standing.runs) < len(row.trained):
        details.append(counted(len(standing.runs), "run"))
    if len(column.standings) > 1:
        details.append(standing.verdict_text)
    mean = standing.mean.value
    sign = "≈" if standing.verdict == "close" else ""
    return Cell(f"{sign}{mean:.3f}", _listed(*details), standing.verdict)


def _effect_cell(difference: Difference | None) -> Cell:
    if difference is None:
        return Cell()
    estimate = difference.estimate
    words = "real" if difference.is_clear else "may be chance"
    if difference.method == "confounded":
        words = "mixed with other changes"
    mark = "clear" if difference.is_clear else ""
    return Cell(f"{estimate.value:+.3f}", f"±{estimate.margin:.3f}, {words}", mark)


def _score_record(row: Row, column: Column) -> dict[str, Any]:
    standing = column.standings[row]
    return {
        "task": column.name,
        "metric": column.metric,
        "score": standing.mean.value,
        "low": standing.mean.low if standing.margin else None,
        "high": standing.mean.high if standing.margin else None,
        "seeds": len(standing.runs),
        "coverage": standing.coverage,
        "composed": standing.composed,
        "mark": standing.mark,
        "behind_at_most": standing.behind_at_most,
        "verdict": standing.verdict,
        "split": column.split,
        "baseline": column.baseline,
    }
