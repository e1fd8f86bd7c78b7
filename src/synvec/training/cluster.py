"""The processes that train a job: how they start, meet for it, and part.

Each other rank says "ready", and rank 0 answers "meet". The others say "done" when they are, and
rank 0 says "disband" once the vectors are safe. Any rank says "failed" if it meets an error.
"""

import logging
import os
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import torch.distributed as dist

from synvec.errors import Diverged, SynvecError
from synvec.runs.directory import Run
from synvec.training.checkpoints import Stopped
from synvec.training.launchers import OWN_RANK, Placement
from synvec.training.links import Links, RankLost, time_limit
from synvec.training.rendezvous import outside_links
from synvec.training.strategy import OwnSynchronization

log = logging.getLogger(__name__)
_MET_BY_ALL = (Diverged, Stopped)


class Cluster:
    """Ranks come from torchrun or srun if either started this process, else from `start_ranks`."""

    def __init__(self, accelerator: str, devices: Any, nodes: int) -> None:
        self.place = place = Placement(accelerator, devices, nodes)
        self.size, self.rank, self.devices = place.size, place.rank, place.devices
        self.starts_other_ranks = self.size > 1 and not place.is_launched
        self.links: Links | None = None
        self._children: list[subprocess.Popen[bytes]] = []
        self._store: dist.Store | None = None

    def trainer_options(self) -> dict[str, Any]:
        environment = self.place.environment
        if self.size == 1:
            return {"strategy": "auto", "plugins": [environment]}
        strategy = OwnSynchronization(self._store, cluster_environment=environment)
        return {"strategy": strategy, "plugins": []}

    @contextmanager
    def job(self) -> Iterator[None]:
        """Around all that a rank does for a job. None goes on before rank 0 has exported."""
        if self.size > 1 and self.place.is_launched:
            meeting = self.place.environment.main_address, self.place.environment.main_port
            self.links = outside_links(*meeting, self.rank, self.size)
        try:
            yield
        except BaseException as error:
            with suppress(RankLost):
                self.disband(error)
            raise
        self.disband()

    def start_ranks(self, config: Path) -> None:
        """On rank 0, start the other ranks of this machine on a saved config."""
        if not self.starts_other_ranks or self.rank > 0:
            return
        peers = {}
        for rank in range(1, self.size):
            peers[rank], theirs = socket.socketpair()
            with theirs:
                self._children.append(_start(rank, config, theirs.fileno()))
        self.links = Links(peers)

    def meet(self, run: Run) -> bool:
        """Wait until all ranks are ready. False if rank 0 finds that there is nothing to train."""
        if self.links is None:
            return True
        if self.rank == 0:
            self._gather(self.links, run.path.name)
            return True
        self.links.say("ready", run.path.name)
        self.links.wait("meet", "disband")
        if port := self.links.heard("meet").get(0):
            self._store = dist.TCPStore(self._address, int(port))
        return bool(self.links.heard("meet"))

    @contextmanager
    def training(self, run: Run) -> Iterator[None]:
        """Around the collectives of training, which a lost rank would leave waiting."""

        def on_trouble(trouble: str) -> None:
            self._end_children(0)  # which frees gloo, though not NCCL
            if self.rank == 0:
                with run.editing() as state:
                    state.status = "failed"
                    state.error = trouble

        with nullcontext() if self.links is None else self.links.guarding(on_trouble):
            yield

    def disband(self, error: BaseException | None = None) -> None:
        """All ranks leave the group together, as NCCL requires. Rank 0 only warns if that fails."""
        if (links := self.links) is None:
            return
        self.links = None
        if has_failed := error is not None and not isinstance(error, _MET_BY_ALL):
            links.say("failed", self._failure_message(error))
            self._end_children(0)
        try:
            if self.rank == 0:
                links.say("disband", "" if error is None else self._failure_message(error))
            else:
                links.say("done")
                links.wait("disband")
                if failure := links.heard("disband")[0]:
                    raise RankLost(failure)
        finally:
            self._leave_group(has_failed)
            self._end_children(time_limit())
            links.job += 1
            if self._children:
                links.close()

    @property
    def _address(self) -> str:
        return self.place.environment.main_address if self.place.is_launched else "127.0.0.1"

    def _gather(self, links: Links, name: str) -> None:
        links.wait("ready", "done")
        for rank in range(1, self.size):
            if links.heard("ready").get(rank) != name:
                raise RankLost(
                    links.trouble()
                    or f"Rank {rank} is not about to train {name}. Give all ranks the same "
                    "command, the same data and an output_dir that they share."
                )
        if self.place.is_launched and dist.is_initialized():  # by the user's own script
            links.say("meet")
            return
        self._store = store = dist.TCPStore(self._address, 0, is_master=True)
        links.say("meet", str(store.port))

    def _leave_group(self, has_failed: bool) -> None:
        """Under NCCL, destroying a group waits for ranks that may be gone; aborting does not."""
        if self._store is not None and dist.is_initialized():
            aborts = has_failed and dist.get_backend() == "nccl"
            leave = (
                dist.distributed_c10d._abort_process_group if aborts else dist.destroy_process_group
            )
            leaving = threading.Thread(target=leave, daemon=True)
            leaving.start()
            leaving.join(time_limit())
            if dist.is_initialized():
                log.warning(f"Rank {self.rank} could not shut its process group down.")
        self._store = None

    def _end_children(self, patience: float) -> None:
        deadline = time.monotonic() + patience
        for child in self._children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(deadline - time.monotonic(), 0))
            child.kill()
        for child in self._children:
            with suppress(subprocess.TimeoutExpired):  # one that hangs in a driver cannot die
                child.wait(1)

    def _failure_message(self, error: BaseException | None) -> str:
        if isinstance(error, RankLost):
            return str(error)
        is_unseen = self.rank > 0 and not isinstance(error, SynvecError)
        cause = (
            "".join(traceback.format_exception(error)) if is_unseen else str(error) or repr(error)
        )
        return (
            f"Rank {self.rank} failed: {cause}\nThe same command resumes from the last checkpoint."
        )


def _start(rank: int, config: Path, link: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-m", "synvec.commands.rank", str(config), str(link)],
        env=os.environ | {OWN_RANK: str(rank), "PYTHONPATH": os.pathsep.join(sys.path)},
        pass_fds=[link],
        stdin=subprocess.DEVNULL,
        stdout=2,
        start_new_session=True,  # Ctrl-C reaches rank 0 alone, which tells the rest
    )
