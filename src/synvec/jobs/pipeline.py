"""The one pipeline of `train`, `combine` and `evaluate`: find the run, make its vectors, score."""

import gc
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import setup_globals
from omegaconf import DictConfig
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger

from synvec.config.building import build, parameters_of, settings, target_of
from synvec.config.composing import Invocation, resolved
from synvec.jobs import assembly
from synvec.jobs.job import Job, run_of
from synvec.jobs.references import model_references
from synvec.jobs.scoring import Scoring
from synvec.jobs.shared_keys import check_shared_keys
from synvec.runs.directory import Run
from synvec.runs.history import History
from synvec.runs.printing import show_messages
from synvec.runs.record import Record
from synvec.runs.summary import print_summary
from synvec.vectors.reference import Reference
from synvec.vectors.word_vectors import digest_vectors

log = logging.getLogger(__name__)


def train(config: DictConfig, invocation: Invocation, callbacks: Sequence[Callback] = ()) -> Run:
    return run_job(config, invocation, partial(assemble, config, invocation, callbacks))


def assemble(config: DictConfig, invocation: Invocation, callbacks: Sequence[Callback] = ()) -> Job:
    """Build a training job's parts, after training any prerequisite runs."""
    check_shared_keys(config)
    references = model_references(config, invocation, train)
    return assembly.training_job(config, invocation, references, callbacks)


def run_job(config: DictConfig, invocation: Invocation, make_job: Callable[[], Job]) -> Run:
    """Make the job's vectors unless its run has them, and compute the results that are missing."""
    scoring = Scoring(config, invocation)  # first, since `make_job` may take long
    logs = Logs(config, invocation)
    job = make_job()
    with job.cluster.job(), _keeping_torch_threads():
        started = time.perf_counter()
        job.read_corpus()
        scoring.check_unseen(job.provenance)
        run = run_of(job.record, job.runs)
        if not run.has_vectors:
            if job.record.processes > 1 and not job.cluster.is_launched:
                _launch_ranks(config, invocation, job)
                return run
            job.prepare_source()
        if job.cluster.rank > 0:
            if not run.has_vectors:
                job.source.train(run)
            return run
        with logs.recording(run, job.record, job.config) as loggers:
            is_new = not run.has_vectors  # a twin may have made them while we waited for the lock
            _describe(job, run, invocation)
            if is_new:
                _make_vectors(job, run, [logs.history, *loggers], started)
            elif job.source.needs is not None:
                log.info(f"{run.path.name} is already trained.")
            del job.source
            if is_new:
                gc.collect()  # the tables may take gigabytes, and the Trainer holds them in a cycle
            _score(run, scoring, logs, loggers, is_new)
    return run


def score(run: Run, config: DictConfig, invocation: Invocation) -> None:
    """Add results to a finished run, whatever command made it."""
    scoring = Scoring(config, invocation)
    logs = Logs(config, invocation)
    with logs.recording(run, run.read()[0], resolved(config)) as loggers, _keeping_torch_threads():
        _score(run, scoring, logs, loggers, is_new=True)


class Logs:
    """The history that every run keeps, and any logger of Lightning's that the user adds."""

    def __init__(self, config: DictConfig, invocation: Invocation) -> None:
        self.invocation = invocation
        self._node = settings(config.logger)
        self._is_history = issubclass(target_of(self._node), History)
        self.history: History = build(self._node) if self._is_history else History()

    @contextmanager
    def recording(self, run: Run, record: Record, config: dict[str, Any]) -> Iterator[list[Logger]]:
        """Be the run's only writer, with its history open. Yield the further loggers."""
        wait = self.invocation.is_one_of_many  # a grid may hold a run twice
        with run.writing(record, config, wait):
            self.history.open(run, self.invocation)
            try:
                yield [] if self._is_history else [self._lightning_logger(run)]
            except BaseException as error:
                self.history.close(succeeded=not run.is_failed_by(error))
                raise
            self.history.close(succeeded=True)

    def _lightning_logger(self, run: Run) -> Logger:
        if "save_dir" in parameters_of(target_of(self._node)) and not self._node.get("save_dir"):
            return build(self._node, save_dir=str(run.path))
        return build(self._node)


def _describe(job: Job, run: Run, invocation: Invocation) -> None:
    """Note what is known about the run before any work."""
    with run.editing() as state:
        state.teachers |= job.provenance.teachers
        job.source.describe(state)
        # A run that the user asks for is no trial, unless a search has chosen its short length.
        is_users = invocation.study is None and state.trial != "short trial"
        if is_users or (invocation.study and not run.has_vectors):
            state.study = invocation.study
            state.trial = invocation.trial


def _make_vectors(job: Job, run: Run, loggers: list[Logger], job_started: float) -> None:
    started = time.perf_counter()
    with run.editing() as state:
        state.timings["prepare"] = started - job_started
        state.hardware["threads"] = job.threads
        if job.source.needs is not None:
            corpus = job.encoded
            state.data["corpus"] = corpus.key
            state.data["tokens"] = corpus.n_tokens
            state.data["sentences"] = corpus.n_sentences
            size = f"{corpus.n_tokens:,} tokens, {len(corpus.vocabulary):,} words"
            log.info(f"Training {run.path.name} ({size}; path: {state.path})")
    job.source.train(run, loggers)
    vectors = job.source.word_vectors()
    seconds = time.perf_counter() - started
    vectors = job.postprocess(replace(vectors, provenance=vectors.provenance | job.provenance))
    with run.editing() as state:
        if job.source.needs is not None:
            state.timings.setdefault("train", seconds)  # gradient training has timed itself
        state.data["words"] = len(vectors)
        state.vectors_digest = digest_vectors(vectors)
    vectors.save(run.path / "vectors")  # last, since it marks the training as done


def _score(run: Run, scoring: Scoring, logs: Logs, loggers: list[Logger], is_new: bool) -> None:
    """Compute the missing results, and show the run in its logs and on the terminal."""
    vectors = run.vectors
    is_new |= scoring.score(run, vectors, loggers)
    with run.editing() as state:
        state.timings["evaluate"] = sum(result["seconds"] for result in run.results.values())
    logs.history.report(vectors, is_new)
    if not logs.invocation.is_one_of_many and not logs.invocation.is_prerequisite:
        print_summary(run, vectors, scoring.tasks.keys() - scoring.failures.keys())
    scoring.raise_failures(run)


def _launch_ranks(config: DictConfig, invocation: Invocation, job: Job) -> None:
    """Have new processes do this very job, with the references that it has resolved."""
    from synvec.training.launcher import run_on_ranks  # only now, as its import warns on macOS

    hydra = HydraConfig.instance().cfg
    work = partial(_run_as_rank, config, invocation, job.references, hydra)
    run_on_ranks(job.cluster.size, work)


def _run_as_rank(
    config: DictConfig, invocation: Invocation, references: dict[str, Reference], hydra: Any
) -> None:
    setup_globals()
    HydraConfig.instance().cfg = hydra
    show_messages(logging.WARNING if invocation.is_one_of_many else logging.INFO)
    run_job(config, invocation, partial(assembly.training_job, config, invocation, references))


@contextmanager
def _keeping_torch_threads() -> Iterator[None]:
    """Give the caller back its own number of threads, which training and scoring change."""
    threads = torch.get_num_threads()
    try:
        yield
    finally:
        torch.set_num_threads(threads)
