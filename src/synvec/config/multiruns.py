"""What the jobs of one multirun share: its name, what it varies, and the keys of its models."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from synvec.config.building import flattened
from synvec.config.composing import Invocation, compose_with_hydra_node
from synvec.config.quoting import key_of, parsed

_MODEL_GROUPS = ("experiment", "model", "data", "optimizer")  # a model chooses the last two
_DECLARED = "hydra/model_keys"


class MultirunPlan:
    """Takes the overrides as they were typed, with their sweeps, and the folder of `-cd`."""

    def __init__(self, config_name: str, typed: Sequence[str], folder: str | None = None) -> None:
        self._compose = partial(compose_with_hydra_node, config_name, folder=folder)
        self._overrides = list(typed)
        if folder:
            with suppress(HydraException, OmegaConfBaseException):  # Hydra reports it later
                params = self._compose([]).hydra.sweeper.get("params") or {}
                self._overrides[:0] = [f"{key}={values}" for key, values in params.items()]
        self.name = f"multirun-{datetime.now():%Y-%m-%d_%H-%M}-{secrets.token_hex(2)}"
        is_swept = {key_of(o): parsed(o).is_sweep_override() for o in self._overrides}
        self._fixed = {key for key in is_swept if not is_swept[key]}
        has_several_models = any(map(is_swept.get, _MODEL_GROUPS))
        self._models = self._keys_by_model() if has_several_models else {}
        named = {o.partition("=")[0] for o in self._overrides if o.startswith(_MODEL_GROUPS)}
        self._model_keys = named & set().union(*self._models.values())

    def declare_model_keys(self) -> list[str]:
        """Return the overrides with which Hydra's sweepers accept each model's keys in any job."""
        if not self._model_keys:
            return []
        node = OmegaConf.from_dotlist([f"{key}=???" for key in self._model_keys])
        ConfigStore.instance().store("all", node, _DECLARED, package="_global_")
        return [f"+{_DECLARED}=all"]

    def own_overrides(self, job: Sequence[str]) -> list[str]:
        """Return a job's overrides, less those for keys that only other models have."""
        foreign = self._model_keys - self._models.get(_model_of(job), self._model_keys)
        return [override for override in job if key_of(override) not in foreign]

    def mark(self, invocation: Invocation) -> Invocation:
        """Return a job's invocation with the multirun's name, and the values that it varies."""
        varied = [o.lstrip("+") for o in invocation.overrides if key_of(o) not in self._fixed]
        return replace(invocation, multirun=self.name, varied=varied)

    def known_keys(self) -> list[str]:
        """Return the keys that any of the command's models accepts."""
        return sorted(set().union(*self._keys_by_model().values()))

    def _keys_by_model(self) -> dict[frozenset[str], set[str]]:
        choices = [o for o in self._overrides if key_of(o) in (*_MODEL_GROUPS, "hydra.searchpath")]
        keys = {}
        with suppress(HydraException):  # Hydra reports a wrong choice later
            for job in jobs_of(choices):
                flat = flattened(OmegaConf.to_container(self._compose(job)))
                keys[_model_of(job)] = {key for key in flat if not key.startswith("hydra.")}
        return keys


def jobs_of(overrides: Sequence[str]) -> list[list[str]]:
    """Return the overrides of each job of a grid."""
    return BasicSweeper.split_arguments(list(map(parsed, overrides)), max_batch_size=None)[0]


def _model_of(job: Sequence[str]) -> frozenset[str]:
    return frozenset(override for override in job if key_of(override) in _MODEL_GROUPS)
