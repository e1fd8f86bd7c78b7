"""Join the vectors of some runs or files, and score the result."""

from omegaconf import DictConfig

from synvec.config.building import settings
from synvec.config.composing import Invocation, as_texts
from synvec.errors import SynvecError, check_integer
from synvec.jobs.assembly import job_without_corpus
from synvec.jobs.job import Job
from synvec.jobs.pipeline import run_job
from synvec.runs.best import reference_to
from synvec.runs.directory import Run
from synvec.sources.combined import Combined
from synvec.vectors.combining import check_weights


def run(config: DictConfig, invocation: Invocation) -> Run:
    return run_job(config, invocation, lambda: _job(config, invocation))


def _job(config: DictConfig, invocation: Invocation) -> Job:
    check_integer("dim", config.dim)
    parts = [reference_to(text, config) for text in as_texts(config.vectors)]
    if len(parts) < 2:
        raise SynvecError("Give two runs or files at least, as in 'vectors=[RUN,glove.txt]'.")
    weights = [1] * len(parts) if config.weights is None else settings(config.weights)
    check_weights("weights", weights if isinstance(weights, list) else [weights], len(parts))
    source = Combined(
        parts=dict(enumerate(parts, 1)),
        weights=dict(enumerate(weights, 1)),
        dim=config.dim,
        by_frequency=config.by_frequency,
    )
    return job_without_corpus(config, invocation, source, parts)
