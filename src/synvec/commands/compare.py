"""Compare runs: which vectors are best for each task, and is the gap real?"""

import logging
from pathlib import Path

from omegaconf import DictConfig

from synvec.config.building import build
from synvec.config.composing import as_texts
from synvec.disk.files import replacing
from synvec.errors import check_number
from synvec.report.comparison import EFFECT_FIELDS, Comparison
from synvec.report.page import as_html
from synvec.report.text_formats import as_latex, as_markdown, print_comparison
from synvec.runs.best import resolve_run
from synvec.runs.directory import refuse_overwriting
from synvec.runs.printing import as_csv

log = logging.getLogger(__name__)


def run(config: DictConfig) -> Path:
    check_number("margin", config.margin)
    # Only W&B takes the tables, and building a logger imports Lightning.
    logger = build(config.logger) if "wandb" in config.logger._target_ else None
    refuse_overwriting(out := Path(str(config.out)).expanduser())
    paths = [resolve_run(text, config.output_dir) for text in as_texts(config.runs)]
    comparison = Comparison.of(paths, config.margin)
    print_comparison(comparison)
    tables = {"results": comparison.score_records(), "effects": comparison.effect_records()}
    files = {
        "results.csv": as_csv(tables["results"]),
        "effects.csv": as_csv(tables["effects"], first=EFFECT_FIELDS),
        "results.md": as_markdown(comparison),
        "results.tex": as_latex(comparison),
        "index.html": as_html(comparison, as_texts(config.words)),
    }
    for name, text in files.items():
        with replacing(out / name) as draft:
            draft.write_text(text, "utf-8")
    if logger is not None:
        logger.publish(tables, out)
    log.info(f"The report is {out / 'index.html'}")
    return out
