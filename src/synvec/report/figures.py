"""Which figures a comparison gets. The page shows the very files that go into a paper."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from synvec.errors import SynvecError
from synvec.report import charts
from synvec.report.columns import Column
from synvec.report.comparison import Comparison
from synvec.report.effects import factors_of
from synvec.report.regression import importances
from synvec.report.rows import Row
from synvec.runs.finding import varying
from synvec.runs.printing import brief

_LEADERS, _MOST_SETTINGS, _CURVES, _CURVE_POINTS = 12, 6, 5, 50
_LONGEST_NAME = 78  # three lines of a label


@dataclass(frozen=True)
class Figure:
    name: str  # of its files
    title: str
    svg: str = ""  # empty where the title says why there is no figure


def task_figures(comparison: Comparison, column: Column) -> Iterator[Figure]:
    numbers, ranked, measure = (
        comparison.numbers,
        column.ranked,
        f"{column.title}: {column.measure}",
    )
    points = {row: _point(row, column, numbers[row]) for row in ranked}

    def figure(name: str, title: str, chart: charts.Chart) -> Figure:
        return Figure(_file_name(f"{column.name}-{name}"), title, charts.as_svg(chart))

    def against(values: dict[Row, Any], title: str, to_scale: bool = False) -> charts.Chart:
        placed = [points[row] | {"x": value} for row, value in values.items()]
        return charts.scatter(placed, title, column.measure, to_scale)

    leaders = [points[row] | {"name": _label(row, numbers[row])} for row in ranked[:_LEADERS]]
    yield figure(
        "leaders", "The leading rows, with 95% intervals", charts.intervals(leaders, measure)
    )
    if len(seconds := {row: row.seconds for row in ranked if row.seconds}) > 1:
        yield figure("seconds", "By time", against(seconds, "seconds of training", True))
    trials = sorted((row for row in ranked if row.search), key=lambda r: r.runs[0].state.started)
    if len(trials) > 2:
        order = {row: number for number, row in enumerate(trials, 1)}
        yield figure("search", "The course of the search", against(order, "trial", True))
    factors = [key for key in factors_of(ranked) if key != "digest"]
    shares = importances(column, factors)
    if len(shares) > 1:
        bars = charts.bars(shares, f"share of the variance of {column.title}")
        yield figure("importance", "Importance of each setting", bars)
    elif len(factors) > 1:
        lack = (
            f"{len(ranked)} rows are too few to weigh {len(factors)} settings against each other."
        )
        yield Figure("", f"{lack} Add runs, or vary fewer settings.")
    for key in list(dict.fromkeys([*shares, *factors]))[:_MOST_SETTINGS]:
        values = {row: row.settings[key] for row in ranked if key in row.settings}
        yield figure(f"by-{key}", f"By {key}", against(values, key))
    if len(shares) > 1:
        settings = [points[row] | {"settings": row.settings} for row in reversed(ranked)]
        lines = charts.parallel(settings, list(shares)[:_MOST_SETTINGS], column.metric)
        yield figure("parallel", "Settings side by side, by rank; darker lines score higher", lines)


def training_curves(comparison: Comparison) -> Iterator[Figure]:
    """One figure for each model, since their losses cannot be compared."""
    by_model: dict[str, charts.Points] = {}
    for row, number in comparison.numbers.items():
        points = by_model.setdefault(row.settings["model"], [])
        if len({point["line"] for point in points}) < _CURVES:
            history, *_ = [found.run.history for found in row.runs]  # so that damage is reported
            curve = [
                *zip(
                    history.get("train/epoch", []),
                    history.get("train/recent_loss", []),
                    strict=False,
                )
            ]
            line = {"line": _label(row, number), "about": f"row {number}\n{row.name}"}
            points += [
                line | {"x": x, "y": y} for x, y in curve[:: -(len(curve) // _CURVE_POINTS + 1)]
            ]
    for model, points in by_model.items():
        if points:
            chart = charts.lines(points, "epoch", "training loss", None, marked=False)
            chart["layer"][0]["encoding"]["x"]["scale"] = {"zero": True}
            chart["layer"][0]["encoding"]["x"]["axis"] = {"tickCount": 5}
            yield Figure(_file_name(f"loss-{model}"), model, charts.as_svg(chart))


def score_curve(column: Column, x: str, by: list[str]) -> tuple[charts.Points, str]:
    """The points and the SVG of `synvec plot`: a line for each value of `by`."""
    values = {
        row: row.settings | row.runs[0].size | {"seconds": row.seconds} for row in column.ranked
    }
    keys = list(dict.fromkeys(key for own in values.values() for key in own))
    if unknown := [key for key in (x, *by) if key not in keys]:
        raise SynvecError(f"No run has {unknown[0]}. They have: {', '.join(keys)}.")
    rows = [row for row in values if values[row].get(x) is not None]
    rows.sort(key=lambda row: [_order(values[row].get(key)) for key in (*by, x)])
    points = []
    for line, own in groupby(rows, lambda row: ", ".join(brief(values[row].get(k)) for k in by)):
        _refuse_mixture(on_line := list(own), x, [values[row][x] for row in on_line])
        points += [_point(row, column, 0) | {"x": values[row][x], "line": line} for row in on_line]
    if not points:
        raise SynvecError(f"No run with a score on {column.title} has a value of {x}.")
    measure = f"{column.title}: {column.measure}"
    return points, charts.as_svg(charts.lines(points, x, measure, ", ".join(by), marked=True))


def _refuse_mixture(rows: list[Row], x: str, places: list[Any]) -> None:
    """A line's rows may differ only in `x`, and in the settings that go with it."""
    keys = [key for key in varying(row.settings for row in rows) if key != x]
    follows = {"tokens": "corpus", "words": "corpus", "seconds": "", "model": ""}.get(x)
    if x.startswith("corpus"):
        follows = "corpus"
    if follows is not None and len(set(places)) == len(places):
        keys = [key for key in keys if not key.startswith((follows, "model.epochs"))]
    if keys:
        example = brief(rows[0].settings.get(keys[0]))
        raise SynvecError(
            f"The runs on one line also differ in {', '.join(keys)}. Add such a key to by=[...], "
            f"or choose among them, as in 'where=[{keys[0]}={example}]'."
        )
    if len(set(places)) < len(places):
        raise SynvecError(
            "Some runs differ only in their inputs. Choose among them with runs=[...]."
        )


def _point(row: Row, column: Column, number: int) -> dict[str, Any]:
    standing = column.standings[row]
    mean, verdict = (
        standing.mean,
        "short trial" if row.search == "short trial" else standing.verdict,
    )
    about = f"row {number}: {mean.value:.3f} {standing.margin}\n{row.name}"
    return {"y": mean.value, "low": mean.low, "high": mean.high, "verdict": verdict, "about": about}


def _label(row: Row, number: int) -> str:
    is_short = len(row.name) <= _LONGEST_NAME
    return row.name if is_short else f"row {number}: {row.settings['model'][:_LONGEST_NAME]}"


def _order(value: Any) -> tuple[bool, Any]:
    return (False, value) if type(value) in (int, float) else (True, brief(value))


def _file_name(text: str) -> str:
    """Without dots or spaces, which LaTeX would misread."""
    return re.sub(r"[^\w-]+", "-", text).strip("-")[:80]
