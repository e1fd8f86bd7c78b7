"""Find who started this process, as which of how many ranks, and on which device."""

import os
from typing import Any

import torch
from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)

from synvec.errors import SynvecError, check_choice, check_integer
from synvec.gpus import check_gpu, check_gpus

_SPECIAL_STEPS = 0xFFFFFFF0  # from here on, SLURM's ids stand for salloc's shell and the like


class Srun(SLURMEnvironment):
    """SLURM's tasks as ranks. Unlike Lightning's class, it needs no --ntasks-per-node."""

    def __init__(self) -> None:
        super().__init__(auto_requeue=False)

    @staticmethod
    def detect() -> bool:
        """Say whether this is one of several tasks. A shell inside an allocation is not."""
        step = os.environ.get("SLURM_STEP_ID", "")
        is_shell = "SLURM_PTY_PORT" in os.environ and any(map(os.isatty, range(3)))
        is_task = step.isdigit() and int(step) < _SPECIAL_STEPS and not is_shell
        return is_task and _tasks() > 1

    @property
    def binds_gpus(self) -> bool:
        names = "SLURM_GPUS_PER_TASK", "SLURM_GPU_BIND", "SLURM_TRES_BIND", "SLURM_NTASKS_PER_GPU"
        return any(map(os.environ.get, names)) or "gpu" in os.environ.get("SLURM_TRES_PER_TASK", "")

    @property
    def main_address(self) -> str:
        nodes = os.environ.get("SLURM_STEP_NODELIST")
        first = self.resolve_root_node_address(nodes) if nodes else super().main_address
        return os.environ.get("MASTER_ADDR", first)

    def world_size(self) -> int:
        return _tasks()

    def validate_settings(self, num_devices: int, num_nodes: int) -> None:
        pass

    @staticmethod
    def _validate_srun_used() -> None:
        pass

    @staticmethod
    def _validate_srun_variables() -> None:
        pass


class SrunWithOwnGPU(Srun):
    """A task that sees only its own GPU is, to Lightning, a node with one device."""

    def local_rank(self) -> int:
        return 0

    def node_rank(self) -> int:
        return self.global_rank()


class Placement:
    """This process's rank and device. The constructor checks that the trainer's keys fit.

    A job that `is_alone` is one process, whatever launcher started it.
    """

    def __init__(
        self, accelerator: str = "cpu", devices: Any = 1, nodes: int = 1, is_alone: bool = False
    ) -> None:
        check_choice("trainer.accelerator", accelerator, ("cpu", "gpu"))
        check_integer("trainer.num_nodes", nodes)
        launcher = None if is_alone else _launcher()
        on_gpu = accelerator == "gpu"
        visible = torch.cuda.device_count() if on_gpu else 1
        if visible == 0:
            raise SynvecError("No CUDA GPU was found. Use trainer=cpu or trainer=ddp_cpu.")
        automatic = max(launcher.world_size() // nodes, 1) if launcher else visible
        self.devices = _count_devices(devices, automatic)  # on each machine
        self.size = self.devices * nodes
        self.is_launched = launcher is not None
        self.is_one_of_several = self.is_launched and self.size > 1
        _check_launcher(launcher, self.size, nodes)

        # The Trainer takes these in place of the user's.
        self.trainer_keywords = {"devices": devices if isinstance(devices, list) else self.devices}
        if on_gpu and visible == 1 and isinstance(launcher, Srun) and launcher.binds_gpus:
            launcher = SrunWithOwnGPU()
            devices = [0]
            self.trainer_keywords = {"devices": 1, "num_nodes": self.size}
        elif on_gpu and self.devices > visible:
            asker = "This machine's ranks need" if launcher else "trainer.devices asks for"
            raise SynvecError(f"{asker} {self.devices} GPUs, and there are {visible}.")

        self.environment = launcher or LightningEnvironment()
        self.rank = launcher.global_rank() if launcher else 0
        local_rank = launcher.local_rank() if launcher else 0
        if local_rank >= self.devices:
            raise SynvecError(
                f"This machine has more than {self.devices} of the ranks. Set trainer.num_nodes, "
                "and start equally many on each machine, as srun's --ntasks-per-node does."
            )
        self.gpu: int | None = None
        if on_gpu:
            indices = devices if isinstance(devices, list) else range(self.devices)
            self.gpu = indices[local_rank]
            if self.is_launched or self.devices == 1:
                check_gpu(self.gpu)
            else:  # the ranks start only after this process has read the corpus
                check_gpus(*indices)


def _launcher() -> ClusterEnvironment | None:
    if TorchElasticEnvironment.detect():
        return TorchElasticEnvironment()
    return Srun() if Srun.detect() else None


def _tasks() -> int:
    return int(os.environ.get("SLURM_STEP_NUM_TASKS") or os.environ.get("SLURM_NTASKS", "1"))


def _count_devices(devices: Any, automatic: int) -> int:
    if devices in ("auto", -1):
        return automatic
    count = len(devices) if isinstance(devices, list) else devices
    check_integer("trainer.devices", count)
    return count


def _check_launcher(launcher: ClusterEnvironment | None, size: int, nodes: int) -> None:
    if launcher is None and nodes > 1:
        raise SynvecError("trainer.num_nodes above 1 needs torchrun or srun to start the ranks.")
    if launcher is not None and launcher.world_size() != size:
        raise SynvecError(
            f"{launcher.world_size()} processes were started, but trainer.devices x "
            f"trainer.num_nodes is {size}. Set those two keys to match."
        )
