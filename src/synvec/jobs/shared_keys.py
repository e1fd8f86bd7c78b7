"""Check the keys that all models share, so that a wrong value fails even where it is ignored."""

from collections.abc import Callable
from functools import partial
from typing import Any

from omegaconf import DictConfig, OmegaConf

from synvec.errors import SynvecError, check_flag, check_integer, check_number

_positive = partial(check_number, positive=True)
_CHECKS: dict[str, Callable[[str, Any], object]] = {  # of the keys that all models share
    "seed": partial(check_integer, minimum=0, maximum=2**64 - 1),
    "model.teacher_words": partial(check_integer, minimum=0),
    "model.snippets": partial(check_integer, maximum=100),
    "model.dim": partial(check_integer, maximum=2**20),
    "model.epochs": lambda key, value: value == "auto" or check_integer(key, value),  # type: ignore[func-returns-value]
    "model.negatives": partial(check_integer, minimum=0),
    **dict.fromkeys(["model.negative_span", "model.hidden", "optimizer.batch_size"], check_integer),
    **dict.fromkeys(
        ["model.noise_exponent", "model.subsample", "checkpoint_seconds"], check_number
    ),
    **dict.fromkeys(["model.auto_epochs", "model.x_max", "memory_gb"], _positive),
    **dict.fromkeys(["model.subwords", "model.freeze", "context.shrink_window"], check_flag),
    "model.independent_negatives": check_flag,
    "optimizer.lr": _positive,
    "context.window": check_integer,
}


def check_shared_keys(config: DictConfig) -> None:
    for key, check in _CHECKS.items():
        check(key, OmegaConf.select(config, key))
    if "ckpt_path" in config:
        raise SynvecError("A command resumes its own run, with no ckpt_path. See model.init_from.")
