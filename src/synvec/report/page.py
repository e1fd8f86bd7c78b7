"""The report as one HTML page that needs no other file. `plots.js` draws its figures."""

import logging
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from synvec.errors import SynvecError
from synvec.report.columns import Column
from synvec.report.comparison import Comparison, Table, TableEntry
from synvec.report.effects import factors_of
from synvec.report.regression import Regression
from synvec.report.rows import Row
from synvec.runs.finding import varying
from synvec.runs.printing import shown
from synvec.runs.summary import sample_neighbors

log = logging.getLogger(__name__)
_CURVE_POINTS, _ROWS_WITH_NEIGHBORS = 50, 15


def as_html(comparison: Comparison, words: list[str]) -> str:
    numbers = {row: number for number, row in enumerate(comparison.ranked, 1)}
    factors, (scores, *effects) = factors_of(comparison.rows), comparison.tables
    plotted = {
        "factors": factors,
        "rows": [_row_data(row, number) for row, number in numbers.items()],
        "columns": [_column_data(column, numbers, factors) for column in comparison.columns],
    }
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("page.html").render(
        comparison=comparison,
        scores=_with_settings(scores, comparison.rows, numbers),
        effects=effects,
        neighbors=_neighbors(numbers, words),
        plotted=plotted,
        plotly=get_plotlyjs(),
    )


def _with_settings(scores: Table, rows: list[Row], numbers: dict[Row, int]) -> Table:
    """Each setting that varies is a column, in place of the row's long name."""
    keys = list(dict.fromkeys(["model", *factors_of(rows), *varying(r.settings for r in rows)]))
    entries, lines = dict(zip(rows, scores.lines, strict=True)), []
    for row, number in numbers.items():
        (name, *cells), settings = entries[row], row.settings | row.choices
        seconds = "" if row.seconds is None else f"{row.seconds:,.1f}"
        line = [TableEntry(str(number), value=number), *cells]
        line += [_setting(settings[key]) if key in settings else TableEntry() for key in keys]
        line += [
            TableEntry(seconds, value=row.seconds),
            TableEntry(name.detail, row.error, mark="runs"),
        ]
        lines.append([*line, TableEntry(row.path, row.overrides, mark="code")])
    header = ["row", *scores.header[1:], *keys, "seconds", "runs", "run and overrides"]
    return Table(scores.title, scores.legend, header, lines)


def _setting(value: Any) -> TableEntry:
    text = f"{value:.4g}" if isinstance(value, float) else shown(value)
    return TableEntry(text, value=value if type(value) in (int, float) else None)


def _row_data(row: Row, number: int) -> dict[str, Any]:
    history, *_ = [found.run.history for found in row.runs]  # all, so that damage is reported
    curve = list(
        zip(history.get("train/epoch", []), history.get("train/recent_loss", []), strict=False)
    )
    settings = {k: v if type(v) in (int, float) else shown(v) for k, v in row.choices.items()}
    about = {"number": number, "name": row.name, "seconds": row.seconds, "settings": settings}
    return about | {"curve": curve[:: -(len(curve) // _CURVE_POINTS + 1)]}


def _column_data(column: Column, numbers: dict[Row, int], factors: list[str]) -> dict[str, Any]:
    cells = [
        {"row": numbers[row], "score": cell.mean.value, "error": cell.mean.high - cell.mean.value}
        | {"verdict": cell.verdict}
        for row, cell in column.standings.items()
    ]
    importances = list(Regression(column, factors).importances().items())
    return {
        "title": column.title,
        "metric": column.metric,
        "cells": cells,
        "importances": importances,
    }


def _neighbors(numbers: dict[Row, int], words: list[str]) -> Table:
    lines = []
    for row in [row for row in numbers if row.trained][:_ROWS_WITH_NEIGHBORS]:
        try:
            vectors = row.trained[0].run.vectors
        except SynvecError as error:
            log.warning(error)
            continue
        words = words or list(sample_neighbors(vectors, 6))
        nearest = (vectors.neighbors(word, 4) if word in vectors else [] for word in words)
        name = TableEntry(f"row {numbers[row]}", row.name, numbers[row])
        lines.append([name, *(TableEntry(", ".join(w for w, _ in near)) for near in nearest)])
    legend = "The nearest words by cosine, in the first run of each leading row."
    return Table("Neighbours", legend, ["vectors", *words], lines)
