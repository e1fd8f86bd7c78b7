"""Search for the vectors that are best at a task, within a time budget."""

import time

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from synvec.config.composing import Invocation
from synvec.jobs.early import check_shared_keys, found_corpus
from synvec.jobs.importing import import_for_good
from synvec.runs.directory import Run


def run(config: DictConfig, invocation: Invocation) -> Run:
    started = time.time()
    if HydraConfig.initialized() and not invocation.is_one_of_many:
        started -= time.process_time()  # the imports count too
    check_shared_keys(config)
    found_corpus(config)
    return import_for_good("synvec.tuning.search").Search(config, invocation, started).run()
