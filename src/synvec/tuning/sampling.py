"""Asking Optuna for trials, for `tune` and for `-m` alike. Ranges are in Hydra's sweep syntax."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import optuna
from hydra.core.override_parser.types import IntervalSweep, Override, RangeSweep, Transformer
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from synvec.config.quoting import each_key_once, parsed
from synvec.errors import SynvecError

Ranges = dict[str, BaseDistribution]


def open_study(storage: Any, name: str | None, direction: Any) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    return optuna.create_study(
        storage=storage, study_name=name, direction=direction, load_if_exists=True
    )


def ask(
    study: optuna.Study, ranges: Ranges, sampler: Callable[..., Any], seed: int | None
) -> optuna.Trial:
    """Draw a trial. Its number enters the seed, so no restart or other process draws it again."""
    is_grid = getattr(sampler, "func", None) is optuna.samplers.GridSampler  # its seed is its order
    if seed is not None and not is_grid:
        seed = hash((seed, len(study.get_trials(deepcopy=False)))) % 2**32
    study.sampler = sampler(seed=seed)
    return study.ask(ranges)


def split_ranges(overrides: Iterable[str]) -> tuple[Ranges, list[str]]:
    """Split overrides into the ranges of those that sweep, and those that give one value."""
    ranges = {}
    fixed = []
    for line in each_key_once(overrides):
        override = parsed(line)
        if override.is_sweep_override():
            ranges[override.get_key_element()] = _distribution(override)
        else:
            fixed.append(line)
    return ranges, fixed


def grid_of(overrides: Iterable[str]) -> dict[str, list[Any]]:
    """Return the values of each key that sweeps, as Hydra's own sweeper would list them."""
    grid = {}
    for override in map(parsed, each_key_once(overrides)):
        key = override.get_key_element()
        if override.is_interval_sweep():
            raise SynvecError(f"A grid cannot hold the interval of {key}. Use choice or range.")
        if override.is_sweep_override():
            grid[key] = list(override.sweep_iterator(Transformer.encode))
    return grid


def _distribution(override: Override) -> BaseDistribution:
    sweep = override.value()
    try:
        if isinstance(sweep, IntervalSweep):
            return _numbers(sweep.start, sweep.end, log="log" in sweep.tags)
        if isinstance(sweep, RangeSweep) and not sweep.shuffle:
            with warnings.catch_warnings(action="ignore"):  # that the steps miss the range's end
                return _numbers(sweep.start, sweep.stop, step=sweep.step)
        choices: list[Any] = list(override.sweep_iterator(Transformer.encode))
        return CategoricalDistribution(choices)
    except ValueError as error:
        raise SynvecError(f"{override.input_line} is no range to search: {error}") from error


def _numbers(low: Any, high: Any, *, log: bool = False, step: Any = None) -> BaseDistribution:
    """Return a range with both of its ends, of whole numbers if all that is given is whole."""
    if all(isinstance(number, int) for number in (low, high, step or 1)):
        return IntDistribution(low, high, log=log, step=step or 1)
    return FloatDistribution(low, high, log=log, step=step)
