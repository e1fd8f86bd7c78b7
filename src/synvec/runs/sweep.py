"""A multirun's account of its jobs, which may run in other processes or on other machines."""

import logging
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from omegaconf import DictConfig

from synvec.disk.files import read_json, write_json
from synvec.errors import counted
from synvec.runs.printing import printable

FORMAT_VERSION = 1
_CHATTY = [logging.getLogger(f"synvec.{name}") for name in ("runs", "tasks")]


def in_sweep() -> bool:
    return HydraConfig.initialized() and HydraConfig.get().mode == RunMode.MULTIRUN


@contextmanager
def brief_jobs() -> Iterator[None]:
    """Within it a job says that it trains, and warns, but prints no summary."""
    levels = {logger: logger.level for logger in _CHATTY}
    for logger in levels:
        logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


def is_brief() -> bool:
    return _CHATTY[0].level == logging.WARNING


def announce_job(news: str = "") -> None:
    """One line: the job's number, the values that the sweep chose for it, and the `news`."""
    hydra = HydraConfig.get()
    # Hydra respells values, so an argument that cannot be a sweep is known by its key.
    fixed = {*sys.argv, *(x.partition("=")[0] for x in sys.argv if not {",", "("} & set(x))}
    chosen = [o for o in hydra.overrides.task if not {o, o.partition("=")[0]} & fixed]
    line = " ".join([f"#{hydra.job.num}", *chosen]) + (f": {news}" if news else "")
    print(printable(line), file=sys.stderr, flush=True)


def record_outcome(run: Path | None, error: str | None, objective: float | None = None) -> None:
    """Note how this job of a multirun ended, in the sweep's folder."""
    hydra = HydraConfig.get()
    outcome = {
        "format_version": FORMAT_VERSION,
        "job": hydra.job.num,
        "overrides": list(hydra.overrides.task),
        "run": run and str(run),
        "error": error,
        "objective": objective,
    }
    write_json(Path(hydra.sweep.dir) / f"job-{hydra.job.num}.json", outcome)


class Sweep(Callback):
    """Hydra tells a callback where the sweep's folder is, and nobody else."""

    folder: Path | None = None
    objective: str | None = None
    minimizes = False

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        Sweep.folder = Path(config.hydra.sweep.dir)
        Sweep.objective = config.get("objective")
        Sweep.minimizes = "minimize" in str(config.hydra.sweeper.get("direction"))


def outcomes() -> list[dict[str, Any]]:
    """Those of the multirun that this process started, by job."""
    files = Sweep.folder.glob("job-*.json") if Sweep.folder else []
    return sorted((read_json(file, FORMAT_VERSION) for file in files), key=lambda o: o["job"])


def summarize() -> int:
    """Print how the multirun went, if there was one, and return the number of failed jobs."""
    jobs, Sweep.folder = outcomes(), None
    failed, runs = [job for job in jobs if job["error"]], {job["run"] for job in jobs} - {None}
    lines = [f"  #{job['job']} {' '.join(job['overrides'])}\n     {job['error']}" for job in failed]
    if offline := [run for run in runs if any(Path(run).glob("wandb/offline-run-*"))]:
        folders = f"{shlex.quote(str(Path(offline[0]).parent))}/*/wandb/offline-run-*"
        lines.append(f"W&B ran offline. To upload: wandb login; wandb sync {folders}")
    if jobs:
        finished = f"{len(jobs) - len(failed)} finished"
        finished += f" in {counted(len(runs), 'run')}" if runs else ""
        total = f"\nSweep of {counted(len(jobs), 'job')}: {finished}, {len(failed)} failed."
        print(total, *lines, sep="\n", file=sys.stderr)
    return len(failed)
