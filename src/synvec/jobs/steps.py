"""The jobs that make a run directory, each as a list of steps."""

import gc
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from omegaconf import DictConfig
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger

from synvec.config.composing import Invocation, as_texts, output_dir, resolved
from synvec.errors import SynvecError
from synvec.jobs import assembly
from synvec.jobs.job import Job, run_of
from synvec.jobs.references import reference_to, seconds_of, start_references, teachers_of
from synvec.jobs.scoring import Scoring
from synvec.jobs.shared_keys import check_shared_keys
from synvec.runs.directory import Run
from synvec.runs.history import History
from synvec.runs.record import Record
from synvec.runs.summary import print_summary
from synvec.sources.combined import Combined
from synvec.vectors.combining import combined
from synvec.vectors.loading import load_vectors
from synvec.vectors.word_vectors import WordVectors, digest_vectors

log = logging.getLogger(__name__)


def assemble(config: DictConfig, invocation: Invocation, callbacks: Sequence[Callback] = ()) -> Job:
    """A job's parts, after any earlier stage that it starts from has been trained."""
    check_shared_keys(config)
    return assembly.job(config, invocation, start_references(config, invocation, train), callbacks)


def train(
    config: DictConfig,
    invocation: Invocation,
    callbacks: Sequence[Callback] = (),
) -> Run:
    """Train unless that is done, and compute the results that are missing."""
    scoring = assembly.scoring(config, invocation)
    history, make_loggers = assembly.loggers(config)
    job = assemble(config, invocation, callbacks)
    with job.cluster.job():
        started = time.perf_counter()
        job.read_corpus()
        if not (run := run_of(job.record, job.runs)).has_vectors:
            job.prepare_source()
        if job.cluster.rank > 0:
            if not run.has_vectors:
                job.source.train(run)
            return run
        timings = {"prepare": time.perf_counter() - started}
        if isinstance(job.source, Combined):
            timings["parts"] = seconds_of(job.source.parts.values())
        with _recording(run, job.record, job.config, history, invocation):
            with run.editing() as state:
                state.teachers |= job.teachers
                job.source.describe(state)
                if invocation.study is None or not run.has_vectors:  # a user's own run is no trial
                    state.study = invocation.study
                    state.trial = invocation.trial
                if not run.has_vectors:
                    state.timings = timings
            loggers, is_new = make_loggers(run), not run.has_vectors  # a twin may have trained it
            if is_new:
                _make_vectors(job, run, [history, *loggers])
            else:
                log.info(f"{run.path.name} is already trained.")
            job.cluster.disband()
            del job.source
            gc.collect()  # its tables may take gigabytes, and the Trainer holds them in a cycle
            vectors = run.vectors
            with run.editing() as state:
                state.vectors_digest = state.vectors_digest or digest_vectors(vectors)
            is_new |= scoring.score(run, vectors, run, loggers)
            _report(run, vectors, scoring, history, invocation, is_new)
    return run


def score(run: Run, config: DictConfig, invocation: Invocation) -> None:
    """Add results to a finished run, whatever command made it."""
    scoring = assembly.scoring(config, invocation)
    history, make_loggers = assembly.loggers(config)
    with _recording(run, run.read()[0], resolved(config), history, invocation):
        scoring.score(run, vectors := run.vectors, run, make_loggers(run))
        _report(run, vectors, scoring, history, invocation, is_new=True)


def evaluate(config: DictConfig, invocation: Invocation, given: object = None) -> Run:
    """Score any vectors, in a run directory of their own that is named by their content."""
    scoring = assembly.scoring(config, invocation)
    history, make_loggers = assembly.loggers(config)
    if not scoring.tasks:
        raise SynvecError("There is no task to run. Add one, such as 'task=[ws353,google]'.")
    source = reference_to(str(config.vectors), config)
    vectors = load_vectors(config, source if given is None else given)
    record = assembly.evaluation_record(config, invocation, source, vectors)
    run = run_of(record, output_dir(config) / "runs")
    with _recording(run, record, resolved(config), history, invocation):
        if not run.has_vectors:
            with run.editing() as state:
                state.source = str(source)
                state.notes = list(vectors.notes)
                state.data["words"] = len(vectors)
                state.teachers = teachers_of([source])
            vectors.save(run.path / "vectors")
        trained = Run(source.path.parent if source.path.name == "vectors" else source.path)
        is_new = scoring.score(run, vectors, trained, make_loggers(run))
        _report(run, vectors, scoring, history, invocation, is_new)
    return run


def combine(config: DictConfig, invocation: Invocation) -> Run:
    """Join runs or files, in a run directory that is named by their content and the settings."""
    scoring = assembly.scoring(config, invocation)
    history, make_loggers = assembly.loggers(config)
    sources = [reference_to(text, config) for text in as_texts(config.vectors)]
    record = assembly.combination_record(config, invocation, sources)
    if is_new := not (run := run_of(record, output_dir(config) / "runs")).has_vectors:
        parts = {f"Part {n}, {source},": source.vectors for n, source in enumerate(sources, 1)}
        vectors = combined(parts, record.settings["weights"], config.dim)
    with _recording(run, record, resolved(config), history, invocation):
        if not run.has_vectors:  # a twin may have made it
            with run.editing() as state:
                state.teachers = teachers_of(sources)
                state.timings["parts"] = seconds_of(sources)
            _save(vectors.postprocessed(**config.postprocess), run)
        is_new |= scoring.score(run, vectors := run.vectors, run, make_loggers(run))
        _report(run, vectors, scoring, history, invocation, is_new)
    return run


@contextmanager
def _recording(
    run: Run, record: Record, config: dict[str, Any], history: History, invocation: Invocation
) -> Iterator[None]:
    with run.writing(record, config, wait=invocation.is_one_of_many):  # a grid may hold a run twice
        history.open(run, invocation)
        succeeded = False
        try:
            yield
            succeeded = True
        finally:
            history.close(succeeded)


def _make_vectors(job: Job, run: Run, loggers: list[Logger]) -> None:
    corpus, started = job.encoded, time.perf_counter()
    size = f"{corpus.n_tokens:,} tokens, {len(corpus.vocabulary):,} words"
    log.info(f"Training {run.path.name} ({size}; path: {run.state.path})")
    data = {"corpus": corpus.key, "tokens": corpus.n_tokens, "sentences": corpus.n_sentences}
    with run.editing() as state:
        state.data = data
        state.hardware["threads"] = job.threads
    job.source.train(run, loggers)
    vectors = job.source.word_vectors()
    with run.editing() as state:
        state.timings.setdefault("train", time.perf_counter() - started)
    vectors = job.finish(vectors)
    _save(vectors, run)


def _save(vectors: WordVectors, run: Run) -> None:
    with run.editing() as state:
        state.vectors_digest = digest_vectors(vectors)
        state.data["words"] = len(vectors)
    vectors.save(run.path / "vectors")  # last: it marks the training as done


def _report(
    run: Run,
    vectors: WordVectors,
    scoring: Scoring,
    history: History,
    invocation: Invocation,
    is_new: bool,
) -> None:
    with run.editing() as state:
        state.timings["evaluate"] = sum(result["seconds"] for result in run.results.values())
    history.report(vectors, is_new)
    if not invocation.is_one_of_many and not invocation.is_stage:
        print_summary(run, vectors, scoring.tasks.keys() - scoring.failures.keys())
    scoring.raise_failures(run)
