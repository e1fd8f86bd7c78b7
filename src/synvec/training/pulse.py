"""A rank's heartbeat: `python pulse.py PROCESS SECONDS SOCKET...` beats while that process runs.

This is a process of its own, since a thread would fall silent whenever a busy rank held the GIL.
"""

import os
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path


def _is_stopped(process: int) -> bool:
    status = Path(f"/proc/{process}/status")
    return status.exists() and b"\nState:\tT" in status.read_bytes()


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2):
        signal.signal(number, signal.SIG_IGN)  # SLURM signals every process of a job
    rank, seconds = int(sys.argv[1]), float(sys.argv[2])
    peers = [socket.socket(fileno=int(descriptor)) for descriptor in sys.argv[3:]]
    while os.getppid() == rank:
        for peer in [] if _is_stopped(rank) else peers:
            with suppress(OSError):
                peer.send(b"\0", socket.MSG_DONTWAIT)
        time.sleep(seconds)
