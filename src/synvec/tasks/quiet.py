"""A Trainer for one task: one device, no files, no messages, no trace left in the process."""

import logging
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.warnings import PossibleUserWarning

_CHATTY_LOGGERS = ("pytorch_lightning.utilities.rank_zero", "lightning_fabric.utilities.rank_zero")


@contextmanager
def quiet_trainer(accelerator: str, *callbacks: Callback, max_steps: int = -1) -> Iterator[Trainer]:
    with quiet_lightning():
        yield Trainer(
            accelerator=accelerator,
            devices=1,
            plugins=[LightningEnvironment()],  # or SLURM's and torchrun's variables would apply
            callbacks=[_KeepSigterm(), *callbacks],
            barebones=True,
            max_steps=max_steps,
            max_epochs=-1,
        )


class _KeepSigterm(Callback):
    """Lightning's handler would ignore SIGTERM in a test loop, and exit with 0 in a fit."""

    def __init__(self) -> None:
        self.handler = signal.getsignal(signal.SIGTERM)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self.handler)

    on_test_start = on_train_start


@contextmanager
def quiet_lightning() -> Iterator[None]:
    def is_warning(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.WARNING

    for name in _CHATTY_LOGGERS:
        logging.getLogger(name).addFilter(is_warning)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PossibleUserWarning)
            warnings.filterwarnings("ignore", ".*LeafSpec")  # Lightning's own use of torch
            yield
    finally:
        for name in _CHATTY_LOGGERS:
            logging.getLogger(name).removeFilter(is_warning)
