"""Join the vectors of some runs or files, and score the result."""

from omegaconf import DictConfig

from synvec.config.composing import Invocation
from synvec.jobs import steps
from synvec.runs.directory import Run


def run(config: DictConfig, invocation: Invocation) -> Run:
    return steps.combine(config, invocation)
