"""Train word vectors, and score them."""

from collections.abc import Sequence
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf, open_dict

from synvec import jobs
from synvec.config import compose
from synvec.errors import SynvecError
from synvec.runs.directory import Run

# What a pretraining job takes over from the job that it serves.
_INHERITED = ("corpus", "logger", "output_dir", "data_dir", "seed", "threads", "checkpoint_seconds")


def run(
    config: DictConfig, overrides: Sequence[str] | None = None, callbacks: Sequence[Any] = ()
) -> Run:
    if overrides is None and HydraConfig.initialized():
        overrides = HydraConfig.get().overrides.task
    if config.model.pretrain:
        if "fuse_with" not in config.model:
            raise SynvecError(
                "model.pretrain trains vectors for WON to fuse with, and this model cannot fuse. "
                "To go on from other vectors, train them first and set model.init_from=RUN."
            )
        config = config.copy()
        config.model.fuse_with = str(jobs.train(_pretraining(config)).path)
    return jobs.train(config, None if overrides is None else list(overrides), callbacks)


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
