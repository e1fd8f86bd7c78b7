"""Which processes train a job, and how the others are started when nobody else does it."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from pytorch_lightning.strategies import DDPStrategy

from synvec.errors import SynvecError, check_choice, check_integer

_OWN_RANK = "SYNVEC_RANK"
_READY = b"synvec: rank ready\n"


class OwnSynchronization(DDPStrategy):
    """DDP without the module wrapper: fused kernels have no backward pass for it to hook,
    and NCCL refuses the sparse gradients that it would send. See `optim/merging.py`."""

    def configure_ddp(self) -> None:
        pass


class _OneMachine(LightningEnvironment):
    """Lightning would start ranks by replaying the command line, and with it a whole sweep."""

    @property
    def creates_processes_externally(self) -> bool:
        return True

    def local_rank(self) -> int:
        return int(os.environ.get(_OWN_RANK, 0))

    def node_rank(self) -> int:
        return 0


class Cluster:
    """Ranks come from torchrun or srun if either started this process, else from `other_ranks`."""

    def __init__(self, accelerator: str, devices: Any, nodes: int) -> None:
        self.devices = _count_devices(accelerator, devices)
        check_integer("trainer.num_nodes", nodes)
        self.size = self.devices * nodes
        outside = _outside_launcher() if _OWN_RANK not in os.environ else None
        self._check_launcher(outside, nodes)
        self._is_own = outside is None
        self.environment = outside or _OneMachine()
        self.rank = outside.global_rank() if outside else self.environment.local_rank()

    @property
    def starts_other_ranks(self) -> bool:
        return self.size > 1 and self._is_own

    def trainer_options(self) -> dict[str, Any]:
        if self.size == 1:
            return {"strategy": "auto", "plugins": [self.environment]}
        return {"strategy": OwnSynchronization(cluster_environment=self.environment), "plugins": []}

    @contextmanager
    def other_ranks(self, config: Path) -> Iterator[None]:
        """Around `fit`: on rank 0, start the other ranks of this machine on a saved config."""
        if not self.starts_other_ranks:
            yield
            return
        before = dict(os.environ)
        ranks = [self._start(r, config) for r in range(1, self.size)] if self.rank == 0 else []
        try:
            self._meet(ranks)
            yield
        finally:
            _dismiss(ranks)
            os.environ.clear()  # Lightning leaves this job's port there for the next to find
            os.environ.update(before)

    def _start(self, rank: int, config: Path) -> subprocess.Popen[bytes]:
        variables = {_OWN_RANK: str(rank), "MASTER_PORT": str(self.environment.main_port)}
        return subprocess.Popen(
            [sys.executable, "-m", "synvec.rank", str(config)],
            env=os.environ | variables | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C reaches rank 0 alone, which tells the rest
        )

    def _meet(self, ranks: list[subprocess.Popen[bytes]]) -> None:
        """A rank that died early would leave the others waiting for half an hour."""
        if self.rank > 0:
            os.write(sys.stdout.fileno(), _READY)
            os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        for number, rank in enumerate(ranks, 1):
            if not any(line.endswith(_READY) for line in rank.stdout or []):
                raise SynvecError(f"Rank {number} ended before training; its error is above.")

    def _check_launcher(self, outside: ClusterEnvironment | None, nodes: int) -> None:
        if outside is None and nodes > 1:
            raise SynvecError(
                "trainer.num_nodes above 1 needs torchrun or srun to start the ranks."
            )
        if outside is not None and outside.world_size() != self.size:
            raise SynvecError(
                f"{outside.world_size()} processes were started, but trainer.devices x "
                f"trainer.num_nodes is {self.size}. Set those two keys to match."
            )


def exit_with_rank_zero() -> None:
    """Our standard input closes when rank 0 ends, however it ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _dismiss(ranks: list[subprocess.Popen[bytes]]) -> None:
    for rank in ranks:
        rank.kill()
        with suppress(OSError):
            rank.communicate()
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def _outside_launcher() -> ClusterEnvironment | None:
    if TorchElasticEnvironment.detect():
        return TorchElasticEnvironment()
    if "SLURM_STEP_ID" in os.environ and int(os.environ.get("SLURM_NTASKS", 1)) > 1:
        return SLURMEnvironment(auto_requeue=False)
    return None


def _count_devices(accelerator: str, devices: Any) -> int:
    check_choice("trainer.accelerator", accelerator, ("cpu", "gpu"))
    available = torch.cuda.device_count() if accelerator == "gpu" else 1
    if available == 0:
        raise SynvecError("No CUDA GPU was found. Use trainer=cpu or trainer=ddp_cpu.")
    if devices in ("auto", -1):
        return available
    count = len(devices) if isinstance(devices, list) else devices
    check_integer("trainer.devices", count)
    if accelerator == "gpu" and count > available:
        raise SynvecError(f"trainer.devices asks for {count} GPUs, and there are {available}.")
    return count
