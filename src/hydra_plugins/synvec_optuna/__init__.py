"""synvec's Optuna sweeper. Hydra takes a sweeper from this namespace only.

Every Hydra app imports this module, so it imports nothing of synvec's until a sweep starts.
"""

from typing import Any

from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class OptunaSweeper(Sweeper):
    def __init__(self, **_: Any) -> None:
        pass  # `sweep` reads the keys from the config

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self._config = config
        self._launcher = Plugins.instance().instantiate_launcher(
            hydra_context, task_function, config
        )

    def sweep(self, arguments: list[str]) -> None:
        from synvec.tuning.sweeper import sweep

        sweep(self._config, self._launcher, arguments)
