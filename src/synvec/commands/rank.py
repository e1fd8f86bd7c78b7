"""A rank above 0, as `Cluster` starts it: `python -m synvec.commands.rank CONFIG SOCKET`."""

import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from synvec.training.links import Links

_RANK_ZERO = os.getppid()


def _end_with_rank_zero(loss: str, is_frozen: bool) -> None:
    print(f"error: {loss}", file=sys.stderr, flush=True)
    if is_frozen and os.getppid() == _RANK_ZERO:
        os.kill(_RANK_ZERO, signal.SIGKILL)
    os._exit(1)


def _train(config: Path, links: Links) -> None:
    # These take seconds, in which rank 0 wants signs of life.
    import yaml

    from synvec.config.composing import Invocation, as_config
    from synvec.jobs.steps import assemble
    from synvec.runs.directory import Run

    job = assemble(as_config(yaml.safe_load(config.read_bytes())), Invocation())
    job.cluster.links = links
    with suppress(Exception), job.cluster.job():  # rank 0 hears of an error, and reports it
        job.read_corpus()
        job.prepare_source()
        job.source.train(Run(config.parent))


if __name__ == "__main__":
    for number in (signal.SIGUSR1, signal.SIGUSR2):
        signal.signal(number, signal.SIG_IGN)  # SLURM warns every process; rank 0 acts for all
    to_rank_zero = socket.socket(fileno=int(sys.argv[2]))
    _train(Path(sys.argv[1]), Links({0: to_rank_zero}, _end_with_rank_zero))
