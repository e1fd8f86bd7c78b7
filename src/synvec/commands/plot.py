"""Draw a task's score against a setting, or a map of words."""

from pathlib import Path

import numpy as np
from omegaconf import DictConfig

from synvec.config.composing import Invocation, as_texts
from synvec.errors import SynvecError, check_integer
from synvec.report import charts
from synvec.report.columns import make_columns
from synvec.report.figures import score_curve
from synvec.report.rows import make_rows
from synvec.runs.best import reference_to, resolve_run
from synvec.runs.finding import titled_tests
from synvec.runs.listing import runs_where
from synvec.runs.printing import aligned, brief
from synvec.vectors.postprocessing import top_components


def run(config: DictConfig, invocation: Invocation) -> Path:
    out = charts.figure_path(config.out)
    chart = _score_curve(config, invocation) if config.vectors is None else _word_map(config)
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


def _score_curve(config: DictConfig, invocation: Invocation) -> charts.Chart:
    """Print and draw a task's scores against `x`."""
    task = invocation.choices.get("task")
    if task is None:
        raise SynvecError(
            "`synvec plot` needs task=... for a score, or vectors=... for a map of words."
        )
    x = str(config.x)
    by = as_texts(config.by or [])
    paths = [resolve_run(text, config.output_dir) for text in as_texts(config.runs)]
    conditions = as_texts(config.where)
    runs = runs_where(paths, conditions)
    if not any(condition.startswith("search") for condition in conditions):
        runs = [found for found in runs if found.state.trial is None]
    titles = titled_tests(runs)
    test = next((test for test, title in titles.items() if task in (title, test.task)), None)
    column = next((c for c in make_columns(make_rows(runs), margin=0) if c.test == test), None)
    if column is None:
        known = ", ".join(titles.values()) or "none"
        raise SynvecError(f"No run outside a search has a score on {task}. The tasks are: {known}.")
    points = score_curve(column, x, by)
    figures = (
        [p["line"], brief(p["x"]), *(f"{p[key]:.3f}" for key in ("y", "low", "high"))]
        for p in points
    )
    print(aligned([[", ".join(by), x, column.measure, "low", "high"], *figures]))
    return charts.lines(points, x, f"{column.title}: {column.measure}", ", ".join(by))
