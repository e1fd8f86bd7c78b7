"""Resolve what a user types for a run or a vector file, which may be `best:TASK`."""

import logging
from collections.abc import Callable
from pathlib import Path

from omegaconf import DictConfig

from synvec.disk.files import as_path
from synvec.errors import SynvecError
from synvec.runs.finding import FoundRun, find_runs
from synvec.runs.listing import Listing
from synvec.vectors.reference import Reference

log = logging.getLogger(__name__)
BEST = "best:"


def reference_to(text: str, config: DictConfig) -> Reference:
    """Resolve a path or `best:TASK`, to be read with the command's `encoding` and `lenient`."""
    path = resolve_run(text, config.output_dir).absolute()
    return Reference(path, text, encoding=config.encoding, lenient=config.lenient)


def resolve_run(
    text: str, output_dir: str | Path, is_eligible: Callable[[FoundRun], bool] = lambda _: True
) -> Path:
    """Return the eligible run that `best:TASK` names. Any other text is a path."""
    if not text.startswith(BEST):
        return as_path(text)
    runs = find_runs([output_dir])
    listing = Listing(list(filter(is_eligible, runs)))  # with the trials, as `synvec runs` has it
    listing.keep([found for found in listing.runs if found.is_candidate])
    task = text.removeprefix(BEST).removesuffix("/score")
    scored = [
        name for name in listing.titles if any(line.get(name) is not None for line in listing.lines)
    ]
    if task not in scored:
        others = f"They have scores on: {', '.join(scored)}" if scored else "Score some first"
        raise SynvecError(f"{text}: no run in {output_dir} has a score on {task}. {others}.")
    listing.sort(task)
    best = listing.lines[0]
    log.info(f"{text} is {best['run']}, with {best[task]:.3f} on {listing.titles[task]}.")
    unranked = [line for line in listing.lines if line.get(task) is None]
    if tests := {name for line in unranked for name in line if name.startswith(f"{task} (")}:
        log.warning(f"It was not compared with the runs that have {', '.join(sorted(tests))}.")
    return Path(best["run"])
