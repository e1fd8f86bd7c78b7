"""Score the vectors of a run or a file."""

from omegaconf import DictConfig

from synvec import jobs
from synvec.runs.directory import Run


def run(config: DictConfig, vectors: object = None) -> Run:
    return jobs.evaluate(config, vectors)
