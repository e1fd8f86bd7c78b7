"""The commands as functions: the same overrides, the same code."""

import logging
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.errors import HydraException
from omegaconf import DictConfig
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from synvec.config import compose
from synvec.errors import SynvecError

if TYPE_CHECKING:
    from synvec.runs.directory import Run


def train(*overrides: str) -> "Run":
    """`synvec train`: for example, `train("corpus=text", "corpus.path=my.txt")`."""
    return run("train", *overrides)


def evaluate(*overrides: str) -> "Run":
    """`synvec evaluate`: for example, `evaluate("vectors=glove.txt", "task=[ws353]")`."""
    return run("evaluate", *overrides)


def compare(*overrides: str) -> Path:
    """`synvec compare`: for example, `compare("out=report")`. Returns the report's folder."""
    return run("compare", *overrides)


def run(command: str, *overrides: str) -> Any:
    try:
        config = compose(command, overrides)
    except (HydraException, OmegaConfBaseException) as error:
        raise config_error(command, error) from error
    return execute(command, config)


def execute(command: str, config: DictConfig) -> Any:
    show_messages()
    try:
        return import_module(f"synvec.commands.{command}").run(config)
    except OmegaConfBaseException as error:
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
