"""synvec's Optuna sweeper. Hydra takes a sweeper from this namespace only.

Every Hydra app imports this module, so it imports nothing of synvec's until a sweep starts.
"""

import sys
from typing import Any

from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class OptunaSweeper(Sweeper):
    def __init__(self, sampler: Any, **_: Any) -> None:
        self._sampler = sampler

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self._config = config
        self._launcher = Plugins.instance().instantiate_launcher(
            hydra_context, task_function, config
        )

    def sweep(self, arguments: list[str]) -> None:
        from synvec.tuning.sweeper import sweep

        sweep(self._config, self._sampler, self._launcher, arguments)


class OwnOptunaConfigs(SearchPathPlugin):
    """Where hydra-optuna-sweeper is installed too, Hydra would check our files by its schemas."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if sys.argv[0].startswith("synvec "):  # other apps keep that plugin
            stored = ConfigStore.instance().repo["hydra"]["sweeper"]
            stored.pop("optuna.yaml", None)
            stored.pop("sampler", None)
