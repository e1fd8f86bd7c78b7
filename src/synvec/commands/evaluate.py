"""Score the vectors of a run or a file."""

from omegaconf import DictConfig

from synvec.config.composing import Invocation
from synvec.jobs import steps
from synvec.runs.directory import Run


def run(config: DictConfig, invocation: Invocation, vectors: object = None) -> Run:
    return steps.evaluate(config, invocation, vectors)
