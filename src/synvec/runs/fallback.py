"""The one fallback that training has, which it always announces."""

import logging
from importlib.util import find_spec

from omegaconf import DictConfig, open_dict

from synvec.config import build, compose
from synvec.optim.recipes import Fused

log = logging.getLogger(__name__)


def with_usable_optimizer(config: DictConfig) -> DictConfig:
    """On a GPU without Triton, autograd takes the place of the fused kernels."""
    if config.trainer.accelerator == "cpu" or find_spec("triton") is not None:
        return config
    fused = build(config.optimizer)
    if not isinstance(fused, Fused):
        return config
    name = config.model.fallback_optimizer
    log.warning(f"Triton is not installed, so this GPU trains far slower, with optimizer={name}.")
    overrides = [f"optimizer={name}", f"optimizer.lr={fused.lr}"]
    config = config.copy()
    with open_dict(config):
        config.optimizer = compose("train", overrides).optimizer
    config.optimizer.schedule = fused.schedule
    return config
