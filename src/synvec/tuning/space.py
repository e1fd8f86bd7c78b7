"""A search space: recipes to start from, and ranges by which to change them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from optuna.distributions import CategoricalDistribution

from synvec.config.quoting import keep_as_typed, key_of, literal
from synvec.errors import SynvecError
from synvec.tuning.sampling import Ranges, parsed, split_ranges

Setting = list[str]  # the overrides that a search adds to those that the user typed
Compose = Callable[[Setting], DictConfig]
RECIPE = "recipe"  # Optuna's name for the choice among the recipes
_NOT_SEARCHED = ("task", "seed", "shared_with")  # they change the measure, and not the vectors


@dataclass(frozen=True)
class Space:
    recipes: list[Setting]
    ranges: Ranges
    fixed: Setting  # the params that have one value
    is_strict: bool = True  # a user's space is; the default one makes way for any model

    @classmethod
    def read(cls, file: Path, is_strict: bool = True) -> "Space":
        try:
            match yaml.safe_load(file.read_bytes()):
                case dict(parts) if parts and parts.keys() <= {"recipes", "params"}:
                    space = cls._of(parts.get("recipes") or [[]], parts.get("params") or {})
                    return replace(space, is_strict=is_strict)
        except (OSError, yaml.YAMLError, HydraException) as error:
            raise SynvecError(f"Cannot read the search space {file}: {error}") from error
        raise SynvecError(f"The search space {file} must hold `recipes`, `params` or both, only.")

    @classmethod
    def _of(cls, recipes: Any, params: Any) -> "Space":
        if not isinstance(recipes, list) or not isinstance(params, dict):
            raise SynvecError("A search space's `recipes` are a list, and its `params` a mapping.")
        lists = [keep_as_typed(map(str, x if isinstance(x, list) else [x])) for x in recipes]
        for override in (override for recipe in lists for override in recipe):
            parsed(override)
        lines = keep_as_typed(f"{key}={_in_sweep_syntax(x)}" for key, x in params.items())
        return cls(lists, *split_ranges(lines))

    def without(self, typed: Iterable[str]) -> "Space":
        """Less the keys that the user has set. An experiment sets the model, so they go as one."""
        taken = set(map(key_of, typed))
        if taken & {"model", "experiment"}:
            taken |= {"model", "experiment"}
        recipes = [[o for o in recipe if key_of(o) not in taken] for recipe in self.recipes]
        return Space(
            [list(recipe) for recipe in dict.fromkeys(map(tuple, recipes))],
            {key: values for key, values in self.ranges.items() if key_of(key) not in taken},
            [override for override in self.fixed if key_of(override) not in taken],
            self.is_strict,
        )

    def without_trees(self) -> "Space":
        contexts = self.ranges.get("context")
        others = [name for name in getattr(contexts, "choices", ()) if name != "deps"]
        kept = {"context": CategoricalDistribution(others)} if others else {}
        return replace(self, ranges=self.ranges | kept)

    def suited(self, compose: Compose) -> "Space":
        """Less the default ranges that no recipe has a key for, which would only be noise."""
        configs = [] if self.is_strict else list(map(compose, self.recipes))
        idle = [k for k in self.ranges if is_value(k) and not any(has_key(c, k) for c in configs)]
        return self if self.is_strict else self.without(idle)

    def check(self, compose: Compose) -> None:
        """Refuse an option that does not exist, and a key that no model of the space has."""
        if not self.is_strict:
            return
        options = [[f"{key}={x}"] for key in self.ranges for x in self._options(key)]
        fixed = [override for override in self.fixed if not is_value(override)]
        configs = [compose([*recipe, *fixed]) for recipe in self.recipes]
        configs += [compose([*self.recipes[0], *fixed, *option]) for option in options]
        for key in [*self.ranges, *(override.partition("=")[0] for override in self.fixed)]:
            if key_of(key).partition(".")[0] in _NOT_SEARCHED:
                raise SynvecError(f"A search space cannot hold {key}. Set it in the command.")
            if is_value(key) and not any(has_key(config, key) for config in configs):
                raise SynvecError(
                    f"The search space has the key {key}, which none of its models has. "
                    "`synvec train --help` lists the keys."
                )

    @property
    def distributions(self) -> Ranges:
        names = [" ".join(recipe) for recipe in self.recipes]
        return {RECIPE: CategoricalDistribution(names)} | self.ranges

    def setting(self, params: dict[str, Any], compose: Compose) -> Setting:
        """The overrides for what Optuna drew, less the keys that do not suit this model."""
        recipe = next(each for each in self.recipes if " ".join(each) == params[RECIPE])
        drawn = [*self.fixed, *(f"{key}={_written(params[key])}" for key in self.ranges)]
        changed = {key_of(override) for override in drawn}
        chosen = [*(override for override in recipe if key_of(override) not in changed), *drawn]
        config = compose([override for override in chosen if not is_value(override)])
        return [o for o in chosen if not is_value(o) or self._suits(config, key_of(o))]

    def _suits(self, config: DictConfig, key: str) -> bool:
        """A default range that misses a model's own value, as WON's rate, is not for that model."""
        own, values = OmegaConf.select(config, key), self.ranges.get(key)
        if self.is_strict or not hasattr(values, "low"):
            return has_key(config, key)
        return _nearest(own, values) == own

    def params(self, recipe: Setting, compose: Compose) -> dict[str, Any]:
        """The point of the space that is nearest to a recipe, so that Optuna learns from it."""
        config = compose(recipe)
        named = {key_of(override): override.partition("=")[2] for override in recipe}
        own = {k: OmegaConf.select(config, k) if is_value(k) else named.get(k) for k in self.ranges}
        nearest = {key: _nearest(value, self.ranges[key]) for key, value in own.items()}
        return {RECIPE: " ".join(recipe)} | nearest

    def _options(self, key: str) -> list[Any]:
        values: Any = self.ranges[key]
        return [] if is_value(key) else getattr(values, "choices", None) or [values.low]


def is_value(override: str) -> bool:
    """Whether it plainly sets a value within a node, where others may choose a config file."""
    return "." in key_of(override) and not override.startswith(("+", "~"))


def has_key(config: DictConfig, key: str) -> bool:
    return OmegaConf.select(config, key, default=...) is not ...


def _in_sweep_syntax(value: Any) -> str:
    if isinstance(value, list):
        return f"choice({','.join(map(literal, value))})"
    if isinstance(value, dict):
        raise SynvecError(f"A search space takes dotted keys and Hydra's sweeps; got {value}.")
    return value if isinstance(value, str) else literal(value)


def _written(value: Any) -> str:
    """Three digits are as good as seventeen, and make a command that can be read."""
    if isinstance(value, float):
        return str(float(f"{value:.3g}"))
    return value if isinstance(value, str) else literal(value)


def _nearest(value: Any, values: Any) -> Any:
    if isinstance(values, CategoricalDistribution):
        return value if value in values.choices else values.choices[0]
    within = min(max(value, values.low), values.high) if type(value) in (int, float) else values.low
    step = values.step
    return values.low + round((within - values.low) / step) * step if step else within
