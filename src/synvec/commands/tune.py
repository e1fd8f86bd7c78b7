"""Search for the vectors that are best at a task, within a time budget."""

import time

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from synvec.config.composing import Invocation
from synvec.jobs.shared_keys import check_shared_keys
from synvec.runs.directory import Run


def run(config: DictConfig, invocation: Invocation) -> Run:
    started = time.time()
    if HydraConfig.initialized() and not invocation.is_one_of_many:
        started -= time.process_time()  # the imports count too
    check_shared_keys(config)
    from synvec.tuning.search import Search  # only now, since torch takes seconds to load

    return Search(config, invocation, started).run()
