"""Draw a task's score against a setting, or against the corpus's size."""

import logging
from pathlib import Path

from omegaconf import DictConfig

from synvec.config.composing import Invocation, as_texts
from synvec.disk.files import replacing
from synvec.errors import SynvecError, check_choice
from synvec.report import charts
from synvec.report.columns import make_columns
from synvec.report.figures import score_curve
from synvec.report.rows import make_rows
from synvec.runs.best import resolve_run
from synvec.runs.directory import refuse_overwriting
from synvec.runs.finding import titled_tests
from synvec.runs.listing import runs_where
from synvec.runs.printing import aligned, brief

log = logging.getLogger(__name__)


def run(config: DictConfig, invocation: Invocation) -> Path:
    refuse_overwriting(out := Path(str(config.out)).expanduser())
    check_choice("The suffix of out", out.suffix.lower(), charts.FORMATS)
    if (task := invocation.choices.get("task")) is None:
        raise SynvecError("`synvec plot` needs task=..., whose score it draws.")
    x, by = str(config.x), as_texts(config.by or [])
    paths = [resolve_run(text, config.output_dir) for text in as_texts(config.runs)]
    conditions, runs = as_texts(config.where), runs_where(paths, as_texts(config.where))
    if not any(condition.startswith("search") for condition in conditions):
        runs = [found for found in runs if found.state.get("trial") is None]
    titles = titled_tests(runs)
    test = next((test for test, title in titles.items() if task in (title, test.task)), None)
    columns = [column for column in make_columns(make_rows(runs), 0) if column.test == test]
    if not columns:
        known = ", ".join(titles.values()) or "none"
        raise SynvecError(f"No run outside a search has a score on {task}. The tasks are: {known}.")
    points, svg = score_curve(columns[0], x, by)
    with replacing(out) as draft:
        draft.write_bytes(charts.converted(svg, out.suffix.lower()))
    figures = (
        [p["line"], brief(p["x"]), *(f"{p[key]:.3f}" for key in ("y", "low", "high"))]
        for p in points
    )
    print(aligned([[", ".join(by), x, columns[0].measure, "low", "high"], *figures]))
    log.info(f"The figure is {out}")
    return out
