"""A multirun's jobs, which may run in other processes or on other machines, and their ranking."""

import shlex
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from synvec.disk.files import read_json, write_json
from synvec.errors import counted
from synvec.runs.printing import printable

FORMAT_VERSION = 1
_RANKED_JOBS = 20
_started: list["Multirun"] = []  # the command line's multirun, once Hydra has begun it


def record_outcome(
    run: Path | None, error: str | None, objective: float | None = None, task: str | None = None
) -> None:
    """Note how this job of a multirun ended, and its first task, in the sweep's folder."""
    hydra = HydraConfig.get()
    outcome = {
        "format_version": FORMAT_VERSION,
        "job": hydra.job.num,
        "overrides": list(hydra.overrides.task),
        "run": run and str(run),
        "error": error,
        "objective": objective,
        "task": task,
    }
    write_json(Path(hydra.sweep.dir) / f"job-{hydra.job.num}.json", outcome)


@dataclass(frozen=True)
class Multirun:
    folder: Path
    objective: str | None = None
    minimizes: bool = False

    def report(self) -> int:
        """Rank the runs, say how the jobs went, and return the number that failed."""
        files = self.folder.glob("job-*.json")
        jobs = sorted((read_json(file, FORMAT_VERSION) for file in files), key=lambda o: o["job"])
        if jobs:
            self._print_ranking(jobs)
            _print_summary(jobs)
        return sum(bool(job["error"]) for job in jobs)

    def _print_ranking(self, outcomes: list[dict[str, Any]]) -> None:
        """Rank the runs by the objective, or else by the first task."""
        from synvec.runs.finding import find_runs
        from synvec.runs.listing import Listing

        jobs = {job["run"]: job for job in reversed(outcomes) if job["run"]}
        runs = find_runs(run for run in jobs if Path(run, "run.json").exists())
        if not runs:
            return
        listing = Listing(runs)
        for line in listing.lines:
            line |= {key: jobs[line["run"]][key] for key in ("job", "objective")}
        tasks = (job["task"] for job in outcomes if job["task"] in listing.titles)
        by = self.objective or next(tasks, None)
        if self.objective:
            sign = 1 if self.minimizes or "loss" in self.objective else -1
            listing.lines.sort(key=lambda line: sign * line["objective"])
        elif by:
            listing.sort(by)
        title = counted(len(runs), "run")
        if len(runs) > _RANKED_JOBS:
            title = f"The best {_RANKED_JOBS} of {title}"
        print(f"\n{title}, by {by}:" if by else f"\n{title}:")
        print(listing.table(_RANKED_JOBS, ["objective", "job"] if self.objective else ["job"]))
        if by:
            best = listing.lines[0]
            print(printable(f"The best is job #{best['job']}: {best['run']}"), flush=True)


def report_multirun() -> bool:
    """Report on the multirun if there is one, and tell whether any of its jobs failed."""
    return bool(_started and _started.pop().report())


class Sweep(Callback):
    """Notes each multirun. Hydra tells only a callback where its folder is."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        minimizes = "minimize" in str(config.hydra.sweeper.get("direction"))
        _started.append(Multirun(Path(config.hydra.sweep.dir), config.get("objective"), minimizes))


def _print_summary(jobs: list[dict[str, Any]]) -> None:
    failed = [job for job in jobs if job["error"]]
    runs = {job["run"] for job in jobs} - {None}
    finished = f"{len(jobs) - len(failed)} finished"
    if runs:
        finished += f" in {counted(len(runs), 'run')}"
    lines = [f"\nSweep of {counted(len(jobs), 'job')}: {finished}, {len(failed)} failed."]
    lines += [f"  #{j['job']} {' '.join(j['overrides'])}\n     {j['error']}" for j in failed]
    lines += upload_advice(map(Path, runs))
    print(printable("\n".join(lines), keep="\n"), file=sys.stderr)


def upload_advice(runs: Iterable[Path]) -> list[str]:
    """Return a line on how to upload, for each folder in which some of the runs logged offline."""
    logs = "wandb/offline-run-*"
    folders = {shlex.quote(str(run.absolute().parent)) for run in runs if any(run.glob(logs))}
    return [f"W&B ran offline. To upload: wandb login; wandb sync {x}/*/{logs}" for x in folders]
