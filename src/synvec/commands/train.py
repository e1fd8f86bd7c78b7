"""Train word vectors, and score them."""

import logging
from collections.abc import Sequence
from typing import Any

from omegaconf import DictConfig

from synvec.config.composing import Invocation
from synvec.jobs.early import check_shared_keys, found_corpus, reading_meanwhile
from synvec.jobs.importing import import_for_good
from synvec.jobs.repeats import Repeat
from synvec.normalize import ENGLISH, language_of
from synvec.runs.directory import Run

log = logging.getLogger(__name__)
_DEFAULT_TASKS = ["ws353", "simlex", "google"]


def run(config: DictConfig, invocation: Invocation, callbacks: Sequence[Any] = ()) -> Run:
    config = _without_foreign_tasks(config.copy(), invocation.overrides)
    check_shared_keys(config)
    repeat = Repeat(config, invocation, corpus := found_corpus(config))
    if not callbacks and (stored := repeat.stored_run()):
        return stored
    with reading_meanwhile(corpus, config):
        return import_for_good("synvec.jobs.steps").train(config, invocation, callbacks, repeat)


def _without_foreign_tasks(config: DictConfig, overrides: Sequence[str]) -> DictConfig:
    """The default tasks are English, and say nothing about vectors of another language."""
    language = language_of(str(config.corpus.get("language", ENGLISH))) or ENGLISH
    is_default = not any(override.lstrip("+").startswith("task") for override in overrides)
    if language != ENGLISH and is_default and list(config.get("task", ())) == _DEFAULT_TASKS:
        log.info("The default tasks are English, so none runs. Try 'task=[tagging]' on your data.")
        config.task = {}
    return config
