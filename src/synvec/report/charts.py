"""Charts as Vega-Lite descriptions, as wide as a paper's column, and the files made from them.

Marks differ in shape or dash as well as in colour, so that they can be read in grey. Users' text
is only ever data, a title or a quoted string.
"""

import json
import logging
import math
import textwrap
from collections import Counter
from itertools import count
from pathlib import Path
from typing import Any

import vl_convert
import yaml

from synvec.disk.files import replacing
from synvec.errors import check_choice
from synvec.runs.directory import refuse_overwriting
from synvec.runs.printing import brief, is_number, printable

log = logging.getLogger(__name__)
Chart = dict[str, Any]
Points = list[dict[str, Any]]
_THEME = yaml.safe_load(Path(__file__).with_name("theme.yaml").read_bytes())
_WIDTH = 240  # points
_LABEL_WIDTH = 26  # characters
_VERDICTS = {  # each one's colour and shape
    "best": ("#12733a", "diamond"),
    "close": ("#2878c8", "square"),
    "unsure": ("#d89a14", "triangle-up"),
    "worse": ("#8d97a8", "circle"),
    "short trial": ("#b9c0cc", "cross"),
}
_DASHES = [[1, 0], [4, 2], [1, 2], [6, 2, 1, 2], [8, 4]]
_ABOUT = {"field": "about"}  # the text that the page shows for a mark
_HIGH = {"field": "high"}
_OFFSET = {"field": "offset", "type": "quantitative", "scale": {"domain": [-4, 4]}}


def as_svg(chart: Chart) -> str:
    return vl_convert.vegalite_to_svg(chart | {"config": _THEME}, allowed_base_urls=[])


def figure_path(out: Any) -> Path:
    """Return `out` as a path, if a figure may be written there."""
    path = Path(str(out)).expanduser()
    refuse_overwriting(path)
    check_choice("The suffix of out", path.suffix.lower(), (".pdf", ".svg", ".png"))
    return path


def save(chart: Chart, path: Path) -> None:
    write_figure(as_svg(chart), path)
    log.info(f"The figure is {path}")


def write_figure(svg: str, path: Path) -> None:
    """Write an SVG in the format that the path's suffix names."""
    match path.suffix.lower():
        case ".pdf":
            content = vl_convert.svg_to_pdf(svg)
        case ".png":
            content = vl_convert.svg_to_png(svg, ppi=300)
        case _:
            content = svg.encode()
    with replacing(path) as draft:
        draft.write_bytes(content)


def scatter(points: Points, x_title: str, y_title: str, to_scale: bool = False) -> Chart:
    """Plot points that have `x`, `y`, `verdict` and `about`. Names go on the side, to fit."""
    score = _linear("y", y_title)
    values = [point["x"] for point in points]
    if all(map(is_number, values)):
        marks = _verdict_marks(points, x=_numbers(x_title, values, to_scale), y=score)
        return _chart(_nudged(points), marks)
    names = sorted(set(map(brief, values)))
    points = [point | {"x": names.index(brief(point["x"]))} for point in points]
    marks = _verdict_marks(points, x=score, y=_names(names, x_title), yOffset=_OFFSET)
    return _chart(_nudged(points), marks, height=_height(names))


def intervals(points: Points, title: str) -> Chart:
    """Plot one below another points that have `name`, `y`, `low`, `high`, `verdict` and `about`."""
    names = [point["name"] for point in points]
    return _chart(
        [point | {"x": place} for place, point in enumerate(points)],
        _layer("rule", y=_names(names), x=_linear("low", title), x2=_HIGH),
        _verdict_marks(points, y=_names(names), x=_linear("y", title)),
        height=_height(names),
    )


def bars(shares: dict[str, float], title: str) -> Chart:
    names = list(shares)
    points = [
        {"x": place, "y": shares[name], "about": f"{name}: {shares[name]:.1%}"}
        for place, name in enumerate(names)
    ]
    length = _quantity("y", title=_wrapped(title), axis={"format": ".0%", "tickCount": 4})
    layer = _layer("bar", x=length, y=_names(names), description=_ABOUT)
    return _chart(points, layer, height=_height(names))


def dots(points: Points, title: str) -> Chart:
    """Plot by name points that have `name`, `group` and `y`, and perhaps `low` and `high`."""
    names = _distinct(points, "name")
    groups = _distinct(points, "group")
    values = [
        {key: x for key, x in point.items() if x == x}  # JSON has no NaN
        | {
            "x": names.index(point["name"]),
            "group": printable(point["group"]),
            "offset": 3 * groups.index(point["group"]) - 1.5 * (len(groups) - 1),
        }
        for point in points
    ]
    legend = {"direction": "vertical", "symbolSize": 40}
    group = _category("group", legend, domain=list(map(printable, groups)))
    common = {"y": _names(names), "yOffset": _OFFSET, "color": group}
    layers = [_layer("point", x=_linear("y", title), shape=group, **common)]
    if any("low" in point for point in values):
        layers.append(_layer("rule", x=_linear("low", title), x2=_HIGH, **common))
    return _chart(values, *layers, height=_height(names))


def word_map(points: Points) -> Chart:
    """Draw words that have `name`, `group`, `is_asked`, and `x` and `y` from 0 to 1."""
    placed: Points = []
    for point in sorted(points, key=lambda point: not point["is_asked"]):
        point = point | {"name": printable(point["name"])[:_LABEL_WIDTH]}
        heights = (point["y"] + (-1) ** step * 0.01 * (step // 2) for step in count())
        point["y"] = next(y for y in heights if _is_clear(point, y, placed))
        placed.append(point)
    scale = {"zero": False, "nice": False, "padding": 24}
    layer = _layer(
        {
            "type": "text",
            "fontSize": 8,
            "fontWeight": {"expr": "datum.is_asked ? 'bold' : 'normal'"},
        },
        x=_quantity("x", axis=None, scale=scale),
        y=_quantity("y", axis=None, scale=scale),
        text={"field": "name"},
        color=_category("group", None, domain=_distinct(placed, "group")),
    )
    return _chart(placed, layer, height=_WIDTH)


def _is_clear(word: dict[str, Any], y: float, others: Points) -> bool:
    """Tell whether a word at the height `y` would keep clear of the other words."""
    return all(
        abs(other["x"] - word["x"]) > 0.016 * (len(other["name"] + word["name"]) + 1)
        or abs(other["y"] - y) > 0.06
        for other in others
    )


def lines(points: Points, x_title: str, y_title: str, key: str | None = None) -> Chart:
    """Join the points of each `line`, which have `x`, `y` and `about`.

    Points that also have `low` and `high` are marked. The others are a curve that begins at zero.
    """
    points = [point | {"line": "\n".join(_wrapped(point["line"], 42))} for point in points]
    names = _distinct(points, "line")
    legend = {"direction": "vertical", "labelExpr": "split(datum.label, '\\n')", "symbolSize": 150}
    line = _category("line", legend if any(names) else None, domain=names) | {"title": key}
    dash = line | {"scale": {"domain": names, "range": _DASHES}}
    values = [point["x"] for point in points]
    is_marked = "low" in points[0]
    if not is_marked:
        x = _quantity("x", title=x_title, scale={"zero": True}, axis={"tickCount": 5})
    elif all(map(is_number, values)):
        x = _numbers(x_title, values, to_scale=False)
    else:
        x = _category("x", None) | {"title": x_title, "axis": {"labelAngle": 0}}
    common = {"x": x, "y": _linear("y", y_title), "color": line, "description": _ABOUT}
    layers = [_layer("line", strokeDash=dash, **common)]
    if is_marked:
        layers.append(_layer("rule", x=x, y=_linear("low", y_title), y2=_HIGH, color=line))
        layers.append(_layer("point", shape=line, **common))
    return _chart(points, *layers)


def parallel(points: Points, keys: list[str], metric: str) -> Chart:
    """Draw a line for each point, through its `settings` on an axis for each key, to its `y`."""
    axes = {key: [point["settings"].get(key) for point in points] for key in keys}
    axes[metric] = [point["y"] for point in points]
    corners = []
    ticks: Points = []
    for axis, values in enumerate(axes.values()):
        if not all(value is None or is_number(value) for value in values):
            values = [None if value is None else brief(value) for value in values]
        order = sorted(set(values) - {None})
        heights = {value: place / max(len(order) - 1, 1) for place, value in enumerate(order)}
        for line, point in enumerate(points):
            corner = {"x": axis, "y": heights.get(values[line]), "line": line, "score": point["y"]}
            corners.append(corner | {"about": point["about"].partition("\n")[0]})
        labelled = dict.fromkeys([*order[:: math.ceil(len(order) / 5)][:4], order[-1]])
        ticks += ({"x": axis, "y": heights[x], "text": brief(x, 3)[:14]} for x in labelled)
    x = _names([name.replace(".", ".\n", 1) for name in axes], width=16)
    del x["axis"]["labelOffset"]
    x["axis"] |= {
        "orient": "top",
        "labelAngle": 0,
        "grid": True,
        "labelPadding": 20,
        "domain": False,
    }
    place = {"x": x, "y": _quantity("y", axis=None)}
    shade = _quantity("score", title=metric, legend={"tickCount": 3})
    thin = {"type": "line", "strokeWidth": 0.8}
    layers = [_layer(thin, detail={"field": "line"}, color=shade, description=_ABOUT, **place)]
    for style in (["value", "halo"], "value"):
        labels = _layer({"type": "text", "style": style}, text={"field": "text"}, **place)
        layers.append(labels | {"data": {"values": ticks}})
    return _chart(corners, *layers, height=150) | {"width": 2 * _WIDTH}


def _chart(points: Points, *layers: Chart, height: int = 130) -> Chart:
    return {"data": {"values": points}, "layer": layers, "width": _WIDTH, "height": height}


def _layer(mark: str | Chart, **encoding: Chart) -> Chart:
    return {"mark": mark, "encoding": encoding}


def _verdict_marks(points: Points, **place: Chart) -> Chart:
    """Return a layer of marks whose colours and shapes show the points' verdicts."""
    verdicts = [verdict for verdict in _VERDICTS if verdict in _distinct(points, "verdict")]
    colours, shapes = zip(*(_VERDICTS[verdict] for verdict in verdicts), strict=True)
    legend = {"symbolSize": 40, "columns": 2}
    return _layer(
        {"type": "point", "opacity": 0.85, "size": 14 if len(points) > 100 else 36},
        color=_category("verdict", legend, domain=verdicts, range=colours),
        shape=_category("verdict", legend, domain=verdicts, range=shapes),
        description=_ABOUT,
        **place,
    )


def _nudged(points: Points) -> Points:
    """Give an `offset` to marks that would hide each other, and put the best last, on top."""
    earlier: Counter = Counter()
    nudged = []
    for point in sorted(points, key=lambda point: point["verdict"] == "best"):
        place = point["x"], round(point["y"], 3)
        offset = (-1) ** earlier[place] * min((earlier[place] + 1) // 2, 3)
        nudged.append(point | {"offset": offset})
        earlier[place] += 1
    return nudged


def _category(field: str, legend: Chart | None, **scale: Any) -> Chart:
    return {"field": field, "type": "nominal", "title": None, "legend": legend, "scale": scale}


def _quantity(field: str, **properties: Any) -> Chart:
    return {"field": field, "type": "quantitative", **properties}


def _linear(field: str, title: str) -> Chart:
    scale = {"zero": False, "padding": 6}
    return _quantity(field, title=_wrapped(title), scale=scale, axis={"tickCount": 4})


def _numbers(title: str, values: list[float], to_scale: bool) -> Chart:
    """Return an axis for `x`, which is logarithmic if the values span an order of magnitude.

    Unless it is drawn `to_scale`, a few values are themselves the ticks.
    """
    encoding = _linear("x", title)
    axis = encoding["axis"]
    low, high = min(values), max(values)
    axis["format"] = ".3~s" if high >= 1e4 else ".3~g"
    if low > 0 and high >= 8 * low:
        encoding["scale"] = {"type": "log", "padding": 10, "nice": False}
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        steps = (1,) if len(decades) > 4 else (1, 2, 5)
        axis["values"] = [step * 10.0**decade for decade in decades for step in steps]
    if len(set(values)) <= 6 and not to_scale:
        axis["values"] = sorted(set(values))
    return encoding


def _names(names: list[str], title: str | None = None, width: int = _LABEL_WIDTH) -> Chart:
    """Return an axis on which `x` is a place in `names`. They are wrapped, and never cut."""
    labels = [_wrapped(name, width) or [""] for name in names]
    axis = {
        "style": "names",
        "labelExpr": f"{json.dumps(labels)}[datum.value]",
        # Vega centres only the first line of a label.
        "labelOffset": {"expr": f"-4.5 * ({list(map(len, labels))}[datum.value] - 1)"},
    }
    return _category("x", None, domain=list(range(len(names)))) | {"title": title, "axis": axis}


def _height(names: list[str]) -> int:
    most_lines = max(len(_wrapped(name)) for name in names)
    return max(40, len(names) * (9 * most_lines + 5))


def _distinct(points: Points, field: str) -> list[Any]:
    return list(dict.fromkeys(point[field] for point in points))


def _wrapped(text: str, width: int = _LABEL_WIDTH) -> list[str]:
    parts = printable(text, keep="\n").split("\n")
    return [line for part in parts for line in textwrap.wrap(part, width)]
