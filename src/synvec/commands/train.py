"""Train word vectors, and score them."""

import logging
from collections.abc import Sequence
from typing import Any

from omegaconf import DictConfig

from synvec.config.composing import Invocation
from synvec.jobs.shared_keys import check_shared_keys
from synvec.normalize import ENGLISH, language_of
from synvec.runs.directory import Run

log = logging.getLogger(__name__)
_DEFAULT_TASKS = ["ws353", "simlex", "google"]


def run(config: DictConfig, invocation: Invocation, callbacks: Sequence[Any] = ()) -> Run:
    config = _without_foreign_tasks(config.copy(), invocation.overrides)
    check_shared_keys(config)
    from synvec.jobs import pipeline  # only now, since torch takes seconds to load

    return pipeline.train(config, invocation, callbacks)


def _without_foreign_tasks(config: DictConfig, overrides: Sequence[str]) -> DictConfig:
    """The default tasks are English, and say nothing about vectors of another language."""
    language = language_of(str(config.corpus.get("language", ENGLISH))) or ENGLISH
    is_default = not any(override.lstrip("+").startswith("task") for override in overrides)
    if language != ENGLISH and is_default and list(config.get("task", ())) == _DEFAULT_TASKS:
        log.info("The default tasks are English, so none runs. Try 'task=[tagging]' on your data.")
        config.task = {}
    return config
