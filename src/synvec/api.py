"""The commands as functions: the same overrides, the same code."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.errors import HydraException
from omegaconf import DictConfig
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from synvec.config import compose
from synvec.errors import SynvecError

if TYPE_CHECKING:
    from pytorch_lightning import Callback

    from synvec.data.base import TrainingData
    from synvec.models.base import EmbeddingModel
    from synvec.runs.directory import Run
    from synvec.tasks.base import Task
    from synvec.vectors.word_vectors import WordVectors


def train(*overrides: str, callbacks: "Sequence[Callback]" = ()) -> "Run":
    """`synvec train`: for example, `train("corpus=text", "corpus.path=my.txt")`."""
    return run("train", *overrides, overrides=overrides, callbacks=callbacks)


def evaluate(*overrides: str) -> "Run":
    """`synvec evaluate`: for example, `evaluate("vectors=glove.txt", "task=[ws353]")`."""
    return run("evaluate", *overrides)


def compare(*overrides: str) -> Path:
    """`synvec compare`: for example, `compare("out=report")`. Returns the report's folder."""
    return run("compare", *overrides)


def build(*overrides: str) -> "tuple[EmbeddingModel, TrainingData]":
    """The model and the prepared data of a `train` command, for a Trainer of your own."""
    from synvec import assembly

    with _explained("train"):
        training = assembly.training(compose("train", overrides))
    training.prepare()
    training.prepare_data()
    training.build_model()
    return training.model, training.data


def task(name: str, vectors: "WordVectors", *overrides: str) -> "Task":
    """A task on some vectors, for `Trainer.test`: for example, `task("ws353", vectors)`."""
    from synvec import assembly

    with _explained("evaluate"):
        tasks = assembly.scoring(compose("evaluate", [f"task=[{name}]", *overrides])).tasks
    if len(tasks) != 1:
        raise SynvecError(f"{name} is a list of tasks. Give one of them: {', '.join(tasks)}.")
    return next(iter(tasks.values())).bind(vectors)


def run(command: str, /, *given: str, **objects: Any) -> Any:
    with _explained(command):
        config = compose(command, given)
    return execute(command, config, **objects)


def execute(command: str, config: DictConfig, **objects: Any) -> Any:
    with _explained(command):
        return import_module(f"synvec.commands.{command}").run(config, **objects)


@contextmanager
def _explained(command: str) -> Iterator[None]:
    show_messages()
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise config_error(command, error) from error


def config_error(command: str, error: Exception) -> SynvecError:
    if isinstance(error, MissingMandatoryValue):
        return SynvecError(f"`synvec {command}` needs {error.full_key}=...")
    cause = str(error).partition("Config search path:")[0].partition("To append to your")[0]
    cause = cause.strip() or str(error.__cause__)
    return SynvecError(f"{cause}\n`synvec {command} --help` lists the choices and the keys.")


class _StandardError(logging.Handler):
    """Looks the stream up each time, since notebooks and tests replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno == logging.WARNING else ""
        print(prefix + self.format(record), file=sys.stderr, flush=True)


def show_messages() -> None:
    logger = logging.getLogger("synvec")
    if not any(isinstance(handler, _StandardError) for handler in logger.handlers):
        logger.addHandler(_StandardError())
        logger.setLevel(logging.INFO)
