"""Who started this process, and as which of how many ranks."""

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

OWN_RANK = "SYNVEC_RANK"
_SPECIAL_STEPS = 0xFFFFFFF0  # from here on, SLURM's ids stand for salloc's shell and the like


class OneMachine(LightningEnvironment):
    """Lightning would start ranks by replaying the command line, and with it a whole sweep."""

    @property
    def creates_processes_externally(self) -> bool:
        return True

    def local_rank(self) -> int:
        return int(os.environ.get(OWN_RANK, 0))

    def node_rank(self) -> int:
        return 0


class Srun(SLURMEnvironment):
    """Without Lightning's demand for --ntasks-per-node, and for the whole allocation."""

    def __init__(self) -> None:
        super().__init__(auto_requeue=False)

    @staticmethod
    def detect() -> bool:
        """Whether this is one of several tasks. A shell inside an allocation is not."""
        step = os.environ.get("SLURM_STEP_ID", "")
        is_shell = "SLURM_PTY_PORT" in os.environ and any(map(os.isatty, range(3)))
        return step.isdigit() and int(step) < _SPECIAL_STEPS and not is_shell and _tasks() > 1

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
    """This process's rank, once the trainer's keys are seen to fit the launcher and the devices."""

    def __init__(self, accelerator: str, devices: Any, nodes: int) -> None:
        check_choice("trainer.accelerator", accelerator, ("cpu", "gpu"))
        check_integer("trainer.num_nodes", nodes)
        outside, on_gpu = _outside_launcher(), accelerator == "gpu"
        visible = torch.cuda.device_count() if on_gpu else 1
        if visible == 0:
            raise SynvecError("No CUDA GPU was found. Use trainer=cpu or trainer=ddp_cpu.")
        if on_gpu:
            _check_gpu()
        automatic = max(outside.world_size() // nodes, 1) if outside else visible
        self.devices = _count_devices(devices, automatic)  # on each machine
        self.size, self.is_launched = self.devices * nodes, outside is not None
        self.keywords: dict[str, Any] = {}  # that the Trainer takes in place of the user's
        _check_launcher(outside, self.size, nodes)
        if on_gpu and visible == 1 and isinstance(outside, Srun) and outside.binds_gpus:
            outside, self.keywords = SrunWithOwnGPU(), {"devices": 1, "num_nodes": self.size}
        elif on_gpu and self.devices > visible:
            asker = "This machine's ranks need" if outside else "trainer.devices asks for"
            raise SynvecError(f"{asker} {self.devices} GPUs, and there are {visible}.")
        elif not isinstance(devices, list):
            self.keywords = {"devices": self.devices}
        if outside is not None and outside.local_rank() >= self.devices:
            raise SynvecError(
                f"This machine has more than {self.devices} of the ranks. Set trainer.num_nodes, "
                "and start equally many on each machine, as srun's --ntasks-per-node does."
            )
        self.environment = outside or OneMachine()
        self.rank = outside.global_rank() if outside else self.environment.local_rank()


def _check_gpu() -> None:
    """The count of GPUs comes from the driver, which may know one that torch cannot use."""
    local = int(
        os.environ.get("LOCAL_RANK")
        or os.environ.get("SLURM_LOCALID")
        or os.environ.get(OWN_RANK)
        or 0
    )
    try:
        torch.ones(1, device=f"cuda:{local % torch.cuda.device_count()}").add_(1).item()
    except (RuntimeError, AssertionError) as error:
        raise SynvecError(
            f"torch {torch.__version__} cannot use this GPU ({str(error).splitlines()[0]}). Its "
            "build for CUDA 13 needs driver 580 and a card newer than the V100. Update the driver, "
            "install torch's build for CUDA 12.6 (cu126), or set trainer=cpu."
        ) from error


def _outside_launcher() -> ClusterEnvironment | None:
    if OWN_RANK in os.environ:
        return None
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


def _check_launcher(outside: ClusterEnvironment | None, size: int, nodes: int) -> None:
    if outside is None and nodes > 1:
        raise SynvecError("trainer.num_nodes above 1 needs torchrun or srun to start the ranks.")
    if outside is not None and outside.world_size() != size:
        raise SynvecError(
            f"{outside.world_size()} processes were started, but trainer.devices x "
            f"trainer.num_nodes is {size}. Set those two keys to match."
        )
