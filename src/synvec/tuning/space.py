"""A search space: recipes to begin with, and ranges by which to change them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from optuna.distributions import CategoricalDistribution

from synvec.config.composing import CONF
from synvec.config.quoting import keep_as_typed, key_of, literal
from synvec.disk.files import as_path
from synvec.errors import SynvecError
from synvec.tuning.sampling import Ranges, split_ranges

Setting = list[str]  # the overrides that a search adds to those that the user typed
Compose = Callable[[Setting], DictConfig]
RECIPE = "recipe"  # the name of Optuna's parameter that chooses among the recipes
_NOT_SEARCHED = ("task", "seed", "shared_with")  # they change the measure, and not the vectors


@dataclass(frozen=True)
class Space:
    """A study is named by this class's `repr`, so renaming a field would lose stored studies."""

    recipes: list[Setting]
    ranges: Ranges
    fixed: Setting  # the params that have one value
    is_strict: bool  # a user's space is; the default one leaves out what does not suit a model

    def without(self, keys: set[str]) -> "Space":
        """Leave out some keys. An experiment sets the model, so either takes the other with it."""
        if keys & {"model", "experiment"}:
            keys = keys | {"model", "experiment"}
        recipes = (tuple(_without(keys, recipe)) for recipe in self.recipes)
        return Space(
            list(map(list, dict.fromkeys(recipes))),
            {key: self.ranges[key] for key in _without(keys, list(self.ranges))},
            _without(keys, self.fixed),
            self.is_strict,
        )

    def without_trees(self) -> "Space":
        """Leave out `deps`, unless it is the only context to choose from."""
        contexts = getattr(self.ranges.get("context"), "choices", ())
        if others := [name for name in contexts if name != "deps"]:
            return replace(self, ranges=self.ranges | {"context": CategoricalDistribution(others)})
        return self

    @property
    def distributions(self) -> Ranges:
        return {RECIPE: CategoricalDistribution(list(map(" ".join, self.recipes)))} | self.ranges

    def setting(self, params: dict[str, Any], compose: Compose) -> Setting:
        """Return the overrides for what Optuna drew, without those that do not suit the model."""
        recipe = next(each for each in self.recipes if " ".join(each) == params[RECIPE])
        drawn = [*self.fixed, *(f"{key}={_written(params[key])}" for key in self.ranges)]
        chosen = _without(set(map(key_of, drawn)), recipe) + drawn
        config = compose([override for override in chosen if not _sets_value(override)])
        return [o for o in chosen if not _sets_value(o) or self._suits(config, key_of(o))]

    def params(self, recipe: Setting, compose: Compose) -> dict[str, Any]:
        """Return the point of the space that is nearest to a recipe, for Optuna to learn from."""
        config = compose(recipe)
        options = {key_of(override): override.partition("=")[2] for override in recipe}
        params = {RECIPE: " ".join(recipe)}
        for key, values in self.ranges.items():
            own = OmegaConf.select(config, key) if _sets_value(key) else options.get(key)
            params[key] = _nearest(own, values)
        return params

    def _suits(self, config: DictConfig, key: str) -> bool:
        """Tell whether a model has a key and, in the default space, a value within its range."""
        values = self.ranges.get(key)
        if self.is_strict or not hasattr(values, "low"):
            return _has_key([config], key)
        own = OmegaConf.select(config, key)
        return _nearest(own, values) == own


def search_space(file: str | None, typed_keys: set[str], compose: Compose) -> Space:
    """Read the user's space, or else the default one, without the keys that the user has typed."""
    if file is not None:
        space = _read(as_path(file), is_strict=True).without(typed_keys)
        _check(space, compose)
        return space
    space = _read(CONF / "space.yaml", is_strict=False).without(typed_keys)
    configs = list(map(compose, space.recipes))
    return space.without({key for key in space.ranges if not _has_key(configs, key)})


def _read(file: Path, is_strict: bool) -> Space:
    try:
        parts = yaml.safe_load(file.read_bytes())
        if not isinstance(parts, dict) or not parts or parts.keys() - {"recipes", "params"}:
            raise SynvecError(
                f"The search space {file} must hold `recipes`, `params` or both, only."
            )
        recipes = parts.get("recipes") or [[]]
        params = parts.get("params") or {}
        if not isinstance(recipes, list) or not isinstance(params, dict):
            raise SynvecError("A search space's `recipes` are a list, and its `params` a mapping.")
        recipes = [keep_as_typed(map(str, x if isinstance(x, list) else [x])) for x in recipes]
        sweeps = keep_as_typed(f"{key}={_in_sweep_syntax(x)}" for key, x in params.items())
        return Space(recipes, *split_ranges(sweeps), is_strict)
    except (OSError, yaml.YAMLError, HydraException) as error:
        raise SynvecError(f"Cannot read the search space {file}: {error}") from error


def _check(space: Space, compose: Compose) -> None:
    """Refuse an option that does not exist, and a key that no model of the space has."""
    fixed = [override for override in space.fixed if not _sets_value(override)]
    configs = [compose(recipe + fixed) for recipe in space.recipes]
    values: Any
    for key, values in space.ranges.items():
        if not _sets_value(key):
            for option in getattr(values, "choices", None) or [values.low]:
                configs.append(compose([*space.recipes[0], *fixed, f"{key}={option}"]))
    for override in [*space.ranges, *space.fixed]:
        key = key_of(override)
        if key.partition(".")[0] in _NOT_SEARCHED:
            raise SynvecError(f"A search space cannot hold {key}. Set it in the command.")
        if not _has_key(configs, override):
            raise SynvecError(
                f"The search space has the key {key}, which none of its models has. "
                "`synvec train --help` lists the keys."
            )


def _without(keys: set[str], overrides: list[str]) -> list[str]:
    return [override for override in overrides if key_of(override) not in keys]


def _sets_value(override: str) -> bool:
    """Tell whether an override changes a value within a node. Others may choose a config file."""
    return "." in key_of(override) and not override.startswith(("+", "~"))


def _has_key(configs: list[DictConfig], override: str) -> bool:
    """Tell whether any of the configs has the key whose value an override changes."""
    values = (OmegaConf.select(config, key_of(override), default=...) for config in configs)
    return not _sets_value(override) or any(value is not ... for value in values)


def _in_sweep_syntax(value: Any) -> str:
    if isinstance(value, list):
        return f"choice({','.join(map(literal, value))})"
    if isinstance(value, dict):
        raise SynvecError(f"A search space takes dotted keys and Hydra's sweeps; got {value}.")
    return value if isinstance(value, str) else literal(value)


def _written(value: Any) -> str:
    """Write a drawn value for an override. Three digits keep the command readable."""
    if isinstance(value, float):
        value = float(f"{value:.3g}")
    return _in_sweep_syntax(value)


def _nearest(value: Any, values: Any) -> Any:
    """Return the member of a distribution that is nearest to `value`."""
    if isinstance(values, CategoricalDistribution):
        return value if value in values.choices else values.choices[0]
    if type(value) not in (int, float):
        return values.low
    within = min(max(value, values.low), values.high)
    step = values.step
    return values.low + round((within - values.low) / step) * step if step else within
