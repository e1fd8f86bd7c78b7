"""Search for the vectors that are best at a task, within a time budget."""

import time

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from synvec.config.composing import Invocation
from synvec.runs.directory import Run
from synvec.tuning.search import Search
from synvec.tuning.trials import Command


def run(config: DictConfig, invocation: Invocation) -> Run:
    started = time.time()
    if HydraConfig.initialized() and not invocation.is_one_of_many:
        started -= time.process_time()  # the imports count too
    return Search(config, Command(invocation), started).run()
