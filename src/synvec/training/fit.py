"""The part of a job that every rank does: prepare the data, build the model, and fit."""

import ctypes
import logging
import math
import platform
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers.logger import DummyLogger, Logger
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from synvec.corpus.base import Corpus
from synvec.corpus.parsers.base import TreeParser
from synvec.data.base import TrainingData
from synvec.disk.store import Store
from synvec.errors import SynvecError
from synvec.models.base import EmbeddingModel
from synvec.models.continuing import Start
from synvec.runs.directory import Run
from synvec.runs.identity import Identity
from synvec.tasks.quiet import quiet_lightning
from synvec.training.callbacks import EpochBar
from synvec.training.checkpoints import AtomicCheckpoints, Checkpoints, read_checkpoint
from synvec.training.cluster import Cluster

log = logging.getLogger(__name__)
_CURVE_POINTS = 200
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4  # mallopt's parameters
_KEEPING = {_MMAP_MAX: 0, _TRIM_THRESHOLD: 2**31 - 1}
# Where glibc's own adjustment, which any call to mallopt ends, would have settled.
_USUAL = {_MMAP_MAX: 65536, _MMAP_THRESHOLD: 2**25, _TRIM_THRESHOLD: 2**26}


@dataclass(kw_only=True)
class Training:
    """A job's parts, whose settings are all checked. No data is touched before `prepare`."""

    corpus: Corpus
    parser: TreeParser | None
    data: TrainingData
    model: EmbeddingModel
    start: Start | None
    cluster: Cluster
    trainer_options: dict[str, Any]
    callbacks: list[Callback]
    labels: dict[str, Any]
    settings: dict[str, Any]  # all that names the run, but for what the corpus decides
    store: Store
    runs: Path
    seed: int
    threads: int
    auto_epochs: float
    checkpoint_seconds: float
    seconds: float = field(default=0.0, init=False)  # of fitting, over all legs of the run
    steps: int = field(default=0, init=False)

    @property
    def gpu_name(self) -> str | None:
        on_gpu = self.trainer_options["accelerator"] == "gpu"
        return torch.cuda.get_device_name() if on_gpu else None

    @property
    def is_cut_short(self) -> bool:
        unfinished = self.model.has_steps and self.steps < self.data.total_steps
        return unfinished and not self.model.has_converged

    def prepare(self) -> None:
        """Encode the corpus, which names the run."""
        self.encoded = self.corpus.prepare(
            self.store, needs=self.data.needs, parser=self.parser, threads=self.threads
        )
        self.data.size_epochs(self.encoded.n_tokens, self.auto_epochs)
        settings = self.settings | {"corpus.digest": self.encoded.key}
        if "data.epochs" in settings:
            settings["data.epochs"] = self.data.epochs
        self.identity = Identity(self.labels, settings, self.seed, self.cluster.size)
        self.run = Run(self.runs / self.identity.name)

    def prepare_data(self) -> None:
        self.data.prepare(self.encoded, self.store, self.threads, self.cluster.size)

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
        if self.start is not None:
            self.start.apply(self.model)

    def fit(self, loggers: Sequence[Logger] = ()) -> None:
        """Train, from the last checkpoint if there is one."""
        torch.set_num_threads(self.threads)
        if self.model.has_steps:
            self.cluster.start_ranks(self.run.path / "config.yaml")
        elif self.cluster.rank > 0:
            return
        started = time.perf_counter()
        self.build_model()
        if not self.model.has_steps:
            self.seconds = time.perf_counter() - started
            return
        if not self.cluster.meet(self.run):
            return
        self.model.follows_trainer = False
        checkpoint = self.run.checkpoint
        memory = _reusing_memory() if self.model.training_path == "autograd" else nullcontext()
        unchecked = torch.sparse.check_sparse_tensor_invariants(False)
        with quiet_lightning(), unchecked, memory:
            trainer, started = self._trainer(loggers), time.perf_counter()
            with self.cluster.training(self.run):
                trainer.fit(
                    self.model, self.data, ckpt_path=checkpoint if checkpoint.exists() else None
                )
            self.seconds = time.perf_counter() - started + self.model.progress.earlier_seconds
            self.steps = trainer.global_step
            trainer.save_checkpoint(checkpoint, weights_only=False)

    def resumed_step(self) -> int:
        if not self.run.checkpoint.exists():
            return 0
        step = read_checkpoint(self.run.checkpoint)["global_step"]
        log.info(f"Going on from the checkpoint at step {step} of {self.data.total_steps}.")
        return step

    def check_world_size(self) -> None:
        stem = self.identity.name_on_one_process
        for path in [self.run.path.with_name(stem), *self.run.path.parent.glob(f"{stem}-x*")]:
            other = Run(path)
            if path != self.run.path and other.checkpoint.exists() and not other.has_vectors:
                raise SynvecError(
                    f"{path} is this run, begun on {other.record['processes']} process(es); now "
                    f"there are {self.cluster.size}, which would split the data differently. Use "
                    "the same trainer.devices and trainer.num_nodes, or delete it to start again."
                )

    def _trainer(self, loggers: Sequence[Logger]) -> Trainer:
        total, given = self.data.total_steps, self.trainer_options
        bar = [EpochBar()] * (given["enable_progress_bar"] and self.cluster.rank == 0)
        checkpoints = Checkpoints(self.run.checkpoint, self.checkpoint_seconds)
        options: dict[str, Any] = self.cluster.trainer_options()
        options["plugins"].append(AtomicCheckpoints())
        options |= {
            "callbacks": [*bar, *self.callbacks, checkpoints],
            "logger": list(loggers) or DummyLogger(),
            "log_every_n_steps": math.ceil(total / _CURVE_POINTS),
            "default_root_dir": self.run.path,
            "max_epochs": -1,
            "use_distributed_sampler": False,
            "enable_model_summary": False,
        }
        limit = given.get("max_steps", -1)
        if limit > total:
            log.warning(f"Training ends after {total} steps. For more, raise model.epochs.")
        ours = {"max_steps": limit if 0 <= limit < total else total, "enable_progress_bar": False}
        options |= given | self.cluster.place.keywords | ours
        try:
            return Trainer(**options)
        except (TypeError, ValueError, MisconfigurationException) as error:
            raise SynvecError(f"Lightning refuses the trainer's settings: {error}") from error


@contextmanager
def _reusing_memory() -> Iterator[None]:
    """glibc hands each large tensor back to the system, and the next step faults it in again.

    That costs an LSTM on a CPU about a sixth of its time.
    """
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    for setting in _KEEPING.items():
        libc.mallopt(*setting)
    try:
        yield
    finally:
        for setting in _USUAL.items():
            libc.mallopt(*setting)
        libc.malloc_trim(0)
