"""The report as one HTML page that needs no other file."""

import logging

from jinja2 import Environment, PackageLoader, StrictUndefined

from synvec.errors import SynvecError
from synvec.report.comparison import Cell, Comparison, Table
from synvec.report.figures import Figure
from synvec.report.rows import Row
from synvec.runs.finding import varying
from synvec.runs.printing import brief
from synvec.runs.summary import sample_neighbors

log = logging.getLogger(__name__)
_ROWS_WITH_NEIGHBORS = 15


def as_html(
    comparison: Comparison, plots: list[list[Figure]], curves: list[Figure], words: list[str]
) -> str:
    """Fill in page.html. `plots` has the figures of each column."""
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("page.html").render(
        comparison=comparison,
        scores=_scores_with_settings(comparison),
        plots=dict(zip(comparison.columns, plots, strict=True)),
        curves=curves,
        neighbors=_neighbors(comparison.numbers, words),
    )


def _scores_with_settings(comparison: Comparison) -> Table:
    """Return the scores, then the seconds, the settings that vary, and the run."""
    keys = varying(row.settings for row in comparison.rows)
    scores = comparison.scores(comparison.ranked)
    settings = (Cell(key, mark="setting") for key in keys)
    scores.header.extend([Cell("seconds"), *settings, Cell("run", mark="setting")])
    for (row, number), line in zip(comparison.numbers.items(), scores.lines, strict=True):
        line[0] = line[0]._replace(text=f"{number}. {row.name}")
        line.append(Cell("" if row.seconds is None else f"{row.seconds:.1f}"))
        line += [Cell(brief(row.settings.get(key, "")), mark="setting") for key in keys]
        line.append(Cell(row.path, row.overrides, mark="code"))
    return scores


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
        name = Cell(f"{numbers[row]}. {row.name}")
        lines.append([name, *(Cell(", ".join(dict(near))) for near in nearest)])
    legend = "The nearest words by cosine, in the first run of each leading row."
    return Table("Neighbours", legend, list(map(Cell, ["vectors", *words])), lines)
