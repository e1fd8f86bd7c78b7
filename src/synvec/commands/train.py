"""Train word vectors, and score them."""

import logging
from collections.abc import Sequence
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf, open_dict

from synvec.config.composing import compose, output_dir
from synvec.errors import SynvecError
from synvec.jobs import steps
from synvec.normalize import ENGLISH, language_of
from synvec.runs.directory import Run
from synvec.runs.listing import resolve_run

log = logging.getLogger(__name__)
_DEFAULT_TASKS = ["ws353", "simlex", "google"]
# What a pretraining job takes over from the job that it serves.
_INHERITED = ("corpus", "logger", "output_dir", "data_dir", "seed", "threads", "checkpoint_seconds")


def run(
    config: DictConfig, overrides: Sequence[str] | None = None, callbacks: Sequence[Any] = ()
) -> Run:
    if overrides is None and HydraConfig.initialized():
        overrides = HydraConfig.get().overrides.task
    config = _without_foreign_tasks(config.copy(), overrides or ())
    if config.model.get("fuse_with"):
        config.model.fuse_with = str(resolve_run(str(config.model.fuse_with), output_dir(config)))
    if config.model.pretrain:
        if "fuse_with" not in config.model:
            raise SynvecError(
                "model.pretrain trains vectors for WON to fuse with, and this model cannot fuse. "
                "To go on from other vectors, train them first and set model.init_from=RUN."
            )
        config.model.fuse_with = str(steps.train(_pretraining(config)).path)
    return steps.train(config, None if overrides is None else list(overrides), callbacks)


def _without_foreign_tasks(config: DictConfig, overrides: Sequence[str]) -> DictConfig:
    """The default tasks are English, and say nothing about vectors of another language."""
    language = language_of(str(config.corpus.get("language", ENGLISH))) or ENGLISH
    is_default = not any(override.lstrip("+").startswith("task") for override in overrides)
    if language != ENGLISH and is_default and list(config.get("task", ())) == _DEFAULT_TASKS:
        log.info("The default tasks are English, so none runs. Try 'task=[tagging]' on your data.")
        config.task = {}
    return config


def _pretraining(config: DictConfig) -> DictConfig:
    """The job whose vectors `config` is fused with: the same corpus, seed and width."""
    first = compose("train", ["task=[]", *config.model.pretrain])
    first.model.dim = config.model.dim
    resolved = OmegaConf.to_container(config, resolve=True)
    assert isinstance(resolved, dict)
    with open_dict(first):
        for key in _INHERITED:
            first[key] = resolved[key]
        for key in ("accelerator", "devices", "num_nodes", "enable_progress_bar"):
            first.trainer[key] = config.trainer[key]
    return first
