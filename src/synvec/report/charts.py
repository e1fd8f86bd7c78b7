"""Charts as Vega-Lite descriptions, as wide as a paper's column, and the files made from them.

A chart shows points, each of which belongs to a `group`. Groups differ in shape or dash as well as
in colour, so that they can be read in grey. Users' text is only ever data, a title or a quoted
string.
"""

import logging
import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import chain, count, cycle
from operator import itemgetter
from pathlib import Path
from typing import Any

import vl_convert
import yaml

from synvec.conditions import sortable
from synvec.disk.files import as_path, replacing
from synvec.errors import check_choice
from synvec.runs.directory import refuse_overwriting
from synvec.runs.printing import is_number, printable

log = logging.getLogger(__name__)
Chart = dict[str, Any]
Points = list[dict[str, Any]]
_THEME = yaml.safe_load(Path(__file__).with_name("theme.yaml").read_bytes())
_WIDTH = 216  # points; a column of ACL's style has 218
_LABEL_WIDTH = 24  # characters
_LEGEND_WIDTH = 32
_MOST_TICKS = 6  # so few whole numbers are themselves the ticks
_MOST_MARKS = 20  # on a curve
_MARK_WIDTH = 0.08  # as a share of the range of the scores
_LANE = 7  # points between marks that lie side by side
_MOST_LANES = 12  # further marks move closer together
# Each marked line lies a little to the side of the others, so that no mark is hidden.
_ASIDE = "3 * (indexof(domain('stroke'), datum.group) - (length(domain('stroke')) - 1) / 2)"
# A PDF draws a character that no font has as glyph 0, and lists it in the font's map to Unicode.
_MISSING_GLYPH = re.compile(rb"beginbfchar\s+<0000> <(\w+)>")


def as_svg(chart: Chart) -> str:
    return vl_convert.vegalite_to_svg(chart | {"config": _THEME}, allowed_base_urls=[])


def figure_path(out: Any) -> Path:
    """Return `out` as a path, if a figure may be written there."""
    path = as_path(out)
    refuse_overwriting(path)
    check_choice("The suffix of out", path.suffix.lower(), (".pdf", ".svg", ".png"))
    return path


def save(chart: Chart, path: Path) -> None:
    write_figure(as_svg(chart), path)
    log.info(f"The figure is {path}")


def write_figure(svg: str, path: Path) -> None:
    """Write an SVG in the format that the path's suffix names."""
    suffix = path.suffix.lower()
    content = svg.encode()
    if suffix != ".svg":  # which is drawn with its reader's fonts
        content = vl_convert.svg_to_pdf(svg)
        if missing := _MISSING_GLYPH.search(content):
            text = bytes.fromhex(missing[1].decode()).decode("utf-16-be")
            log.warning(
                f"No installed font has {text}, so {path.name} shows empty boxes. Install a font "
                "for that script (on Debian, fonts-noto), and repeat the command."
            )
    if suffix == ".png":
        content = vl_convert.svg_to_png(svg, ppi=300)
    with replacing(path) as draft:
        draft.write_bytes(content)


def dots(points: Points, title: str, names_title: str | None = None) -> Chart:
    """Plot by `name` points that have `y`, and perhaps `low` and `high`.

    Marks that would hide each other lie side by side, in lanes. Names that have a title are the
    values of a setting, and are sorted.
    """
    points = _drawable(points)
    names = _distinct(points, "name")
    if names_title:
        names.sort(key=sortable)
    lanes = _assign_lanes([point for point in points if "y" in point])
    step = _LANE * min(1, _MOST_LANES / lanes)
    y = _category("name", names, title=names_title, axis={"style": "names"})
    layers = _marks(points, "x", title, {"yOffset": {"expr": f"{step} * datum.lane"}}, y=y)
    text_height = 9 * max(len(name.splitlines()) for name in names)
    return _chart(points, *layers, height=len(names) * (max(text_height, step * lanes) + 6))


def _assign_lanes(points: Points) -> int:
    """Give each point a `lane` that is free at its score, from the middle out. Return how many."""
    scores = _distinct(points, "y") or [0]
    gap = _MARK_WIDTH * (max(scores) - min(scores))
    ends: dict[tuple[str, int], float] = {}  # by name and lane
    for point in sorted(points, key=itemgetter("y")):
        start = point["low" if "low" in point else "y"]
        lane = next(n for n in _outwards() if ends.get((point["name"], n), -math.inf) < start)
        ends[point["name"], lane] = point.get("high", point["y"]) + gap
        point["lane"] = lane
    return 1 + 2 * max((abs(lane) for _, lane in ends), default=0)


def _outwards() -> Iterator[int]:
    """Count 0, 1, -1, 2, -2 and so on."""
    return ((-1) ** step * (step // 2) for step in count(1))


def scatter(points: Points, x_title: str, y_title: str, may_be_log: bool = True) -> Chart:
    """Plot points that have a number as `x`, and `y`."""
    points = _drawable(points)
    x = _numbers(x_title, _distinct(points, "x"), may_be_log)
    return _chart(points, *_marks(points, "y", y_title, {}, x=x))


def lines(
    panels: dict[str, Points], x_title: str, key: str | None = None, may_be_log: bool = True
) -> Chart:
    """Draw a panel under each title, in which the points of each group are joined.

    Points are marked if they have `low` and `high`, or are few.
    """
    every = _drawable(chain(*panels.values()))
    values = _distinct(every, "x")
    has_intervals = any("low" in point for point in every)
    is_marked = has_intervals or len(values) <= _MOST_MARKS
    x = _category("x", values, title=x_title)
    if all(map(is_number, values)):
        x = _numbers(x_title, values, may_be_log and has_intervals)
    groups = _distinct(every, "group")
    group = _groups(groups, key, symbolSize=36 if is_marked else 300)
    dash = group | {"scale": {"domain": groups, "range": "dash"}}
    aside = {}
    legends = {}
    if is_marked:
        aside["xOffset"] = {"expr": _ASIDE}
        dash["legend"] = None  # the legend shows the marks alone
        legends["strokeDash"] = "independent"
    charts = []
    for title, points in panels.items():
        y = _quantity("y", title)
        layers = [_layer({"type": "line"} | aside, x=x, y=y, stroke=group, strokeDash=dash)]
        if is_marked:
            layers += _marks(points, "y", title, aside, x=x, stroke=group)
        charts.append(_chart(_drawable(points), *layers))
    return {"vconcat": charts, "resolve": {"legend": legends}}


def word_map(points: Points) -> Chart:
    """Draw words that have `name`, `group`, `is_asked`, and `x` and `y` from 0 to 1."""
    placed: Points = []
    for point in sorted(_drawable(points), key=itemgetter("is_asked"), reverse=True):
        heights = (point["y"] + 0.01 * step for step in _outwards())
        point["y"] = next(y for y in heights if _is_clear(point, y, placed))
        placed.append(point)
    scale = {"nice": False, "padding": 24}
    layer = _layer(
        {"type": "text"},
        x=_quantity("x", axis=None, scale=scale),
        y=_quantity("y", axis=None, scale=scale),
        text={"field": "name"},
        color=_category("group", _distinct(placed, "group"), legend=None),
    )
    return _chart(placed, layer, height=_WIDTH)


def _is_clear(word: dict[str, Any], y: float, others: Points) -> bool:
    """Tell whether a word at the height `y` would keep clear of the other words."""
    return all(
        abs(other["x"] - word["x"]) > 0.018 * (len(other["name"] + word["name"]) + 1)
        or abs(other["y"] - y) > 0.065
        for other in others
    )


def _drawable(points: Iterable[dict]) -> Points:
    """Return copies of the points with their labels wrapped, and without NaN, which JSON lacks."""
    copies = [{key: value for key, value in point.items() if value == value} for point in points]
    for point in copies:
        point["name"] = "\n".join(_wrapped(point.get("name", "")))
        point["group"] = "\n".join(_wrapped(point["group"], _LEGEND_WIDTH))
    return copies


def _chart(points: Points, *layers: Chart, height: float = 130) -> Chart:
    return {"data": {"values": points}, "layer": layers, "width": _WIDTH, "height": height}


def _layer(mark: Chart, **encoding: Chart) -> Chart:
    """Return a layer, in which a point's `about` is the text that the page shows for its mark."""
    return {"mark": mark, "encoding": encoding | {"description": {"field": "about"}}}


def _marks(points: Points, channel: str, title: str, offset: Chart, **place: Chart) -> list[Chart]:
    """Return the layers of any intervals and of the marks, with the scores along `channel`.

    Marks are hollow, so that they show what lies behind them, unless they have `is_leader`.
    """
    group = place.setdefault("stroke", _groups(_distinct(points, "group")))
    leaders = {point["group"] for point in points if point.get("is_leader")}
    colours = zip(group["scale"]["domain"], cycle(_THEME["range"]["category"]))
    fills = [colour if name in leaders else "transparent" for name, colour in colours]
    looks = {"shape": group, "fill": group | {"scale": group["scale"] | {"range": fills}}}
    marks = _layer({"type": "point"} | offset, **looks, **place, **{channel: _quantity("y", title)})
    ends = {channel: _quantity("low", title), f"{channel}2": {"field": "high"}}
    return [_layer({"type": "rule"} | offset, **ends, **place), marks]


def _groups(names: list[str], title: str | None = None, **legend: Any) -> Chart:
    """Return the encoding of `group`. A single group without a name gets no legend."""
    legend["labelExpr"] = "split(datum.label, '\\n')"
    return _category("group", names, title=title, legend=legend if any(names) else None)


def _category(field: str, names: list[Any], **properties: Any) -> Chart:
    return {"field": field, "type": "nominal", "scale": {"domain": names}, **properties}


def _quantity(field: str, title: str = "", **properties: Any) -> Chart:
    return {"field": field, "type": "quantitative", "title": _wrapped(title), **properties}


def _numbers(title: str, values: list[float], may_be_log: bool) -> Chart:
    """Return an axis for `x`, which is logarithmic if the values span an order of magnitude."""
    axis: Chart = {"format": ".3~s" if max(values) >= 1e4 else ".4~g"}
    if len(values) <= _MOST_TICKS and all(isinstance(value, int) for value in values):
        axis["values"] = sorted(values)
    is_log = may_be_log and 0 < 8 * min(values) <= max(values)
    return _quantity("x", title, axis=axis, scale={"type": "log", "nice": False} if is_log else {})


def _distinct(points: Points, field: str) -> list[Any]:
    return list(dict.fromkeys(point[field] for point in points))


def _wrapped(text: str, width: int = _LABEL_WIDTH) -> list[str]:
    return textwrap.wrap(printable(text), width)
