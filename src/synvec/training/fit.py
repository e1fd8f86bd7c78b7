"""Gradient descent as a source of vectors: prepare the data, build the model, and fit."""

import ctypes
import logging
import math
import platform
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers.logger import DummyLogger, Logger
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from synvec.corpus.encoded import EncodedCorpus
from synvec.data.base import TrainingData
from synvec.disk.store import Store
from synvec.errors import SynvecError
from synvec.models.base import EmbeddingModel
from synvec.models.initial_vectors import InitialVectors
from synvec.runs.directory import Run
from synvec.runs.state import State
from synvec.sources.base import VectorSource
from synvec.tasks.quiet import quiet_lightning
from synvec.training.callbacks import EpochBar
from synvec.training.checkpoints import AtomicCheckpoints, Checkpoints, read_checkpoint
from synvec.training.cluster import Cluster
from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)
_CURVE_POINTS = 200
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4  # mallopt's parameters
_KEEP_FREED_MEMORY = {_MMAP_MAX: 0, _TRIM_THRESHOLD: 2**31 - 1}
# Where glibc's own adjustment, which any call to mallopt ends, would have arrived.
_GLIBC_DEFAULTS = {_MMAP_MAX: 65536, _MMAP_THRESHOLD: 2**25, _TRIM_THRESHOLD: 2**26}


@dataclass(kw_only=True)
class GradientTraining(VectorSource):
    """Fits a model to its data with a Lightning Trainer."""

    data: TrainingData
    model: EmbeddingModel
    initial_vectors: InitialVectors | None
    cluster: Cluster
    trainer_options: dict[str, Any]
    callbacks: list[Callback]
    seed: int
    auto_epochs: float
    checkpoint_seconds: float

    def __post_init__(self) -> None:
        self.needs = self.data.needs
        self.provenance = self.data.provenance
        self.processes = self.cluster.size

    def resolve_settings(self, corpus: EncodedCorpus) -> dict[str, Any]:
        """Size `epochs=auto` for the initial vectors' text too, so that they forget little."""
        initial_tokens = self.initial_vectors.n_tokens if self.initial_vectors else 0
        return self.data.resolve_settings(max(corpus.n_tokens, initial_tokens), self.auto_epochs)

    def describe(self, state: State) -> None:
        state.path = self.model.update_rule.path if self.model.has_kernel else "autograd"
        state.checkpoint_use = self.model.checkpoint_use

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int) -> None:
        self.data.prepare(corpus, store, threads, self.cluster.size)
        total = self.data.total_steps
        if self.trainer_options.get("max_steps", -1) > total:
            raise SynvecError(
                f"trainer.max_steps can only shorten training, which has {total} steps here. "
                "For more, raise model.epochs."
            )

    def train(self, run: Run, loggers: Sequence[Any] = ()) -> None:
        """Fit, from the last checkpoint if there is one. Rank 0's first logger is the history."""
        torch.set_num_threads(self.data.threads)
        if loggers:
            loggers[0].rewind(self._resumed_step(run))
        self.build_model()
        if not self.cluster.agree_to_train(run.path.name):
            return
        self.model.follows_trainer = False
        unchecked = torch.sparse.check_sparse_tensor_invariants(False)
        with quiet_lightning(), unchecked, reusing_memory():
            trainer = self._trainer(run, loggers)
            started = time.perf_counter()
            resumed = run.checkpoint if run.checkpoint.exists() else None
            with self.cluster.training():
                trainer.fit(self.model, self.data, ckpt_path=resumed)
            seconds = time.perf_counter() - started + self.model.progress.seconds_before_resume
            trainer.save_checkpoint(run.checkpoint, weights_only=False)
        if self.cluster.rank > 0:
            return
        self.model.save_extra_files(run.path)
        with run.editing() as state:
            self._note_outcome(state, trainer.global_step, seconds)

    def word_vectors(self) -> WordVectors:
        return self.model.word_vectors()

    def model_and_data(self) -> tuple[EmbeddingModel, TrainingData]:
        self.build_model()
        return self.model, self.data

    def build_model(self) -> None:
        try:
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(self.seed)
                self.model.build(self.data)
        except (MemoryError, RuntimeError) as error:
            if "allocate" not in str(error):
                raise
            raise SynvecError(
                f"The model does not fit in memory ({error}). Lower model.dim or context.window, "
                "or raise corpus.min_count."
            ) from error
        if self.initial_vectors is not None:
            self.initial_vectors.apply(self.model)
            self.initial_vectors = None  # which frees its other tables

    def _resumed_step(self, run: Run) -> int:
        if not run.checkpoint.exists():
            return 0
        step = read_checkpoint(run.checkpoint)["global_step"]
        log.info(f"Going on from the checkpoint at step {step} of {self.data.total_steps}.")
        return step

    def _note_outcome(self, state: State, steps: int, seconds: float) -> None:
        on_gpu = self.trainer_options["accelerator"] == "gpu"
        state.data |= self.data.facts
        state.metrics = self.model.metrics()
        state.timings["train"] = seconds
        state.hardware["gpu"] = torch.cuda.get_device_name() if on_gpu else None
        total = self.data.total_steps
        if steps < total and not self.model.has_converged:
            state.cut_short = {"step": steps, "of": total}
            log.warning(f"Training was cut short, at step {steps} of {total}.")

    def _trainer(self, run: Run, loggers: Sequence[Logger]) -> Trainer:
        total = self.data.total_steps
        given = self.trainer_options
        bar = [EpochBar()] if given["enable_progress_bar"] and self.cluster.rank == 0 else []
        checkpoints = Checkpoints(run.checkpoint, self.checkpoint_seconds)
        options: dict[str, Any] = self.cluster.trainer_options()
        options["plugins"].append(AtomicCheckpoints())
        options |= {
            "callbacks": [*bar, *self.callbacks, checkpoints],
            "logger": list(loggers) or DummyLogger(),
            "log_every_n_steps": math.ceil(total / _CURVE_POINTS),
            "default_root_dir": run.path,
            "max_epochs": -1,
            "use_distributed_sampler": False,
            "enable_model_summary": False,
        }
        limit = given.get("max_steps", -1)
        ours = {"max_steps": total if limit < 0 else limit, "enable_progress_bar": False}
        options |= given | self.cluster.trainer_keywords | ours
        try:
            return Trainer(**options)
        except (TypeError, ValueError, MisconfigurationException) as error:
            raise SynvecError(f"Lightning refuses the trainer's settings: {error}") from error


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Have glibc keep freed memory, which it would hand back and fault in again at each step.

    That would cost an LSTM on a CPU a sixth of its time, and the making of batches a third.
    """
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    for setting in _KEEP_FREED_MEMORY.items():
        libc.mallopt(*setting)
    try:
        yield
    finally:
        for setting in _GLIBC_DEFAULTS.items():
            libc.mallopt(*setting)
        libc.malloc_trim(0)
