"""The two jobs that make a run directory, each as a list of steps."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from omegaconf import DictConfig
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger

from synvec.config.composing import output_dir
from synvec.errors import SynvecError
from synvec.jobs import assembly
from synvec.jobs.scoring import Scoring
from synvec.runs.directory import Run
from synvec.runs.history import History
from synvec.runs.identity import Identity
from synvec.runs.listing import resolve_run
from synvec.runs.summary import print_summary
from synvec.training.fit import Training
from synvec.vectors.loading import load_vectors
from synvec.vectors.word_vectors import WordVectors, digest_vectors

log = logging.getLogger(__name__)
_ALIKE = 0.7  # the mean cosine of two words; after enough training it is 0.2 to 0.5


def train(
    config: DictConfig, overrides: list[str] | None = None, callbacks: Sequence[Callback] = ()
) -> Run:
    """Train unless that is done, and compute the results that are missing."""
    config = assembly.with_usable_optimizer(config)
    training, scoring = assembly.training(config, callbacks), assembly.scoring(config)
    finish, (history, make_loggers) = assembly.postprocessing(config), assembly.loggers(config)
    with training.cluster.job():
        prepare_seconds = _prepare(training)
        run, is_new = training.run, not training.run.has_vectors
        if training.cluster.rank > 0:
            if is_new:
                training.fit()
            return run
        with _recording(run, training.identity, config, history, "train"):
            loggers, is_new = make_loggers(run), not run.has_vectors  # a twin may have trained it
            if is_new:
                run.update(timings={"prepare": prepare_seconds}, overrides=overrides)
                _fit(training, history, loggers)
                _export(training, finish)
            else:
                log.info(f"{run.path.name} is already trained.")
            training.cluster.disband()
            _score_and_report(run, run.vectors, run, scoring, history, loggers, is_new)
    return run


def evaluate(config: DictConfig, given: object = None) -> Run:
    """Score any vectors, in a run directory of their own that is named by their content."""
    scoring, (history, make_loggers) = assembly.scoring(config), assembly.loggers(config)
    if not scoring.tasks:
        raise SynvecError("There is no task to run. Add one, such as 'task=[ws353,google]'.")
    source = resolve_run(str(config.vectors), output_dir(config))
    vectors = load_vectors(config, source if given is None else given)
    trained = Run(source.parent if source.name == "vectors" else source)
    labels = {"command": "evaluate", "vectors": trained.path.resolve().name}
    settings = {"vectors.digest": digest_vectors(vectors)} | assembly.postprocess_settings(config)
    identity = Identity(labels, settings)
    run = Run(output_dir(config) / "runs" / identity.name)
    with _recording(run, identity, config, history, "evaluate"):
        if not run.has_vectors:
            run.update(source=str(source), notes=list(vectors.notes))
            vectors.save(run.path / "vectors")
        _score_and_report(run, vectors, trained, scoring, history, make_loggers(run), is_new=False)
    return run


def _prepare(training: Training) -> float:
    start = time.perf_counter()
    training.prepare()
    if not training.run.has_vectors:
        training.check_world_size()
        training.prepare_data()
    return time.perf_counter() - start


@contextmanager
def _recording(
    run: Run, identity: Identity, config: DictConfig, history: History, command: str
) -> Iterator[None]:
    with run.writing(identity, config):
        run.update(command=command)
        history.open(run)
        succeeded = False
        try:
            yield
            succeeded = True
        finally:
            history.close(succeeded)


def _fit(training: Training, history: History, loggers: list[Logger]) -> None:
    run, model, data = training.run, training.model, training.data
    size = f"{data.corpus.n_tokens:,} tokens, {len(data.vocabulary):,} words"
    log.info(f"Training {run.path.name} ({size}; path: {model.training_path})")
    hardware = {"threads": training.threads, "gpu": training.gpu_name}
    run.update(path=model.training_path, data=data.keys | data.facts, hardware=hardware)
    if model.has_steps:
        history.rewind(training.resumed_step())
    training.fit([history, *loggers])
    run.update(metrics=model.metrics(), timings={"train": training.seconds})
    if training.is_cut_short:
        run.update(cut_short={"step": training.steps, "of": data.total_steps})
        log.warning(f"Training was cut short, at step {training.steps} of {data.total_steps}.")


def _export(training: Training, finish: Callable[[WordVectors], WordVectors]) -> None:
    vectors = training.model.word_vectors()
    _warn_if_undertrained(training, vectors)
    training.model.save_beside(training.run.path)
    finish(vectors).save(training.run.path / "vectors")  # last: it marks the training as done


def _warn_if_undertrained(training: Training, vectors: WordVectors) -> None:
    """Until they have trained enough, the vectors of a sparse model all point the same way."""
    data = training.data
    if not training.model.has_steps or data.epochs >= data.suited_epochs:
        return
    sample = vectors.matrix[:: len(vectors) // 5000 + 1]
    mean = (sample / np.linalg.norm(sample, axis=1, keepdims=True).clip(1e-30)).mean(axis=0)
    if (cosine := mean @ mean) > _ALIKE:
        log.warning(
            f"These vectors are undertrained: any two words have a cosine of about {cosine:.2f}. "
            f"Set model.epochs=auto ({data.suited_epochs} epochs for this corpus), or use "
            "experiment=semantic or experiment=syntactic."
        )


def _score_and_report(
    run: Run,
    vectors: WordVectors,
    trained: Run,
    scoring: Scoring,
    history: History,
    loggers: list[Logger],
    is_new: bool,
) -> None:
    is_new |= scoring.score(run, vectors, trained, loggers)
    run.update(timings={"evaluate": sum(result["seconds"] for result in run.results.values())})
    history.report(vectors, is_new)
    print_summary(run, vectors, scoring.tasks.keys() - scoring.failures.keys())
    scoring.raise_failures(run)
