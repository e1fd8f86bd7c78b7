"""The report's figures, each as the text of an SVG image."""

import io
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from synvec.report.columns import Column
from synvec.report.rows import Row

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",  # the browser has more scripts than matplotlib's font
    "svg.hashsalt": "synvec",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
}
_MARKERS = "osD^vP*X"


class Plots:
    """A model is a group of bars or a marker; the rest of a row's name is a colour throughout."""

    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        self._models = list(dict.fromkeys(map(_model, rows)))
        self._variants = list(dict.fromkeys(map(_variant, rows)))

    def bars(self, column: Column) -> str:
        def draw(axes: Axes) -> None:
            groups = _by_model(list(column.cells))
            width = 0.8 / max(map(len, groups.values()))
            for place, rows in enumerate(groups.values()):
                for index, row in enumerate(rows):
                    mean, x = column.cells[row].mean, place + (index - (len(rows) - 1) / 2) * width
                    style = {"color": self._colour(row), "label": _variant(row), "capsize": 2}
                    axes.bar(x, mean.value, width * 0.92, yerr=mean.high - mean.value, **style)
            axes.set_xticks(range(len(groups)), list(groups), rotation=30 * (len(groups) > 4))
            axes.set(title=column.name, ylabel=column.metric)
            axes.set_ylim(_range_of(column))

        return _figure(draw)

    def curves(self) -> Iterator[tuple[str, str]]:
        """One figure a model, since the losses of different models cannot be compared."""
        for model, rows in _by_model([row for row in self._rows if _seconds(row)]).items():

            def draw(axes: Axes, model: str = model, rows: list[Row] = rows) -> None:
                for row in rows:
                    style = {"color": self._colour(row), "label": _variant(row), "linewidth": 1}
                    for logged in (run.history for run in row.runs):
                        points = (logged.get(f"train/{x}", []) for x in ("epoch", "recent_loss"))
                        axes.plot(*points, **style)
                axes.set(title=model, xlabel="epoch", ylabel="training loss")

            yield model, _figure(draw)

    def against_time(self, column: Column) -> str | None:
        def draw(axes: Axes) -> None:
            for row in timed:
                mean, marker = column.cells[row].mean, self._marker(_model(row))
                style = {"color": self._colour(row), "marker": marker, "elinewidth": 0.6}
                axes.errorbar(_seconds(row), mean.value, mean.high - mean.value, **style)
                axes.plot([], [], color=self._colour(row), linewidth=6, label=_variant(row))
            for model in _by_model(timed):
                axes.plot([], [], self._marker(model), color="gray", label=model)
            axes.set(title=column.name, xlabel="seconds of training", ylabel=column.metric)
            seconds = list(map(_seconds, timed))
            axes.set_xscale("log" if max(seconds) > 20 * min(seconds) else "linear")

        timed = [row for row in column.cells if _seconds(row)]
        return _figure(draw) if timed else None

    def _colour(self, row: Row) -> Any:
        palette = matplotlib.colormaps["tab10" if len(self._variants) <= 10 else "tab20"]
        return palette(self._variants.index(_variant(row)) % palette.N)

    def _marker(self, model: str) -> str:
        return _MARKERS[self._models.index(model) % len(_MARKERS)]


def _model(row: Row) -> str:
    return row.labels["model"]


def _variant(row: Row) -> str:
    return row.name.removeprefix(_model(row)).strip()


def _by_model(rows: list[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[_model(row)].append(row)
    return groups


def _range_of(column: Column) -> tuple[float, float] | None:
    """Bars from zero would hide gaps of a point in 90, and their intervals."""
    means = [cell.mean for cell in column.cells.values()]
    low, high = min(mean.low for mean in means), max(mean.high for mean in means)
    spread = high - low
    return (low - spread / 4, high + spread / 20) if 0 < spread < low else None


def _seconds(row: Row) -> float:
    times = [run.record.get("metrics", {}).get("train/seconds", 0) for run in row.runs]
    return float(np.mean(times or [0]))


def _figure(draw: Callable[[Axes], None]) -> str:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, text = Figure(figsize=(4.6, 3.2), layout="constrained"), io.StringIO()
        draw(axes := figure.subplots())
        handles, labels = axes.get_legend_handles_labels()
        if legend := dict(zip(labels, handles, strict=True)):
            figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=2)
        figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()
