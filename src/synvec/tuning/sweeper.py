"""What `hydra/sweeper=optuna` does. Its keys are those of conf/hydra/sweeper/optuna.yaml."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import optuna
from hydra.core.utils import JobReturn, JobStatus
from hydra.plugins.launcher import Launcher
from hydra.utils import get_method
from omegaconf import DictConfig, OmegaConf
from optuna.trial import TrialState

from synvec.config.building import build, settings
from synvec.errors import SynvecError, check_choice, check_integer, check_number
from synvec.runs.printing import printable
from synvec.tuning.sampling import ask, grid_of, open_study, split_ranges


def sweep(config: DictConfig, launcher: Launcher, arguments: list[str]) -> None:
    """Draw the trials, launch them a few at a time, and print the best."""
    keys = config.hydra.sweeper
    if not config.get("objective"):
        raise SynvecError("Optuna needs a figure to optimize, such as objective=men/score.")
    _check(keys)
    overrides = _overrides(keys.params or {}) + arguments
    ranges, fixed = split_ranges(overrides)
    n_trials = keys.n_trials
    sampler = build(settings(keys.sampler) | {"_partial_": True})
    if sampler.func is optuna.samplers.GridSampler:
        grid = grid_of(overrides)
        sampler = partial(sampler, grid)
        n_trials = min(n_trials, prod(map(len, grid.values())))
    study = open_study(keys.storage, keys.study_name, keys.direction)
    for first in range(0, n_trials, keys.n_jobs):
        count = min(keys.n_jobs, n_trials - first)
        trials = [ask(study, ranges, sampler, keys.sampler.get("seed")) for _ in range(count)]
        if keys.custom_search_space:
            for trial in trials:
                get_method(keys.custom_search_space)(config, trial)
        jobs = [_overrides(trial.params) + fixed for trial in trials]
        _tell(study, trials, launcher.launch(jobs, initial_job_idx=first), keys.max_failure_rate)
    _report_best(study, config)


def _overrides(params: Any) -> list[str]:
    return [f"{key}={value}" for key, value in params.items()]


def _check(keys: DictConfig) -> None:
    check_choice("hydra.sweeper.direction", keys.direction, ("minimize", "maximize"))
    check_integer("hydra.sweeper.n_trials", keys.n_trials)
    check_integer("hydra.sweeper.n_jobs", keys.n_jobs)
    check_number("hydra.sweeper.max_failure_rate", keys.max_failure_rate)


def _tell(
    study: optuna.Study, trials: list[optuna.Trial], jobs: Sequence[JobReturn], tolerated: float
) -> None:
    """Give Optuna the jobs' results, and raise if more than the `tolerated` share failed."""
    for trial, job in zip(trials, jobs, strict=True):
        with suppress(RuntimeError):  # at its last point, a grid tries to stop `Study.optimize`
            if job.status == JobStatus.COMPLETED:
                study.tell(trial, job.return_value)
            else:
                study.tell(trial, state=TrialState.FAIL)
    failed = [job for job in jobs if job.status != JobStatus.COMPLETED]
    if len(failed) > tolerated * len(jobs):
        print("The search ends here: see hydra.sweeper.max_failure_rate.", file=sys.stderr)
        _ = failed[0].return_value  # raises the job's error


def _report_best(study: optuna.Study, config: DictConfig) -> None:
    if not study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]):
        raise SynvecError("Every trial failed.")
    best = study.best_trial
    results = {"name": "optuna", "best_params": best.params, "best_value": best.value}
    OmegaConf.save(results, Path(config.hydra.sweep.dir) / "optimization_results.yaml")
    chosen = printable(" ".join(_overrides(best.params)))
    print(f"\nThe best trial is #{best.number}, with {config.objective} {best.value:.3f}: {chosen}")
