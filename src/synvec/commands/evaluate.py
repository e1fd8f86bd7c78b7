"""Score the vectors of a run or a file."""

from omegaconf import DictConfig

from synvec.jobs import steps
from synvec.runs.directory import Run


def run(config: DictConfig, vectors: object = None) -> Run:
    return steps.evaluate(config, vectors)
