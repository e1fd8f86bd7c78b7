"""List, filter and rank the runs."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from omegaconf import DictConfig

from synvec.config.composing import as_texts
from synvec.errors import check_choice, check_integer
from synvec.runs.finding import find_runs
from synvec.runs.listing import Listing, no_run_meets
from synvec.runs.printing import as_csv

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)


def run(config: DictConfig) -> None:
    check_choice("format", config.format, ("table", "json", "csv"))
    listing = _listing(config)
    if config.format == "table":
        key = str(config.sort).lstrip("-")
        print(listing.table(config.top, also=[key] if key.startswith(("train/", "val/")) else []))
    elif config.format == "json":
        print(json.dumps(listing.lines[: config.top], indent=1))
    else:
        print(as_csv(listing.lines[: config.top], first=["run"]), end="")


def results(config: DictConfig) -> "DataFrame":
    """Return the listing as the table that `synvec.results` gives."""
    from pandas import DataFrame

    return DataFrame(_listing(config).lines[: config.top])


def _listing(config: DictConfig) -> Listing:
    if config.top is not None:
        check_integer("top", config.top)
    listing = Listing(find_runs(Path(path).expanduser() for path in as_texts(config.runs)))
    conditions = as_texts(config.where)
    listing.filter(conditions)
    if conditions and not listing.lines:
        log.info(no_run_meets(conditions))
    if key := config.sort or next(iter(listing.titles), None):
        listing.sort(str(key))
    return listing
