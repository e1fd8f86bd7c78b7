"""What a job does before torch and Lightning are imported, which takes seconds."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from omegaconf import DictConfig, OmegaConf

from synvec.config.building import build, settings
from synvec.config.composing import open_store, thread_count
from synvec.errors import SynvecError, check_flag, check_integer, check_number

if TYPE_CHECKING:
    from synvec.corpus.base import Corpus

_positive = partial(check_number, positive=True)
_CHECKS: dict[str, Callable[[str, Any], object]] = {  # of the keys that all models share
    "seed": partial(check_integer, minimum=0, maximum=2**64 - 1),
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


def found_corpus(config: DictConfig) -> "Corpus":
    """With its settings checked, and its files found."""
    (corpus := build(settings(config.corpus))).files()
    return corpus


@contextmanager
def reading_meanwhile(corpus: "Corpus", config: DictConfig) -> Iterator[None]:
    """Read the corpus into the store while the libraries load. The job waits for it there."""
    is_plain = config.context.name == "linear" and not corpus.needs_parser("words")
    if "torch" in sys.modules or not is_plain or config.trainer.accelerator != "cpu":
        yield
        return

    def read() -> None:
        with suppress(Exception, KeyboardInterrupt):  # the job meets any error again
            corpus.transcript(open_store(config), thread_count(config))

    (reader := threading.Thread(target=read)).start()
    try:
        yield
    finally:
        corpus.interrupt.set()
        reader.join()
