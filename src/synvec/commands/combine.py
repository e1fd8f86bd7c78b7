"""Join the vectors of some runs or files, and score the result."""

from omegaconf import DictConfig

from synvec.config.composing import Invocation
from synvec.jobs.importing import import_for_good
from synvec.runs.directory import Run


def run(config: DictConfig, invocation: Invocation) -> Run:
    return import_for_good("synvec.jobs.steps").combine(config, invocation)
