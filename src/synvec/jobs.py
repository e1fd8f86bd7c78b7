"""The two jobs that make a run directory."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from omegaconf import DictConfig

from synvec.config import build, output_dir
from synvec.errors import SynvecError
from synvec.models.won import WON
from synvec.runs.directory import Run
from synvec.runs.history import History
from synvec.runs.identity import Identity
from synvec.runs.ordering import save_orderer
from synvec.runs.scoring import Scoring
from synvec.runs.summary import print_summary
from synvec.training.fit import Training
from synvec.vectors.word_vectors import WordVectors, digest_vectors

log = logging.getLogger(__name__)


def train(config: DictConfig) -> Run:
    """Train unless that is done, and compute the results that are missing."""
    training, scoring, history = Training(config), Scoring(config), build(config.logger)
    start = time.perf_counter()
    training.prepare()
    run, prepare_seconds = training.run, time.perf_counter() - start
    if training.cluster.rank > 0:
        if not run.has_vectors:
            training.fit(None)
        return run
    with _recording(run, training.identity, training.config, history, "train"):
        is_new = not run.has_vectors
        if is_new:
            run.update(timings={"prepare": prepare_seconds})
            _fit_and_export(training, history)
        else:
            log.info(f"{run.path.name} is already trained.")
        _score_and_report(run, run.vectors, run, scoring, history, is_new)
    return run


def evaluate(config: DictConfig) -> Run:
    """Score any vectors, in a run directory of their own that is named by their content."""
    scoring, history = Scoring(config), build(config.logger)
    if not scoring.tasks:
        raise SynvecError("There is no task to run. Add one, such as 'task=[ws353,google]'.")
    source = Path(str(config.vectors)).expanduser()
    vectors = WordVectors.load(source, lenient=config.lenient, encoding=config.encoding)
    trained = Run(source.parent if source.name == "vectors" else source)
    labels = {"command": "evaluate", "vectors": trained.path.resolve().name}
    identity = Identity(labels, {"vectors.digest": digest_vectors(vectors)})
    run = Run(output_dir(config) / "runs" / identity.name)
    with _recording(run, identity, config, history, "evaluate"):
        if not run.has_vectors:
            run.update(source=str(source), notes=list(vectors.notes))
            vectors.save(run.path / "vectors")
        _score_and_report(run, vectors, trained, scoring, history, is_new=False)
    return run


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


def _fit_and_export(training: Training, history: History) -> None:
    run, model, data = training.run, training.model, training.data
    size = f"{data.corpus.n_tokens:,} tokens, {len(data.vocabulary):,} words"
    log.info(f"Training {run.path.name} ({size}; path: {model.training_path})")
    hardware = {"threads": training.threads, "gpu": training.gpu_name}
    run.update(path=model.training_path, data=data.keys | data.facts, hardware=hardware)
    metrics = training.fit(history)
    vectors = model.word_vectors()
    if isinstance(model, WON):
        save_orderer(run, model)
    run.update(metrics=metrics, timings={"train": training.fit_seconds})
    vectors.save(run.path / "vectors")  # last: it marks the training as done


def _score_and_report(
    run: Run, vectors: WordVectors, trained: Run, scoring: Scoring, history: History, is_new: bool
) -> None:
    is_new |= scoring.score(run, vectors, trained)
    run.update(timings={"evaluate": sum(result["seconds"] for result in run.results.values())})
    history.report(vectors, is_new)
    print_summary(run, vectors, scoring.tasks.keys() - scoring.failures.keys())
    scoring.raise_failures(run)
