"""Hydra's sweep syntax, such as `tag(log, interval(0.01, 0.1))`, as Optuna's distributions."""

from collections.abc import Iterable
from functools import cache
from typing import Any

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


def numbers(low: Any, high: Any, *, log: bool = False, step: Any = None) -> BaseDistribution:
    """Whole numbers if all that is given is whole. Both ends are included."""
    if all(isinstance(number, int) for number in (low, high, step or 1)):
        return IntDistribution(low, high, log=log, step=step or 1)
    return FloatDistribution(low, high, log=log, step=step)


def _distribution(override: Override) -> BaseDistribution:
    sweep = override.value()
    try:
        if isinstance(sweep, IntervalSweep):
            return numbers(sweep.start, sweep.end, log="log" in sweep.tags)
        if isinstance(sweep, RangeSweep) and not sweep.shuffle:
            return numbers(sweep.start, sweep.stop, step=sweep.step)
        choices: list[Any] = list(override.sweep_iterator(Transformer.encode))
        return CategoricalDistribution(choices)
    except ValueError as error:
        raise SynvecError(f"{override.input_line} is no range to search: {error}") from error
