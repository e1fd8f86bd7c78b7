"""Which figures a comparison gets. The page shows the very files that go into a paper."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from synvec.conditions import sortable
from synvec.errors import SynvecError
from synvec.report import charts
from synvec.report.columns import Column
from synvec.report.comparison import Comparison
from synvec.report.regression import importances
from synvec.report.rows import Row, factors_of
from synvec.runs.finding import varying
from synvec.runs.printing import brief

_MOST_LEADERS = 12
_MOST_SETTINGS = 6
_MOST_CURVES = 5  # of one model
_CURVE_POINTS = 50
_LONGEST_NAME = 78  # three lines of a label


class Figure(NamedTuple):
    name: str  # of its files
    title: str
    svg: str = ""  # empty where the title says why there is no figure


def task_figures(comparison: Comparison, column: Column) -> Iterator[Figure]:
    """Draw a column's leading rows, and its scores against time and against the settings."""
    ranked = column.ranked
    points = {row: _point(row, column, comparison.numbers[row]) for row in ranked}

    def figure(name: str, title: str, chart: charts.Chart) -> Figure:
        return _figure(f"{column.name}-{name}", title, chart)

    def against(values: dict[Row, Any], title: str, to_scale: bool = False) -> charts.Chart:
        placed = [points[row] | {"x": value} for row, value in values.items()]
        return charts.scatter(placed, title, column.measure, to_scale)

    leaders = list(points.values())[:_MOST_LEADERS]
    chart = charts.intervals(leaders, f"{column.title}: {column.measure}")
    yield figure("leaders", "The leading rows, with 95% intervals", chart)
    seconds = {row: row.seconds for row in ranked if row.seconds}
    if len(seconds) > 1:
        yield figure("seconds", "By time", against(seconds, "seconds of training", to_scale=True))
    trials = sorted((row for row in ranked if row.search), key=lambda row: row.first.state.started)
    if len(trials) > 2:
        order = {row: number for number, row in enumerate(trials, 1)}
        yield figure("search", "The course of the search", against(order, "trial", to_scale=True))
    factors = [key for key in factors_of(ranked) if key != "digest"]
    shares = importances(column, factors)
    if len(shares) > 1:
        chart = charts.bars(shares, f"share of the variance of {column.title}")
        yield figure("importance", "Importance of each setting", chart)
    elif len(factors) > 1:
        yield Figure(
            "",
            f"{len(ranked)} rows are too few to weigh {len(factors)} settings against each other. "
            "Add runs, or vary fewer settings.",
        )
    for key in list(dict.fromkeys([*shares, *factors]))[:_MOST_SETTINGS]:
        values = {row: row.settings[key] for row in ranked if key in row.settings}
        yield figure(f"by-{key}", f"By {key}", against(values, key))
    if len(shares) > 1:
        settings = [points[row] | {"settings": row.settings} for row in reversed(ranked)]
        chart = charts.parallel(settings, list(shares)[:_MOST_SETTINGS], column.metric)
        yield figure("parallel", "Settings side by side, by rank; darker lines score higher", chart)


def training_curves(comparison: Comparison) -> Iterator[Figure]:
    """Draw the leading rows' losses. Each model has a figure, since their losses differ in kind."""
    curves: dict[str, list] = defaultdict(list)
    for row, number in comparison.numbers.items():
        own = curves[row.settings["model"]]
        if len(own) == _MOST_CURVES:
            continue
        history = [found.run.history for found in row.runs][0]  # noqa: RUF015 - warns of any damage
        epochs = history.get("train/epoch", [])
        losses = history.get("train/recent_loss", [])
        line = {"line": _label(row, number), "about": f"row {number}\n{row.name}"}
        points = [line | {"x": x, "y": y} for x, y in zip(epochs, losses, strict=False)]
        if points:
            own.append(points[:: -(len(points) // _CURVE_POINTS + 1)])
    for model, own in curves.items():
        if own:
            points = [point for curve in own for point in curve]
            yield _figure(f"loss-{model}", model, charts.lines(points, "epoch", "training loss"))


def score_curve(column: Column, x: str, by: list[str]) -> charts.Points:
    """Return the points of `synvec plot`: the scores against `x`, on a line for each `by`."""
    values = {
        row: row.settings | row.first.size | {"seconds": row.seconds} for row in column.ranked
    }
    keys = dict.fromkeys(key for own in values.values() for key in own)
    for key in (x, *by):
        if key not in keys:
            raise SynvecError(f"No run has {key}. They have: {', '.join(keys)}.")
    rows = [row for row in values if values[row].get(x) is not None]
    if not rows:
        raise SynvecError(f"No run with a score on {column.title} has a value of {x}.")
    rows.sort(key=lambda row: [sortable(values[row].get(key)) for key in (*by, x)])
    points = []
    for line, own in groupby(rows, lambda row: ", ".join(brief(values[row].get(k)) for k in by)):
        places = {row: values[row][x] for row in own}
        _refuse_mixture(places, x)
        points += [_point(row, column, 0) | {"x": places[row], "line": line} for row in places]
    return points


def _refuse_mixture(places: dict[Row, Any], x: str) -> None:
    """Refuse a line whose rows differ in more than `x` and the settings that go with it."""
    keys = [key for key in varying(row.settings for row in places) if key != x]
    are_apart = len(set(places.values())) == len(places)
    if are_apart and x in ("seconds", "model"):
        keys = []
    elif are_apart and x.startswith(("tokens", "words", "corpus")):
        keys = [key for key in keys if not key.startswith(("corpus", "model.epochs"))]
    if keys:
        example = brief(next(iter(places)).settings.get(keys[0]))
        raise SynvecError(
            f"The runs on one line also differ in {', '.join(keys)}. Add such a key to by=[...], "
            f"or choose among them, as in 'where=[{keys[0]}={example}]'."
        )
    if not are_apart:
        raise SynvecError(
            "Some runs differ only in their inputs. Choose among them with runs=[...]."
        )


def _point(row: Row, column: Column, number: int) -> dict[str, Any]:
    standing = column.standings[row]
    mean = standing.mean
    return {
        "name": _label(row, number),
        "y": mean.value,
        "low": mean.low,
        "high": mean.high,
        "verdict": "short trial" if row.is_short_trial else standing.verdict,
        "about": f"row {number}: {mean.value:.3f} {standing.margin}\n{row.name}",
    }


def _label(row: Row, number: int) -> str:
    if len(row.name) <= _LONGEST_NAME:
        return row.name
    return f"row {number}: {row.settings['model'][:_LONGEST_NAME]}"


def _figure(name: str, title: str, chart: charts.Chart) -> Figure:
    file_name = re.sub(r"[^\w-]+", "-", name).strip("-")[:80]  # LaTeX misreads dots and spaces
    return Figure(file_name, title, charts.as_svg(chart))
