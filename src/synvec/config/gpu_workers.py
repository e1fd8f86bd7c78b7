"""What `hydra/launcher=gpus` adds to joblib's launcher: each worker process has a GPU."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from synvec.errors import SynvecError
from synvec.gpus import VISIBLE, check_gpus, visible_gpus


class GpuWorkers(Callback):
    """Hides all GPUs but one from each worker, before its first job.

    So all that a job does is on that GPU, and no config or record tells which it was. A worker
    keeps its GPU for life, because CUDA reads CUDA_VISIBLE_DEVICES only once.
    """

    def __init__(self, gpu_count: int) -> None:
        self._gpu_count = gpu_count
        self._names = visible_gpus()

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        """Check every GPU now. A worker with a bad one would take job after job, and fail each."""
        try:
            _check_trainer(config)
            check_gpus(0, *range(1, self._gpu_count))  # there must be a first one
        except SynvecError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(1)  # Hydra would turn an exception into a warning, and go on

    def on_job_start(self, config: DictConfig, **_: Any) -> None:
        folder = Path(config.hydra.sweep.dir)
        worker, _lock = _claim_worker_number(folder)
        index = worker % self._gpu_count
        os.environ[VISIBLE] = self._names[index]
        self._turn = FileLock(folder / f".gpu-{index}.lock")  # there may be more workers than GPUs
        self._turn.acquire()

    def on_job_end(self, config: DictConfig, job_return: Any, **_: Any) -> None:
        self._turn.release()


def _check_trainer(config: DictConfig) -> None:
    if "trainer" in config and (config.trainer.accelerator, config.trainer.devices) != ("gpu", 1):
        raise SynvecError(
            "hydra/launcher=gpus gives each job one GPU. Set trainer=gpu, and choose the GPUs with "
            f"{VISIBLE}, not with trainer.devices. On CPUs, use -cn parallel."
        )


@cache
def _claim_worker_number(folder: Path) -> tuple[int, FileLock]:
    """Return the lowest number that no living worker has, and the lock that keeps it ours."""
    number = 0
    while True:
        lock = FileLock(folder / f".worker-{number}.lock")
        try:
            lock.acquire(blocking=False)
            return number, lock
        except Timeout:
            number += 1
