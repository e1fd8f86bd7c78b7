"""A rank above 0, as `Cluster` starts it: `python -m synvec.commands.rank CONFIG SOCKET`."""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import cast

from synvec.training.links import Links

_RANK_ZERO = os.getppid()


def _end_with_rank_zero(loss: str, is_frozen: bool) -> None:
    print(f"error: {loss}", file=sys.stderr, flush=True)
    if is_frozen and os.getppid() == _RANK_ZERO:
        os.kill(_RANK_ZERO, signal.SIGKILL)
    os._exit(1)


def _train(config: str, links: Links) -> None:
    gc.disable()  # or it would walk the libraries' many objects again and again
    from omegaconf import DictConfig, OmegaConf

    from synvec.jobs import assembly  # this takes seconds, in which rank 0 wants signs of life

    gc.freeze()
    gc.enable()
    training = assembly.training(cast(DictConfig, OmegaConf.load(config)))
    training.cluster.links = links
    with suppress(Exception), training.cluster.job():  # rank 0 hears of an error, and reports it
        training.prepare()
        training.prepare_data()
        training.fit()


if __name__ == "__main__":
    for number in (signal.SIGUSR1, signal.SIGUSR2):
        signal.signal(number, signal.SIG_IGN)  # SLURM warns every process; rank 0 acts for all
    _train(sys.argv[1], Links({0: socket.socket(fileno=int(sys.argv[2]))}, _end_with_rank_zero))
