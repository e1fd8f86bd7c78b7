"""Draw scores against a setting, logged curves, or a map of words."""

from collections import defaultdict
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
from omegaconf import DictConfig

from synvec.conditions import sortable
from synvec.config.composing import Invocation, as_texts
from synvec.config.quoting import key_of, parsed
from synvec.errors import SynvecError, check_choice, check_integer
from synvec.report import charts
from synvec.report.columns import Column, make_columns
from synvec.report.figures import logged_curve
from synvec.report.rows import Row, make_rows, relative_to
from synvec.runs.best import reference_to, resolve_run
from synvec.runs.finding import keyed_tests, titled_tests, varying
from synvec.runs.listing import runs_where
from synvec.runs.printing import aligned, brief
from synvec.vectors.postprocessing import top_components


def run(config: DictConfig, invocation: Invocation) -> Path:
    out = charts.figure_path(config.out)
    chart = _lines(config, invocation, out.parent) if config.vectors is None else _word_map(config)
    charts.save(chart, out)
    return out


def _word_map(config: DictConfig) -> charts.Chart:
    """Draw the words and their neighbours, on the two directions in which they differ most."""
    check_integer("count", config.count, 0)
    vectors = reference_to(str(config.vectors), config).vectors.postprocessed(**config.postprocess)
    words = as_texts(config.words)
    if not words:
        raise SynvecError("A map needs some words, as in 'words=[liberty,tax]'.")
    if unknown := [word for word in words if word not in vectors]:
        raise SynvecError(f"The vocabulary does not have: {', '.join(unknown)}.")
    words = [vectors.words[row] for row in vectors.ids(words)]
    owners = {word: word for word in words}  # for each word on the map, the one that was asked for
    if config.count:
        for word in words:
            for near, _ in vectors.neighbors(word, config.count, config.min_count):
                owners.setdefault(near, word)
    rows = vectors.unit_matrix[vectors.ids(owners)]
    places = rows @ top_components(rows, rows.mean(axis=0), 2)
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    points = [
        {"name": word, "group": owner, "is_asked": word == owner, "x": place[0], "y": place[-1]}
        for (word, owner), place in zip(owners.items(), places.tolist(), strict=True)
    ]
    return charts.word_map(points)


def _lines(config: DictConfig, invocation: Invocation, folder: Path) -> charts.Chart:
    """Print and draw a panel for each task and logged metric, with a line for each `by`."""
    typed = [parsed(text).value() for text in invocation.overrides if key_of(text) == "task"]
    tasks = as_texts(typed[-1]) if typed else []
    metrics = as_texts(config.y or [])
    if bool(tasks) == bool(metrics):
        raise SynvecError(
            "`synvec plot` needs one of task=... for scores, y=... for logged curves, "
            "and vectors=... for a map of words."
        )
    x = str(config.x)
    by = as_texts(config.by or [])
    paths = [resolve_run(text, config.output_dir) for text in as_texts(config.runs)]
    conditions = as_texts(config.where)
    runs = runs_where(paths, conditions)
    if not any(condition.startswith("search") for condition in conditions):
        runs = [found for found in runs if found.state.trial is None]
    rows = make_rows(runs)
    columns = {column.test: column for column in make_columns(rows, margin=0)}
    tests = keyed_tests({test: t for test, t in titled_tests(runs).items() if test in columns})
    panels = {}
    for task in tasks:
        if task not in tests:
            raise SynvecError(
                f"No run outside a search has a score on {task}. "
                f"The tasks are: {', '.join(tests) or 'none'}."
            )
        column = columns[tests[task]]
        panels[f"{column.title}: {column.metric}"] = _joined(_scores(column, x), by, x)
    measures = {f"val/{test.task}": f": {column.metric}" for test, column in columns.items()}
    for metric in metrics:
        panels[metric + measures.get(metric, "")] = _joined(_logged(rows, metric, x), by, "")
    ends = ("low", "high") if tasks else ()
    for title, points in panels.items():
        lines = [[", ".join(by), x, title, *ends]]
        for point in points:
            figures = (f"{point[key]:.3f}" for key in ("y", *ends))
            lines.append([point["group"], brief(point["x"]), *figures])
            point |= {key: relative_to(folder, point[key]) for key in ("group", "x")}
        print(aligned(lines))
    return charts.lines(panels, x, ", ".join(by))


def _scores(column: Column, x: str) -> dict[Row, charts.Points]:
    """Return for each row that has a value of `x` one point, with its interval, from the lowest."""
    points = {}
    for row, place in sorted(_values(column.ranked, x).items(), key=lambda item: sortable(item[1])):
        mean = column.standings[row].mean
        if place is not None:
            points[row] = [vars(mean) | {"x": place, "y": mean.value}]
    return points


def _logged(rows: list[Row], metric: str, x: str) -> dict[Row, charts.Points]:
    """Return the curves of the rows that logged a metric."""
    check_choice("With y, x", x, ("epoch", "seconds"))
    curves = {row: points for row in rows if (points := logged_curve(row, metric, x))}
    if not curves:
        raise SynvecError(
            f"No run outside a search has logged {metric}. A run's history.csv lists its metrics, "
            "and training with score_every=1 adds val/TASK. A finished run is not trained again "
            "for that, so choose another output_dir."
        )
    return curves


def _values(rows: list[Row], key: str) -> dict[Row, Any]:
    """Return each row's value of a setting, or of `tokens`, `words` or `seconds`."""
    values = {row: row.settings | row.first.size | {"seconds": row.seconds} for row in rows}
    known = {name for own in values.values() for name in own if own[name] is not None}
    if key not in known:
        raise SynvecError(f"No run has {key}. They have: {', '.join(sorted(known))}.")
    return {row: values[row].get(key) for row in rows}


def _joined(points: dict[Row, charts.Points], by: list[str], x: str) -> charts.Points:
    """Put the rows' points on a line for each `by`. A line's rows may differ only in `x`."""
    values = [_values(list(points), key) for key in by]
    lines: dict[str, dict[Row, Any]] = defaultdict(dict)
    for row in sorted(points, key=lambda row: [sortable(own[row]) for own in values]):
        lines[", ".join(brief(own[row]) for own in values)][row] = x and points[row][0]["x"]
    for places in lines.values():
        _refuse_mixture(places, x)
    return [
        point | {"group": line} for line in lines for row in lines[line] for point in points[row]
    ]


def _refuse_mixture(places: dict[Row, Any], x: str) -> None:
    """Refuse a line whose rows differ in more than `x` and the settings that go with it."""
    commonest = mode(places.values())
    overlapping = [row for row in places if places[row] == commonest]
    are_apart = len(overlapping) == 1
    rows = list(places) if are_apart else overlapping
    keys = [key for key in varying(row.settings for row in rows) if key != x]
    if are_apart and x in ("seconds", "model"):
        keys = []
    elif are_apart and x.startswith(("tokens", "words", "corpus")):
        keys = [key for key in keys if not key.startswith(("corpus", "model.epochs"))]
    if keys:
        example = brief(rows[0].settings.get(keys[0]))
        raise SynvecError(
            f"The runs on one line also differ in {', '.join(keys)}. Add such a key to by=[...], "
            f"or choose among them, as in 'where=[{keys[0]}={example}]'."
        )
    if not are_apart:
        raise SynvecError(
            "Some runs differ only in their inputs. Choose among them with runs=[...]."
        )
