"""Running a task or a Trainer without Lightning's messages, and without changing global state."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from pytorch_lightning.utilities.seed import isolate_rng
from pytorch_lightning.utilities.warnings import PossibleUserWarning

from synvec.muting import muted

_CHATTY_LOGGERS = ("pytorch_lightning.utilities.rank_zero", "lightning_fabric.utilities.rank_zero")


@contextmanager
def isolated() -> Iterator[None]:
    """Run in float32 with gradients on, and then restore the caller's modes and random states.

    The caller may be a step of another Trainer.
    """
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
def quiet_lightning() -> Iterator[None]:
    """Hide Lightning's tips and its reports on the hardware."""
    with muted(*_CHATTY_LOGGERS, below=logging.WARNING), warnings.catch_warnings():
        warnings.simplefilter("ignore", PossibleUserWarning)
        warnings.filterwarnings("ignore", ".*LeafSpec")  # Lightning's own use of torch
        yield
