"""The report as one HTML page that needs no other file."""

import logging
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from synvec.errors import SynvecError
from synvec.report.comparison import Comparison, Table, TableEntry
from synvec.report.effects import factors_of
from synvec.report.figures import Figure
from synvec.report.rows import Row
from synvec.runs.finding import varying
from synvec.runs.listing import TOLERANCE, Listing
from synvec.runs.printing import brief
from synvec.runs.summary import sample_neighbors

log = logging.getLogger(__name__)
_ROWS_WITH_NEIGHBORS = 15


def as_html(
    comparison: Comparison, plots: Sequence[list[Figure]], curves: list[Figure], words: list[str]
) -> str:
    """`plots` has the figures of each column."""
    scores, *effects = comparison.tables
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("page.html").render(
        comparison=comparison,
        scores=_with_settings(scores, comparison.rows, comparison.numbers),
        effects=effects,
        plots=plots,
        curves=curves,
        neighbors=_neighbors(comparison.numbers, words),
        listing=_listing(comparison.ranked),
    )


def _listing(rows: list[Row]) -> dict[str, Any]:
    """What `synvec runs` has on each row's runs, for the filter."""
    listing = Listing([found for row in rows for found in row.runs])
    lines = iter(listing.lines)
    runs = [[next(lines) for _ in row.runs] for row in rows]
    return {"keys": listing.keys, "runs": runs, "tolerance": TOLERANCE}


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
    return TableEntry(brief(value), value=value if type(value) in (int, float) else None)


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
