"""The report as one HTML page that needs no other file."""

import logging
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from synvec.errors import SynvecError
from synvec.report.comparison import Cell, Comparison, Table
from synvec.report.figures import Figure
from synvec.report.rows import Row, factors_of
from synvec.runs.finding import varying
from synvec.runs.listing import TOLERANCE, Listing
from synvec.runs.printing import brief, is_number
from synvec.runs.summary import sample_neighbors

log = logging.getLogger(__name__)
_ROWS_WITH_NEIGHBORS = 15


def as_html(
    comparison: Comparison, plots: list[list[Figure]], curves: list[Figure], words: list[str]
) -> str:
    """Fill in page.html. `plots` has the figures of each column."""
    # The page's filter reads what `synvec runs` lists of each row's runs.
    listing = Listing([found for row in comparison.ranked for found in row.runs])
    lines = iter(listing.lines)
    runs = [[next(lines) for _ in row.runs] for row in comparison.ranked]
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("page.html").render(
        comparison=comparison,
        scores=_scores_with_settings(comparison),
        effects=comparison.tables()[1:],
        plots=plots,
        curves=curves,
        neighbors=_neighbors(comparison.numbers, words),
        listing={"keys": listing.keys, "runs": runs, "tolerance": TOLERANCE},
    )


def _scores_with_settings(comparison: Comparison) -> Table:
    """Return the scores, with a column for each setting that varies in place of the long names."""
    rows = comparison.rows
    keys = dict.fromkeys(["model", *factors_of(rows), *varying(row.settings for row in rows)])
    scores = comparison.scores(comparison.ranked)
    lines = []
    for row, (name, *cells) in zip(comparison.ranked, scores.lines, strict=True):
        settings = row.settings | row.choices
        seconds = "" if row.seconds is None else f"{row.seconds:,.1f}"
        lines.append(
            [
                _value_cell(comparison.numbers[row]),
                *cells,
                *(_value_cell(settings.get(key, "")) for key in keys),
                Cell(seconds, value=row.seconds),
                Cell(name.detail, row.error, mark="runs"),
                Cell(row.path, row.overrides, mark="code"),
            ]
        )
    further = map(Cell, [*keys, "seconds", "runs", "run and overrides"])
    return scores._replace(header=[Cell("row"), *scores.header[1:], *further], lines=lines)


def _value_cell(value: Any) -> Cell:
    return Cell(brief(value), value=value if is_number(value) else None)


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
        name = Cell(f"row {numbers[row]}", row.name, numbers[row])
        lines.append([name, *(Cell(", ".join(dict(near))) for near in nearest)])
    legend = "The nearest words by cosine, in the first run of each leading row."
    return Table("Neighbours", legend, list(map(Cell, ["vectors", *words])), lines)
