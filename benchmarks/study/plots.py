"""The figures of docs/results/contexts.md, each as the text of an SVG image."""

import io
from collections import defaultdict

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from synvec.report.columns import Column
from synvec.report.rows import Row

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "synvec",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
}


def bars(column: Column) -> str:
    """A model is a group of bars, and the rest of a row's name is a colour."""
    with matplotlib.rc_context(_STYLE):
        figure, text = Figure(figsize=(4.6, 3.2), layout="constrained"), io.StringIO()
        _draw(
            axes := figure.subplots(), list(dict.fromkeys(map(_variant, column.standings))), column
        )
        handles, labels = axes.get_legend_handles_labels()
        if legend := dict(zip(labels, handles, strict=True)):
            figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=2)
        figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()


def _draw(axes: Axes, variants: list[str], column: Column) -> None:
    groups = defaultdict(list)
    for row in column.standings:
        groups[row.settings["model"]].append(row)
    width = 0.8 / max(map(len, groups.values()))
    for place, rows in enumerate(groups.values()):
        for index, row in enumerate(rows):
            mean, x = column.standings[row].mean, place + (index - (len(rows) - 1) / 2) * width
            style = {"color": f"C{variants.index(_variant(row))}", "label": _variant(row)}
            axes.bar(x, mean.value, width * 0.92, yerr=mean.high - mean.value, capsize=2, **style)
    axes.set_xticks(range(len(groups)), list(groups), rotation=30 * (len(groups) > 4))
    axes.set(title=column.name, ylabel=column.metric)
    axes.set_ylim(_range_of(column))


def _variant(row: Row) -> str:
    return row.name.removeprefix(row.settings["model"]).strip()


def _range_of(column: Column) -> tuple[float, float] | None:
    """Bars from zero would hide gaps of a point in 90, and their intervals."""
    means = [standing.mean for standing in column.standings.values()]
    low, high = min(mean.low for mean in means), max(mean.high for mean in means)
    spread = high - low
    return (low - spread / 4, high + spread / 20) if 0 < spread < low else None
