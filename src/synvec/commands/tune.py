"""Search for the vectors that are best at a task, within a time budget."""

import time
from collections.abc import Sequence

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from synvec.commands import train
from synvec.runs.directory import Run
from synvec.runs.sweep import in_sweep
from synvec.tuning.search import Search
from synvec.tuning.trials import Command


def run(config: DictConfig, overrides: Sequence[str] | None = None) -> Run:
    started, config_name = time.time(), "tune"
    if overrides is None:  # from the command line, perhaps with a config file of the user's
        hydra = HydraConfig.get()
        overrides, config_name = hydra.overrides.task, str(hydra.job.config_name)
        started -= 0 if in_sweep() else time.process_time()  # the imports count too
    return Search(config, Command(config_name, list(overrides), train.run), started).run()
