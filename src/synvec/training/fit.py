"""The part of a job that every rank does: build the parts, prepare the data, and fit."""

import ctypes
import logging
import platform
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from omegaconf import DictConfig
from pytorch_lightning import Trainer

from synvec.config import build, open_store, output_dir, settings, thread_count
from synvec.data.base import TrainingData
from synvec.errors import SynvecError, check_choice, check_integer, check_number
from synvec.models.base import EmbeddingModel
from synvec.runs.directory import Run
from synvec.runs.fallback import with_usable_optimizer
from synvec.runs.history import History
from synvec.runs.identity import identify_training
from synvec.tasks.quiet import quiet_lightning
from synvec.training.checkpoints import AtomicCheckpoints, Checkpoints, read_checkpoint
from synvec.training.cluster import Cluster
from synvec.training.progress import Progress

log = logging.getLogger(__name__)
_PRECISIONS = ("32-true", "bf16-mixed", "16-mixed")
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4  # mallopt's parameters
_KEEPING = {_MMAP_MAX: 0, _TRIM_THRESHOLD: 2**31 - 1}
# Where glibc's own adjustment, which any call to mallopt ends, would have settled.
_USUAL = {_MMAP_MAX: 65536, _MMAP_THRESHOLD: 2**25, _TRIM_THRESHOLD: 2**26}


class Training:
    """The constructor checks every setting, and touches no data."""

    def __init__(self, config: DictConfig) -> None:
        check_integer("seed", config.seed, 0)
        self._options = settings(config.trainer)
        self.cluster = Cluster(*(self._options[k] for k in ("accelerator", "devices", "num_nodes")))
        self.config = config = with_usable_optimizer(config)
        self.threads = thread_count(config, self.cluster.devices)
        self.corpus = build(config.corpus)
        self.data: TrainingData = build(config.data)
        self.model: EmbeddingModel = build(config.model, recipe=build(config.optimizer))
        self.model.check_data(self.data)
        self._options["precision"] = self._precision()
        self.fit_seconds = 0.0
        check_number("checkpoint_seconds", config.checkpoint_seconds)

    @property
    def gpu_name(self) -> str | None:
        return torch.cuda.get_device_name() if self._options["accelerator"] == "gpu" else None

    def prepare(self) -> None:
        """Encode the corpus, which names the run."""
        parser = build(self.config.parser) if self.data.needs == "trees" else None
        store = open_store(self.config)
        self._encoded = self.corpus.prepare(
            store, needs=self.data.needs, parser=parser, threads=self.threads
        )
        self.identity = identify_training(
            self.config, self.corpus.name, self._digests(), self.model.trains, self.cluster.size
        )
        self.run = Run(output_dir(self.config) / "runs" / self.identity.name)
        if not self.run.has_vectors:
            self._check_world_size()
            self.data.prepare(self._encoded, store, self.threads, self.cluster.size)

    def fit(self, history: History | None) -> dict[str, float]:
        """Train, from the last checkpoint if there is one, and return the figures of it."""
        torch.set_num_threads(self.threads)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.config.seed)
            self.model.build(self.data)
        if not self.model.trains:
            return {}
        progress = Progress(self._options["enable_progress_bar"])
        resumes = self.run.checkpoint.exists()
        if history is not None:
            history.rewind(self._announce_resume() if resumes else 0)
        memory = reusing_memory() if self.model.training_path == "autograd" else nullcontext()
        with _quietly(), memory, self.cluster.other_ranks(self.run.path / "config.yaml"):
            trainer = self._trainer(progress, history)
            start = time.perf_counter()
            trainer.fit(self.model, self.data, ckpt_path=self.run.checkpoint if resumes else None)
            self.fit_seconds = time.perf_counter() - start
            trainer.save_checkpoint(self.run.checkpoint, weights_only=False)
        return progress.metrics | self.model.metrics()

    def _digests(self) -> dict[str, str]:
        digests = {f"model.{key}": value for key, value in self.model.input_digests().items()}
        if self.config.model.pretrain:  # its vectors differ by seed, and would split the group
            digests["model.fuse_with"] = Run(self.config.model.fuse_with).record["group"]
        return digests | {"corpus.digest": self._encoded.key}

    def _trainer(self, progress: Progress, history: History | None) -> Trainer:
        options: dict[str, Any] = self.cluster.trainer_options()
        checkpoints = Checkpoints(self.run.checkpoint, self.config.checkpoint_seconds)
        options["plugins"].append(AtomicCheckpoints())
        options |= {
            "callbacks": [*self.model.monitors(), progress, checkpoints],
            "logger": history or False,
            "max_epochs": -1,
            "max_steps": self.data.total_steps,
            "limit_val_batches": 0,
            "use_distributed_sampler": False,
            "enable_checkpointing": False,
            "enable_model_summary": False,
        }
        try:
            return Trainer(**options | self._options | {"enable_progress_bar": False})
        except (TypeError, ValueError) as error:
            raise SynvecError(f"Lightning refuses the trainer's settings: {error}") from error

    def _precision(self) -> str:
        precision = str(self._options["precision"])
        check_choice("trainer.precision", precision, _PRECISIONS)
        return precision if self.model.mixed_precision else "32-true"

    def _announce_resume(self) -> int:
        step = read_checkpoint(self.run.checkpoint)["global_step"]
        log.info(f"Going on from the checkpoint at step {step} of {self.data.total_steps}.")
        return step

    def _check_world_size(self) -> None:
        stem = self.identity.name_on_one_process
        for path in [self.run.path.with_name(stem), *self.run.path.parent.glob(f"{stem}-x*")]:
            other = Run(path)
            if path != self.run.path and other.checkpoint.exists() and not other.has_vectors:
                raise SynvecError(
                    f"{path} is this run, begun on {other.record['processes']} process(es); now "
                    f"there are {self.cluster.size}, which would split the data differently. Use "
                    "the same trainer.devices and trainer.num_nodes, or delete it to start again."
                )


@contextmanager
def _quietly() -> Iterator[None]:
    with quiet_lightning(), torch.sparse.check_sparse_tensor_invariants(False):
        warnings.filterwarnings("ignore", "You have overridden `transfer_batch_to_device`")
        yield


@contextmanager
def reusing_memory() -> Iterator[None]:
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
