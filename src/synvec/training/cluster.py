"""How the ranks of a job work together, whether synvec, torchrun or srun started them."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from typing import Any

import torch
import torch.distributed as dist
from pytorch_lightning.strategies import DDPStrategy

from synvec.errors import Diverged, OutOfTime, SynvecError, check_number, described
from synvec.training.checkpoints import Stopped
from synvec.training.placement import Placement

MET_BY_ALL_RANKS = (Diverged, OutOfTime, Stopped)  # the ranks agree on these within one step
RESUMING = "The same command resumes from the last checkpoint."
_TIMEOUT_VARIABLE = "SYNVEC_RANK_TIMEOUT"
_TIMEOUT_SECONDS = 1800.0
_WAIT_FOR_RANK_ZERO = timedelta(days=7)  # which may count co-occurrences or score for hours


class RankFailed(SystemExit):
    """One rank failed in training. Its process exits, so that the launcher ends the others.

    Under torchrun or srun, that also ends a multirun. srun needs --kill-on-bad-exit for it.
    """


class UnwrappedDDP(DDPStrategy):
    """DDP without its module wrapper; the update rule keeps the ranks' parameters equal.

    A fused kernel has no backward pass for the wrapper to hook, and NCCL refuses sparse gradients.
    """

    def configure_ddp(self) -> None:
        pass

    def barrier(self, name: str | None = None) -> None:
        if name != "Trainer.save_checkpoint":  # the last save must not depend on the other ranks
            super().barrier()


class Cluster(Placement):
    """The ranks meet twice in a job: when they are ready to train, and when they have finished.

    With one process, and in the process that launches the ranks, a meeting does nothing.
    """

    def trainer_options(self) -> dict[str, Any]:
        if self.size == 1:
            return {"strategy": "auto", "plugins": [self.environment]}
        return {"strategy": UnwrappedDDP(cluster_environment=self.environment), "plugins": []}

    @contextmanager
    def job(self) -> Iterator[None]:
        """Wrap a rank's whole job. No rank starts the next job before all have finished this."""
        if self.is_one_of_several:
            self._join_process_group()
        try:
            yield
        except (Exception, Stopped):
            self._wait_until_all_finish()
            raise
        self._wait_until_all_finish()

    def agree_to_train(self, run_name: str) -> bool:
        """Wait for the other ranks, and say whether all are about to train this run."""
        if all(name == run_name for name in self._meet(run_name)):
            return True
        if self.rank == 0:
            raise SynvecError(
                f"Not every rank is about to train {run_name}. Give all ranks the same command, "
                "the same data and an output_dir that they share."
            )
        return False

    @contextmanager
    def training(self) -> Iterator[None]:
        """Wrap the steps, during which a rank that fails alone would leave the others waiting."""
        try:
            yield
        except Exception as error:
            if self.size == 1 or isinstance(error, MET_BY_ALL_RANKS):
                raise
            atexit.unregister(dist.destroy_process_group)  # NCCL would wait for the lost rank
            raise RankFailed(f"Rank {self.rank} failed: {described(error)}\n{RESUMING}") from error

    def _join_process_group(self) -> None:
        """Make the group once for all of the process's jobs, unless the user's script has."""
        if not dist.is_initialized():
            if self.gpu is not None:
                torch.cuda.set_device(self.gpu)
            dist.init_process_group(
                "gloo" if self.gpu is None else "nccl",
                init_method=f"tcp://{self.environment.main_address}:{self.environment.main_port}",
                rank=self.rank,
                world_size=self.size,
                timeout=_timeout(),
            )
            atexit.register(dist.destroy_process_group)
        _meeting_group()

    def _wait_until_all_finish(self) -> None:
        """A rank that is still about to train learns here that there will be no training."""
        while any(self._meet(None)):
            pass

    def _meet(self, run_name: str | None) -> list[str | None]:
        """Return the run that each rank is about to train, or None for one that has finished."""
        names = [run_name] * self.size
        if self.is_one_of_several:
            try:
                dist.all_gather_object(names, run_name, group=_meeting_group())
            except RuntimeError as error:
                raise RankFailed(f"Rank {self.rank} lost another rank. {RESUMING}") from error
        return names


@cache
def _meeting_group() -> Any:
    return dist.new_group(backend="gloo", timeout=_WAIT_FOR_RANK_ZERO)


def _timeout() -> timedelta:
    """Return how long a rank waits for the others within a step."""
    seconds: Any = os.environ.get(_TIMEOUT_VARIABLE) or _TIMEOUT_SECONDS
    with suppress(ValueError):
        seconds = float(seconds)
    check_number(_TIMEOUT_VARIABLE, seconds, positive=True)
    return timedelta(seconds=seconds)
