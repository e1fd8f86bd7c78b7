"""A multirun's account of its jobs, which may run in other processes or on other machines."""

import sys
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from omegaconf import DictConfig

from synvec.errors import counted
from synvec.files import read_json, write_json

FORMAT_VERSION = 1


def in_sweep() -> bool:
    return HydraConfig.initialized() and HydraConfig.get().mode == RunMode.MULTIRUN


def announce_job() -> None:
    hydra = HydraConfig.get()
    print(f"\n#{hydra.job.num} {' '.join(hydra.overrides.task)}", file=sys.stderr, flush=True)


def record_outcome(run: Path | None, error: str | None) -> None:
    """Note how this job of a multirun ended, in the sweep's folder."""
    hydra = HydraConfig.get()
    outcome = {
        "format_version": FORMAT_VERSION,
        "job": hydra.job.num,
        "overrides": list(hydra.overrides.task),
        "run": run and str(run),
        "error": error,
    }
    write_json(Path(hydra.sweep.dir) / f"job-{hydra.job.num}.json", outcome)


class Sweep(Callback):
    """Hydra tells a callback where the sweep's folder is, and nobody else."""

    folder: Path | None = None

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        Sweep.folder = Path(config.hydra.sweep.dir)


def summarize() -> int:
    """Print how the multirun went, if there was one, and return the number of failed jobs."""
    folder, Sweep.folder = Sweep.folder, None
    outcomes = [read_json(f, FORMAT_VERSION) for f in folder.glob("job-*.json")] if folder else []
    failed = sorted((o for o in outcomes if o["error"]), key=lambda outcome: outcome["job"])
    if outcomes:
        runs = len({outcome["run"] for outcome in outcomes if outcome["run"]})
        finished = f"{len(outcomes) - len(failed)} finished"
        finished += f" in {counted(runs, 'run')}" if runs else ""
        jobs = counted(len(outcomes), "job")
        print(f"\nSweep of {jobs}: {finished}, {len(failed)} failed.", file=sys.stderr)
    for outcome in failed:
        overrides = " ".join(outcome["overrides"])
        print(f"  #{outcome['job']} {overrides}\n     {outcome['error']}", file=sys.stderr)
    return len(failed)
