"""Which figures a comparison gets. The page shows the very files that go into a paper."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from synvec.report import charts
from synvec.report.columns import Column
from synvec.report.comparison import Comparison
from synvec.report.latex import short_name
from synvec.report.regression import levels_of
from synvec.report.rows import Row, factors_of
from synvec.runs.printing import brief, is_number, printable

_MOST_LEADERS = 12
_NAMED_LEADERS = 3  # in the legend of a figure of all rows
_MOST_SETTINGS = 7
_MOST_VALUES = 8  # a number with more gets an axis of numbers
_MOST_CURVES = 5  # of one model
_CURVE_POINTS = 50
_LONGEST_NAME = 90  # four lines of a label


class Figure(NamedTuple):
    name: str  # of its files
    title: str
    svg: str


def task_figures(comparison: Comparison, column: Column) -> Iterator[Figure]:
    """Draw a column's leading rows, and its scores against time and against the settings."""
    ranked = column.ranked
    if len(ranked) < 2:
        return
    measure = f"{column.title}: {column.metric}"
    points = {}
    leaders = []
    for place, row in enumerate(ranked):
        standing = column.standings[row]
        point = _labels(row, comparison.numbers[row])
        point["y"] = standing.mean.value
        point["about"] += f"\n{standing.mean.value:.3f} {standing.margin}"
        verdict = standing.verdict_text
        kind = {"group": row.settings["model"]}
        if row.is_short_trial:
            verdict = kind["group"] = "short trial"
        elif place < _NAMED_LEADERS:
            kind = {"group": point["name"], "is_leader": True}
        points[row] = point | kind
        leaders.append(point | vars(standing.mean) | {"group": verdict})

    figure = partial(_figure, column.name)

    def against(values: dict[Row, Any], title: str, may_be_log: bool = True) -> charts.Chart:
        placed = [points[row] | {"x": values[row]} for row in ranked if row in values]
        return charts.scatter(placed, title, measure, may_be_log)

    trials = sorted((row for row in ranked if row.search), key=lambda row: row.first.state.started)
    if len(trials) > 1:
        order = {row: number for number, row in enumerate(trials, 1)}
        chart = against(order, "trial", may_be_log=False)
        yield figure("search", f"The search on {column.title}", chart)
    chart = charts.dots(leaders[:_MOST_LEADERS], measure)
    yield figure("leaders", "The leading rows, with 95% intervals", chart)
    seconds = {row: row.seconds for row in ranked if row.seconds}
    if len(seconds) > 1:
        yield figure("seconds", "By time", against(seconds, "seconds of training"))
    factors = [key for key in factors_of(ranked) if key != "digest"]
    for key in factors[:_MOST_SETTINGS]:
        values = {row: row.settings[key] for row in ranked if key in row.settings}
        if all(map(is_number, values.values())) and len(set(values.values())) > _MOST_VALUES:
            chart = against(values, key)
        else:
            chart = charts.dots(
                [points[r] | {"name": brief(values[r])} for r in values], measure, key
            )
        yield figure(f"by-{key}", f"By {key}", chart)


def training_curves(comparison: Comparison) -> Iterator[Figure]:
    """Draw the leading rows' losses. Each model has a figure, since their losses differ in kind."""
    for model, rows in levels_of(comparison.ranked, "model").items():
        points = []
        for row in rows[:_MOST_CURVES]:
            labels = _labels(row, comparison.numbers[row])
            curve = logged_curve(row, "train/recent_loss", "epoch")
            every = len(curve) // _CURVE_POINTS + 1
            points += [point | labels | {"group": labels["name"]} for point in curve[::-every]]
        if points:
            chart = charts.lines({f"{model}: training loss": points}, "epoch")
            yield _figure("loss", model, model, chart)


def logged_curve(row: Row, metric: str, x: str) -> charts.Points:
    """Return a logged metric against "epoch" or "seconds": at each step, the mean over seeds."""
    by_step = defaultdict(list)
    for found in row.runs:
        history = list(found.run.history_rows())
        clock = [(step, value) for step, name, value in history if name == f"train/{x}"]
        steps, times = np.transpose([(0, 0), *clock])
        for step, name, value in history:
            if name == metric and np.isfinite(value):
                by_step[step].append((np.interp(step, steps, times), value))
    means = (np.mean(by_step[step], axis=0).tolist() for step in sorted(by_step))
    return [{"x": time, "y": value} for time, value in means]


def _labels(row: Row, number: int) -> dict[str, Any]:
    """Return a row's `name` in a figure, and as `about` the text that the page shows for a mark."""
    name = short_name(row.name)
    if len(name) > _LONGEST_NAME:
        name = row.settings["model"][-_LONGEST_NAME:]
    if row.search == "winner":
        name += " (winner)"
    return {"name": f"{number}. {name}", "about": f"row {number}: {printable(row.name)}"}


def _figure(subject: str, kind: str, title: str, chart: charts.Chart) -> Figure:
    # LaTeX misreads dots and spaces in a file's name.
    file_name = re.sub(r"[^\w-]+", "-", f"{subject}-{kind}").strip("-")[:80]
    return Figure(file_name, title, charts.as_svg(chart))
