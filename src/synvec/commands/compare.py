"""Compare runs: which vectors are best for each task, and is the gap real?"""

import logging
from pathlib import Path

from omegaconf import DictConfig

from synvec.config import as_texts, build
from synvec.files import replacing
from synvec.report.comparison import Comparison
from synvec.report.page import as_html
from synvec.report.text_formats import as_latex, as_markdown, print_comparison
from synvec.runs.tables import as_csv

log = logging.getLogger(__name__)


def run(config: DictConfig) -> Path:
    logger, out = build(config.logger), Path(str(config.out)).expanduser()
    comparison = Comparison.of(Path(path).expanduser() for path in as_texts(config.runs))
    print_comparison(comparison)
    tables = {"results": comparison.score_records(), "effects": comparison.effect_records()}
    files = {f"{name}.csv": as_csv(records) for name, records in tables.items()} | {
        "results.md": as_markdown(comparison),
        "results.tex": as_latex(comparison),
        "index.html": as_html(comparison, as_texts(config.words)),
    }
    for name, text in files.items():
        with replacing(out / name) as draft:
            draft.write_text(text, "utf-8")
    logger.publish(tables, out)
    log.info(f"The report is {out / 'index.html'}")
    return out
