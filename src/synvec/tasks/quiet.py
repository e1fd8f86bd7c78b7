"""Running a task without a trace in the process: no files, no messages, no changed state."""

import logging
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.seed import isolate_rng
from pytorch_lightning.utilities.warnings import PossibleUserWarning

_CHATTY_LOGGERS = ("pytorch_lightning.utilities.rank_zero", "lightning_fabric.utilities.rank_zero")


@contextmanager
def isolated() -> Iterator[None]:
    """The caller may be a step of another Trainer, with its own grad mode, precision and draws."""
    dtype = torch.get_default_dtype()
    with (
        isolate_rng(include_cuda=torch.cuda.is_initialized()),
        torch.inference_mode(False),
        torch.enable_grad(),
        torch.autocast("cpu", enabled=False),
        torch.autocast("cuda", enabled=False),
    ):
        try:
            torch.set_default_dtype(torch.float32)
            yield
        finally:
            torch.set_default_dtype(dtype)


@contextmanager
def quiet_trainer(
    accelerator: str, device: int, *callbacks: Callback, max_steps: int
) -> Iterator[Trainer]:
    is_gpu = accelerator != "cpu" and torch.cuda.is_available()
    with quiet_lightning():
        yield Trainer(
            accelerator=accelerator,
            devices=[device] if is_gpu else 1,
            plugins=[LightningEnvironment()],  # or SLURM's and torchrun's variables would apply
            callbacks=[_KeepSigterm(), *callbacks],
            barebones=True,
            max_steps=max_steps,
            max_epochs=-1,
        )


class _KeepSigterm(Callback):
    """Lightning's handler would answer SIGTERM by exiting with 0."""

    def __init__(self) -> None:
        self.handler = signal.getsignal(signal.SIGTERM)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self.handler)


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
