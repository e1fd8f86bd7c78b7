"""Timed, atomic checkpoints, and a clean stop on SIGTERM or Ctrl-C."""

import signal
import threading
import time
import zipfile
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning_utilities.core.apply_func import apply_to_collection
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.plugins import TorchCheckpointIO

from synvec.disk.files import replacing
from synvec.errors import SynvecError
from synvec.models.merges import are_ranks_equal
from synvec.models.progress import is_check_step

FORMAT_VERSION = 1
_REQUEUE = getattr(signal, "SIGUSR2", None)  # what submitit has SLURM send before a time limit


class Stopped(SystemExit):
    """A signal stopped training. Like any exit, this ends a whole multirun."""

    def __init__(self, signal_number: int, step: int) -> None:
        super().__init__(signal_number, step)
        self.signal_number = signal_number
        self.step = step
        self.code = 128 + signal_number

    def __str__(self) -> str:
        return (
            f"Stopped by {signal.Signals(self.signal_number).name} and saved at step {self.step}. "
            "The same command goes on from there."
        )


class AtomicCheckpoints(TorchCheckpointIO):
    """Replaces a checkpoint in one step. Lightning's writer may overwrite it in place."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        with replacing(Path(path)) as draft, draft.open("wb") as stream:
            try:
                torch.save(checkpoint | {"format_version": FORMAT_VERSION}, stream)
            except RuntimeError as error:  # torch hides a full disk behind its own error
                raise error.__context__ or error from None

    def load_checkpoint(self, path: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return read_checkpoint(Path(path))


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:  # torch checks no checksums
            if damaged := archive.testzip():
                raise ValueError(f"{damaged} fails its checksum")
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        version = checkpoint["format_version"]
    except Exception as error:
        raise SynvecError(
            f"The checkpoint {path} is damaged ({error}). Restore it from a copy, or delete it "
            "to train this run from the start."
        ) from error
    if version > FORMAT_VERSION:
        raise SynvecError(f"{path} was written by a later release. Upgrade synvec.")
    return checkpoint


class Checkpoints(Checkpoint):
    """Saves every so many seconds, and saves and stops on a signal.

    The handler only notes the signal, and the ranks agree between steps on what to do. Lightning's
    own handler talks to other ranks from inside the signal, which can hang.
    """

    def __init__(self, path: Path, seconds: float) -> None:
        self._path = path
        self._seconds = seconds
        self._signal = 0
        self._earlier_handlers: dict[int, Any] = {}

    def on_train_start(self, trainer: Trainer, model: Any) -> None:
        self._saved_at = time.monotonic()
        if threading.current_thread() is threading.main_thread():
            self._earlier_handlers = {n: signal.signal(n, self._note) for n in stop_signals()}

    def on_train_batch_end(self, trainer: Trainer, model: Any, *_: Any) -> None:
        if is_check_step(trainer, model) and are_ranks_equal(trainer):
            self._save_or_stop(trainer, time.monotonic() - self._saved_at >= self._seconds)

    def on_train_end(self, trainer: Trainer, model: Any) -> None:
        self._save_or_stop(trainer, is_due=False)  # for a signal that came after the last step
        self._restore_handlers()

    def on_exception(self, trainer: Trainer, model: Any, exception: BaseException) -> None:
        self._restore_handlers()

    def on_save_checkpoint(self, trainer: Trainer, model: Any, checkpoint: dict[str, Any]) -> None:
        """Check that callbacks' states are plain data, since torch's safe loader reads no other."""
        states = checkpoint.get("callbacks", {})
        for name, state in list(states.items()):
            states[name] = apply_to_collection(state, np.generic, np.generic.item)
            if _can_be_read(states[name]):
                continue
            if not trainer.state.finished:
                raise SynvecError(
                    f"Training could not resume from the state of the callback {name}. Let its "
                    "state_dict hold only numbers, text, tensors, lists and dictionaries."
                )
            del states[name]  # no step is left that would need it

    def _save_or_stop(self, trainer: Trainer, is_due: bool) -> None:
        requests = torch.tensor([self._signal, is_due], device=trainer.strategy.root_device)
        stop, save = trainer.strategy.reduce(requests, reduce_op="max").tolist()
        if stop or save:
            trainer.save_checkpoint(self._path, weights_only=False)
            self._saved_at = time.monotonic()
        if stop == _REQUEUE and stop in self._earlier_handlers:
            self._earlier_handlers[stop](stop, None)
        if stop:
            raise Stopped(stop, trainer.global_step)

    def _note(self, number: int, frame: Any) -> None:
        self._signal = number

    def _restore_handlers(self) -> None:
        while self._earlier_handlers:
            signal.signal(*self._earlier_handlers.popitem())


def _can_be_read(state: Any) -> bool:
    stream = BytesIO()
    try:
        torch.save(apply_to_collection(state, torch.Tensor, lambda _: None), stream)
        torch.load(BytesIO(stream.getvalue()), weights_only=True)
    except Exception:
        return False
    return True


def stop_signals() -> list[int]:
    """Return the signals on which training saves and stops."""
    requeues = [_REQUEUE] if _REQUEUE and callable(signal.getsignal(_REQUEUE)) else []
    return [signal.SIGTERM, signal.SIGINT, *requeues]
