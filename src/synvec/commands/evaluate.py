"""Score the vectors of a run or a file."""

from omegaconf import DictConfig

from synvec.config.composing import Invocation
from synvec.errors import SynvecError
from synvec.jobs.assembly import job_without_corpus
from synvec.jobs.job import Job
from synvec.jobs.pipeline import run_job
from synvec.runs.best import reference_to
from synvec.runs.directory import Run
from synvec.sources.given import Given
from synvec.vectors.loading import as_word_vectors


def run(config: DictConfig, invocation: Invocation, vectors: object = None) -> Run:
    """`vectors` is an object in memory, which takes the place of the key of that name."""
    if not config.get("task"):
        raise SynvecError("There is no task to run. Add one, such as 'task=[ws353,google]'.")

    def make_job() -> Job:
        reference = reference_to(str(config.vectors), config)
        given = reference.vectors if vectors is None else as_word_vectors(vectors)
        return job_without_corpus(config, invocation, Given(given, reference.path), reference)

    return run_job(config, invocation, make_job)
