"""Start a job's ranks on this machine with torch's elastic launcher, and wait for them."""

import logging
import os
import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import torch.distributed as dist
from torch.distributed.elastic.multiprocessing import DefaultLogsSpecs, PContext, start_processes

from synvec.errors import SynvecError
from synvec.muting import muted
from synvec.training.checkpoints import stop_signals
from synvec.training.cluster import MET_BY_ALL_RANKS, RESUMING

_POLL_SECONDS = 0.1


def run_on_ranks(count: int, work: Callable[[], object]) -> None:
    """Call `work` in `count` new processes, which see the variables that torchrun would set.

    If one of them fails, the launcher ends the others, and the error is raised here.
    """
    store = dist.TCPStore("127.0.0.1", 0, is_master=True, wait_for_workers=False)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "work").write_bytes(pickle.dumps(work))
        arguments = "-P", "-m", "synvec.training.rank", name
        with _keeping_signal_handlers():
            ranks = start_processes(
                name="synvec",
                entrypoint=sys.executable,
                args=dict.fromkeys(range(count), arguments),
                envs={rank: _variables(rank, count, store.port) for rank in range(count)},
                logs_specs=DefaultLogsSpecs(log_dir=name),
            )
        # torch would log process ids and exit codes, which the error says more plainly.
        with (
            _forwarding_signals(ranks) as received,
            muted(PContext.__module__, below=logging.CRITICAL),
        ):
            try:
                result = ranks.wait(period=_POLL_SECONDS)
            finally:
                ranks.close()
        errors = [pickle.loads(file.read_bytes()) for file in sorted(folder.glob("*.error"))]
    assert result is not None
    shared = [error for error in errors if isinstance(error, MET_BY_ALL_RANKS)]
    for number in received:
        if not shared or number not in (signal.SIGTERM, signal.SIGINT):
            signal.raise_signal(number)  # no rank has answered it, so the caller's handler does
    if shared:
        raise shared[0]
    if result.is_failed():
        codes = {rank: failure.exitcode for rank, failure in result.failures.items()}
        raise SynvecError(_failure_message(codes, errors))


def _variables(rank: int, count: int, port: int) -> dict[str, str]:
    return {
        "RANK": str(rank),
        "LOCAL_RANK": str(rank),
        "GROUP_RANK": "0",
        "WORLD_SIZE": str(count),
        "LOCAL_WORLD_SIZE": str(count),
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(port),
        "TORCHELASTIC_RUN_ID": "synvec",
        "TORCHELASTIC_RESTART_COUNT": "0",
        "TORCHELASTIC_USE_AGENT_STORE": "True",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }


def _failure_message(exit_codes: dict[int, int], errors: list[BaseException]) -> str:
    """Name the ranks that were killed, and then give what the others said."""
    lines = [
        f"Rank {rank} was ended by {signal.Signals(-code).name}."
        for rank, code in exit_codes.items()
        if code < 0 and code != -signal.SIGTERM  # which is how the launcher ends the others
    ]
    lines += dict.fromkeys(map(str, errors)) or [f"The ranks ended early. {RESUMING}"]
    return "\n".join(lines)


@contextmanager
def _keeping_signal_handlers() -> Iterator[None]:
    """Restore the caller's handlers. The launcher's would give a rank only 30 s to save."""
    handlers = {number: signal.getsignal(number) for number in signal.valid_signals()}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if handler is not None and signal.getsignal(number) is not handler:
                signal.signal(number, handler)


@contextmanager
def _forwarding_signals(ranks: PContext) -> Iterator[list[int]]:
    """Ask the ranks to save and stop when this process is asked to. Yield the signals that came."""
    received: list[int] = []

    def forward(number: int, frame: object) -> None:
        received.append(number)
        for process in ranks.pids().values():
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGINT if number == signal.SIGINT else signal.SIGTERM)

    with _keeping_signal_handlers():
        if threading.current_thread() is threading.main_thread():
            for number in stop_signals():
                signal.signal(number, forward)
        yield received
