"""Asking Optuna for trials, for `tune` and for `-m` alike. Ranges are in Hydra's sweep syntax."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import optuna
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override, RangeSweep, Transformer
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from synvec.config.quoting import key_of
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
    """Seeded by the trial's number too, so that no restart or other process draws it again."""
    number = len(study.get_trials(deepcopy=False))
    is_grid = getattr(sampler, "func", None) is optuna.samplers.GridSampler  # its seed is its order
    study.sampler = sampler(seed=seed if seed is None or is_grid else hash((seed, number)) % 2**32)
    return study.ask(ranges)


@cache
def parsed(override: str) -> Override:
    return OverridesParser.create().parse_overrides([override])[0]


def each_key_once(overrides: Iterable[str]) -> list[str]:
    """The last override of a key stands for the earlier ones."""
    return list({key_of(override): override for override in overrides}.values())


def split_ranges(overrides: Iterable[str]) -> tuple[Ranges, list[str]]:
    """The overrides that sweep, by key, and those that give one value."""
    lines = {line: parsed(line) for line in each_key_once(overrides)}
    swept = (override for override in lines.values() if override.is_sweep_override())
    ranges = {override.get_key_element(): _distribution(override) for override in swept}
    return ranges, [line for line, override in lines.items() if not override.is_sweep_override()]


def _distribution(override: Override) -> BaseDistribution:
    sweep = override.value()
    try:
        if isinstance(sweep, IntervalSweep):
            return _numbers(sweep.start, sweep.end, log="log" in sweep.tags)
        if isinstance(sweep, RangeSweep) and not sweep.shuffle:
            return _numbers(sweep.start, sweep.stop, step=sweep.step)
        choices: list[Any] = list(override.sweep_iterator(Transformer.encode))
        return CategoricalDistribution(choices)
    except ValueError as error:
        raise SynvecError(f"{override.input_line} is no range to search: {error}") from error


def _numbers(low: Any, high: Any, *, log: bool = False, step: Any = None) -> BaseDistribution:
    """Whole numbers if all that is given is whole. Both ends are included."""
    if all(isinstance(number, int) for number in (low, high, step or 1)):
        return IntDistribution(low, high, log=log, step=step or 1)
    return FloatDistribution(low, high, log=log, step=step)
