"""Charts as Vega-Lite descriptions, as wide as a paper's column, and the files made from them.

Marks differ in shape or dash as well as in colour, so that they can be read in grey. Users' text
is only ever data, a title or a quoted string.
"""

import json
import math
import textwrap
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import vl_convert

from synvec.disk.files import replacing
from synvec.errors import check_choice
from synvec.runs.directory import refuse_overwriting
from synvec.runs.printing import brief, printable

Chart = dict[str, Any]
Points = list[dict[str, Any]]
FORMATS = (".pdf", ".svg", ".png")
WIDTH = 240  # points
VERDICTS = {  # each one's colour and shape
    "best": ("#12733a", "diamond"),
    "close": ("#2878c8", "square"),
    "unsure": ("#d89a14", "triangle-up"),
    "worse": ("#8d97a8", "circle"),
    "short trial": ("#b9c0cc", "cross"),
}
_COLOURS = ["#1b1b1b", "#d55e00", "#2878c8", "#7a7a7a", "#009e73", "#cc79a7", "#b58900", "#56b4e9"]
_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down"]
_DASHES = [[1, 0], [4, 2], [1, 2], [6, 2, 1, 2], [8, 4]]
_TEXT = {"labelFontSize": 8, "titleFontSize": 8, "titleFontWeight": "normal"}
_STYLE = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "padding": {"left": 18, "right": 10, "top": 5, "bottom": 5},  # a viewer's font may be wider
    "view": {"stroke": None},
    "axis": _TEXT | {"gridColor": "#ececec", "labelOverlap": True, "labelSeparation": 3},
    "legend": _TEXT | {"orient": "bottom", "labelLimit": 0, "symbolOpacity": 1, "offset": 6},
}
_FEW_VALUES, _LABEL_WIDTH = 6, 26


def as_svg(chart: Chart, width: int = WIDTH) -> str:
    sized = {"width": width, "autosize": {"type": "fit-x", "contains": "padding"}, "height": 130}
    return vl_convert.vegalite_to_svg(sized | chart | {"config": _STYLE}, allowed_base_urls=[])


def converted(svg: str, suffix: str) -> bytes:
    if suffix == ".svg":
        return svg.encode()
    return vl_convert.svg_to_pdf(svg) if suffix == ".pdf" else vl_convert.svg_to_png(svg, ppi=300)


def figure_path(out: Any) -> Path:
    refuse_overwriting(path := Path(str(out)).expanduser())
    check_choice("The suffix of out", path.suffix.lower(), FORMATS)
    return path


def save(svg: str, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(converted(svg, path.suffix.lower()))


def scatter(points: Points, x_title: str, y_title: str, to_scale: bool = False) -> Chart:
    """Each point has `x`, `y`, `verdict` and `about`. Names lie along the side, where they fit."""
    score = _linear("y", y_title)
    if to_scale or all(type(point["x"]) in (int, float) for point in points):
        placed = {"x": _numbers("x", x_title, [p["x"] for p in points], to_scale), "y": score}
        return _marks(_nudged(points), placed, len(points)) | {"height": 130}
    order = list(dict.fromkeys(sorted(brief(point["x"]) for point in points)))
    points = _nudged([point | {"x": order.index(brief(point["x"]))} for point in points])
    placed = {"x": score, "y": _names("x", x_title, order), "yOffset": _offset()}
    return _marks(points, placed, len(points)) | {"height": _height(order)}


def intervals(points: Points, title: str) -> Chart:
    """Each point has `name`, `y`, `low`, `high`, `verdict` and `about`."""
    names = [point["name"] for point in points]
    points = [point | {"x": place} for place, point in enumerate(points)]
    side = {"y": _names("x", None, names)}
    bars = {"mark": {"type": "rule", "color": "#777", "aria": False}}
    bars["encoding"] = side | {"x": _linear("low", title), "x2": {"field": "high"}}
    layers = [bars, _marks(None, side | {"x": _linear("y", title)}, 0, points)]
    return {"data": {"values": points}, "layer": layers, "height": _height(names)}


def bars(shares: dict[str, float], title: str) -> Chart:
    points = [
        {"x": n, "y": x, "about": f"{key}: {x:.1%}"} for n, (key, x) in enumerate(shares.items())
    ]
    length = _linear("y", title) | {"scale": {"zero": True}}
    length["axis"] = {"format": ".0%", "tickCount": 4}
    encoding = {
        "x": length,
        "y": _names("x", None, list(shares)),
        "description": {"field": "about"},
    }
    chart = {"data": {"values": points}, "mark": {"type": "bar", "color": "#475467"}}
    return chart | {"encoding": encoding, "height": _height(list(shares))}


def dots(points: Points, title: str) -> Chart:
    """Each point has `name`, `group` and `y`, and may have `low` and `high`."""
    names, groups = (
        list(dict.fromkeys(point[key] for point in points)) for key in ("name", "group")
    )
    values = [
        {key: x for key, x in point.items() if x == x}  # JSON has no NaN
        | {"x": names.index(point["name"]), "group": printable(point["group"])}
        | {"offset": 3 * groups.index(point["group"]) - 1.5 * (len(groups) - 1)}
        for point in points
    ]
    by_group: Chart = {"field": "group", "type": "nominal", "title": None}
    by_group["legend"] = {"direction": "vertical", "symbolSize": 40}
    domain = {"domain": list(map(printable, groups))}
    common = {"y": _names("x", None, names), "yOffset": _offset()}
    common["color"] = by_group | {"scale": domain | {"range": _COLOURS}}
    spans = common | {"x": _linear("low", title), "x2": {"field": "high"}}
    marks = common | {
        "x": _linear("y", title),
        "shape": by_group | {"scale": domain | {"range": _SHAPES}},
    }
    layers = [{"mark": {"type": "point", "filled": True, "opacity": 1}, "encoding": marks}]
    layers += [{"mark": "rule", "encoding": spans}] * any("low" in point for point in values)
    return {"data": {"values": values}, "layer": layers, "height": _height(names)}


def word_map(points: Points) -> Chart:
    """Each point has `name`, `group`, `is_asked`, and `x` and `y` from 0 to 1."""
    placed: Points = []
    for point in sorted(points, key=lambda point: not point["is_asked"]):
        placed.append(_beside(point | {"name": printable(point["name"])[:_LABEL_WIDTH]}, placed))
    hidden = {
        "type": "quantitative",
        "axis": None,
        "scale": {"zero": False, "nice": False, "padding": 24},
    }
    colour = {"field": "group", "type": "nominal", "sort": None, "legend": None}
    encoding = {"x": hidden | {"field": "x"}, "y": hidden | {"field": "y"}}
    encoding |= {"text": {"field": "name"}, "color": colour | {"scale": {"range": _COLOURS}}}
    weight = {"expr": "datum.is_asked ? 'bold' : 'normal'"}
    mark = {"type": "text", "fontSize": 8, "fontWeight": weight}
    return {"data": {"values": placed}, "mark": mark, "encoding": encoding, "height": WIDTH}


def _beside(point: dict[str, Any], others: Points) -> dict[str, Any]:
    """Moved up or down by as little as keeps its label clear of the others."""

    def is_clear(y: float) -> bool:
        reaches = ((o, (len(o["name"]) + len(point["name"]) + 1) * 0.016) for o in others)
        return all(
            abs(o["x"] - point["x"]) > reach or abs(o["y"] - y) > 0.06 for o, reach in reaches
        )

    steps = (point["y"] + (-1) ** step * 0.01 * (step // 2) for step in count())
    return point | {"y": next(filter(is_clear, steps))}


def lines(points: Points, x_title: str, y_title: str, key: str | None, marked: bool) -> Chart:
    """Each point has `x`, `y`, `line` and `about`; if `marked`, also `low` and `high`."""
    names = list(dict.fromkeys(point["line"] for point in points))
    legend = {"direction": "vertical", "labelExpr": "split(datum.label, '\\n')", "symbolSize": 150}
    points = [point | {"line": _wrapped(point["line"], 42)} for point in points]

    def by_line(values: list[Any]) -> Chart:
        scale = {"domain": [_wrapped(name, 42) for name in names], "range": values}
        shown = legend if any(names) else None
        return {"field": "line", "type": "nominal", "title": key, "scale": scale, "legend": shown}

    values = [point["x"] for point in points]
    if all(type(value) in (int, float) for value in values):
        x = _numbers("x", x_title, values, to_scale=not marked)
    else:
        x = {"field": "x", "type": "nominal", "title": x_title, "axis": {"labelAngle": 0}}
    common = {"x": x, "y": _linear("y", y_title), "color": by_line(_COLOURS)}
    about = {"description": {"field": "about"}}
    layers: list[Chart] = [{"mark": {"type": "line", "strokeWidth": 1.1}}]
    layers[0]["encoding"] = common | about | {"strokeDash": by_line(_DASHES)}
    if marked:
        spans = common | {"y": _linear("low", y_title), "y2": {"field": "high"}}
        layers.append({"mark": {"type": "rule", "aria": False}, "encoding": spans})
        shapes = common | about | {"shape": by_line(_SHAPES)}
        layers.append({"mark": {"type": "point", "filled": True, "opacity": 1}, "encoding": shapes})
    return {"data": {"values": points}, "layer": layers}


def parallel(points: Points, keys: list[str], metric: str) -> Chart:
    """Each point has a value for some of the `keys`, and `y`, `verdict` and `about`."""
    axes = {key: [point["settings"].get(key) for point in points] for key in keys}
    axes[metric] = [point["y"] for point in points]
    corners, ticks = [], []
    for axis, values in enumerate(axes.values()):
        known = [value for value in values if value is not None]
        is_text = not all(type(value) in (int, float) for value in known)
        order = sorted(set(map(brief, known)) if is_text else set(known))
        heights = {value: place / max(len(order) - 1, 1) for place, value in enumerate(order)}
        for line, (point, value) in enumerate(zip(points, values, strict=True)):
            height = None if value is None else heights[brief(value) if is_text else value]
            corners.append({"x": axis, "y": height, "line": line, "score": point["y"]})
            corners[-1] |= {"about": point["about"].partition("\n")[0]}
        for value in [*order[:: -(-len(order) // 5)][: 4 + (len(order) <= 5)], order[-1]]:
            ticks.append({"x": axis, "y": heights[value], "text": brief(value, 3)[:14]})
    x: Chart = _names("x", None, [name.replace(".", ".\n", 1) for name in axes], 16) | {
        "type": "ordinal"
    }
    x["axis"] |= {"orient": "top", "labelAngle": 0, "grid": True, "labelPadding": 20}
    x["axis"]["domain"] = False
    y = {"field": "y", "type": "quantitative", "axis": None}
    shade: Chart = {"field": "score", "type": "quantitative", "title": metric}
    shade |= {
        "scale": {"range": ["#e3e7ee", "#0b2a5b"]},
        "legend": {"tickCount": 3, "gradientThickness": 6},
    }
    drawn = {"x": x, "y": y, "detail": {"field": "line"}, "color": shade}
    label = {"type": "text", "fontSize": 7.5, "align": "left", "dx": 2, "aria": False}
    distinct = list({(tick["x"], tick["y"]): tick for tick in ticks}.values())
    layers = [
        {"data": {"values": corners}, "mark": {"type": "line", "strokeWidth": 0.8}},
        {"data": {"values": distinct}, "mark": label | {"stroke": "white", "strokeWidth": 2.5}},
        {"data": {"values": distinct}, "mark": label},
    ]
    layers[0]["encoding"] = drawn | {"description": {"field": "about"}}
    layers[1]["encoding"] = layers[2]["encoding"] = {"x": x, "y": y, "text": {"field": "text"}}
    return {"layer": layers, "width": 2 * WIDTH, "height": 150}


def _marks(points: Points | None, placed: Chart, crowd: int, shown: Points | None = None) -> Chart:
    present = {point["verdict"] for point in shown or points or ()}
    verdicts = [verdict for verdict in VERDICTS if verdict in present]
    colours, shapes = zip(*(VERDICTS[verdict] for verdict in verdicts), strict=True)
    by_verdict = {
        "field": "verdict",
        "type": "nominal",
        "title": None,
        "legend": {"symbolSize": 40, "columns": 2},
    }
    encoding = placed | {
        "color": by_verdict | {"scale": {"domain": verdicts, "range": colours}},
        "shape": by_verdict | {"scale": {"domain": verdicts, "range": shapes}},
        "description": {"field": "about"},
    }
    mark = {"type": "point", "filled": True, "opacity": 0.85, "size": 14 if crowd > 100 else 36}
    return {"mark": mark, "encoding": encoding} | ({"data": {"values": points}} if points else {})


def _nudged(points: Points) -> Points:
    """Marks that would hide each other get an `offset`, and the best is drawn last."""
    places: dict[tuple[Any, float], int] = {}
    nudged = []
    for point in sorted(points, key=lambda point: point["verdict"] == "best"):
        place = point["x"], round(point["y"], 3)
        places[place] = earlier = places.get(place, -1) + 1
        nudged.append(point | {"offset": (-1) ** earlier * min((earlier + 1) // 2, 3)})
    return nudged


def _offset() -> Chart:
    return {"field": "offset", "type": "quantitative", "scale": {"domain": [-4, 4]}}


def _linear(field: str, title: str) -> Chart:
    scale, axis = {"zero": False, "padding": 6}, {"tickCount": 4}
    lines = _wrapped(title, _LABEL_WIDTH).split("\n")
    return {"field": field, "type": "quantitative", "title": lines, "scale": scale, "axis": axis}


def _numbers(field: str, title: str, values: Sequence[float], to_scale: bool) -> Chart:
    """On a logarithmic scale if they span an order of magnitude. A few are the ticks themselves."""
    encoding, low, high = _linear(field, title), min(values), max(values)
    encoding["axis"] |= {"format": "~s" if high >= 1e4 else ".3~g"}
    if low > 0 and high >= 8 * low:
        encoding["scale"] = {"type": "log", "padding": 10, "nice": False}
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        steps = (1,) if len(decades) > 4 else (1, 2, 5)
        encoding["axis"]["values"] = [step * 10.0**decade for decade in decades for step in steps]
    if len(set(values)) <= _FEW_VALUES and not to_scale:
        encoding["axis"] |= {
            "values": sorted(set(values)),
            "format": ".3~s" if high >= 1e4 else ".3~g",
        }
    return encoding


def _names(field: str, title: str | None, names: list[str], width: int = _LABEL_WIDTH) -> Chart:
    """An axis for places in `names`, which are wrapped and never cut."""
    scale = {"domain": list(range(len(names)))}
    labels = [_wrapped(name, width).split("\n") for name in names]
    axis = {"labelExpr": f"{json.dumps(labels)}[datum.value]", "labelLimit": 0, "ticks": False}
    axis |= {"labelOverlap": False, "labelLineHeight": 9, "labelPadding": 4, "aria": False}
    axis["titlePadding"] = 14  # a viewer's font may be wider
    if width == _LABEL_WIDTH:  # Vega centres only the first line of a label
        axis["labelOffset"] = {
            "expr": f"-4.5 * ({json.dumps(list(map(len, labels)))}[datum.value] - 1)"
        }
    return {"field": field, "type": "nominal", "title": title, "scale": scale, "axis": axis}


def _height(names: list[str]) -> int:
    most = max(_wrapped(name, _LABEL_WIDTH).count("\n") + 1 for name in names)
    return max(40, len(names) * (9 * most + 5))


def _wrapped(text: str, width: int) -> str:
    parts = printable(text, keep="\n").split("\n")
    return "\n".join(line for part in parts for line in textwrap.wrap(part, width))
