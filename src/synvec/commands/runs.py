"""List, filter and rank the runs."""

import json
import logging
from typing import Any

from omegaconf import DictConfig

from synvec.config.composing import as_texts
from synvec.errors import check_choice, check_integer
from synvec.runs.finding import find_runs
from synvec.runs.listing import Listing, no_run_meets
from synvec.runs.printing import as_csv

log = logging.getLogger(__name__)


def run(config: DictConfig, prints: bool = True) -> list[dict[str, Any]]:
    check_choice("format", config.format, ("table", "json", "csv"))
    listing = _listing(config)
    lines = listing.lines[: config.top]
    if not prints:
        return lines
    if config.format == "table":
        key = str(config.sort).lstrip("-")
        print(listing.table(config.top, also=[key] if key.startswith(("train/", "val/")) else []))
    elif config.format == "json":
        print(json.dumps(lines, indent=1))
    else:
        print(as_csv(lines, first=["run"]), end="")
    return lines


def _listing(config: DictConfig) -> Listing:
    if config.top is not None:
        check_integer("top", config.top)
    listing = Listing(find_runs(as_texts(config.runs)))
    conditions = as_texts(config.where)
    listing.filter(conditions)
    if conditions and not listing.lines:
        log.info(no_run_meets(conditions))
    if key := config.sort or next(iter(listing.titles), None):
        listing.sort(str(key))
    return listing
