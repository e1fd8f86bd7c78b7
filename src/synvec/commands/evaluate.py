"""Score the vectors of a run or a file."""

from omegaconf import DictConfig

from synvec import jobs
from synvec.runs.directory import Run
from synvec.vectors.word_vectors import WordVectors


def run(config: DictConfig, vectors: WordVectors | None = None) -> Run:
    return jobs.evaluate(config, vectors)
