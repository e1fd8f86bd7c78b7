"""Compare runs: which vectors are best for each task, and is the gap real?"""

import logging
from pathlib import Path

from omegaconf import DictConfig

from synvec.config.building import build
from synvec.config.composing import as_texts
from synvec.disk.files import as_path, read_json, replacing, write_json
from synvec.errors import check_number
from synvec.report.charts import write_figure
from synvec.report.comparison import Comparison
from synvec.report.figures import Figure, task_figures, training_curves
from synvec.report.latex import as_latex
from synvec.report.page import as_html
from synvec.report.text_formats import as_markdown, print_comparison
from synvec.runs.best import resolve_run
from synvec.runs.directory import refuse_overwriting
from synvec.runs.printing import as_csv

log = logging.getLogger(__name__)
_EFFECT_FIELDS = (
    "factor",
    "change",
    "task",
    "value",
    "low",
    "high",
    "p",
    "pairs",
    "clear",
    "method",
)


def run(config: DictConfig) -> Path:
    check_number("margin", config.margin)
    # Only W&B takes the tables, and building a logger imports Lightning.
    logger = build(config.logger) if "wandb" in config.logger._target_ else None
    out = as_path(config.out)
    refuse_overwriting(out)
    paths = [resolve_run(text, config.output_dir) for text in as_texts(config.runs)]
    comparison = Comparison.of(paths, config.margin, as_texts(config.where), out.resolve())
    tables = {"results": comparison.score_records(), "effects": comparison.effect_records()}
    plots = [list(task_figures(comparison, column)) for column in comparison.columns]
    curves = list(training_curves(comparison))
    files = {
        "results.csv": as_csv(tables["results"]),
        "effects.csv": as_csv(tables["effects"], first=_EFFECT_FIELDS),
        "results.md": as_markdown(comparison),
        "results.tex": as_latex(comparison),
        "index.html": as_html(comparison, plots, curves, as_texts(config.words)),
    }
    for name, text in files.items():
        with replacing(out / name) as draft:
            draft.write_text(text, "utf-8")
    _write_figures([figure for own in (*plots, curves) for figure in own], out / "figures")
    if logger is not None:
        logger.publish(tables, out)
    print_comparison(comparison)  # only now, so that `| head` cannot cost the files
    log.info(f"The report is {out / 'index.html'}")
    return out


def _write_figures(figures: list[Figure], folder: Path) -> None:
    """Write the figures, and delete the last report's, which could contradict the new tables."""
    files = {f.name + suffix: f.svg for f in figures if f.svg for suffix in (".pdf", ".svg")}
    index = folder / ".figures.json"
    earlier = read_json(index, 1)["files"] if index.exists() else []
    for name, svg in files.items():
        write_figure(svg, folder / name)
    for file in folder.glob("*"):
        if file.name in earlier and file.name not in files:
            file.unlink(missing_ok=True)
    write_json(index, {"format_version": 1, "files": list(files)})
