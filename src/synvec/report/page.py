"""The report as one HTML page that needs no other file."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from synvec.report.comparison import Comparison, Table, TableEntry
from synvec.report.plots import Plots
from synvec.report.rows import Row
from synvec.runs.summary import sample_neighbors


def as_html(comparison: Comparison, words: list[str]) -> str:
    plots = Plots(comparison.rows)
    sections: dict[str, list[tuple[str, str | None]]] = {
        "Scores by task": [(c.name, plots.bars(c)) for c in comparison.columns],
        "Quality against training time": [
            (c.name, plots.against_time(c)) for c in comparison.columns
        ],
        "Training curves": list(plots.curves()),
    }
    figures = {
        title: [(name, b64encode(svg.encode()).decode()) for name, svg in images if svg]
        for title, images in sections.items()
    }
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("page.html").render(
        comparison=comparison, figures=figures, neighbors=_neighbors(comparison.rows, words)
    )


def _neighbors(rows: list[Row], words: list[str]) -> Table:
    lines = []
    for row in (row for row in rows if row.runs):
        vectors = row.runs[0].vectors
        words = words or list(sample_neighbors(vectors, 6))
        nearest = (vectors.neighbors(word, 4) if word in vectors else [] for word in words)
        lines.append(
            [TableEntry(row.name), *(TableEntry(", ".join(w for w, _ in near)) for near in nearest)]
        )
    legend = "The nearest words by cosine, in each row's first run."
    return Table("Neighbours", legend, ["vectors", *words], lines)
