"""Work in parallel, with threads for what releases the GIL, and processes for what holds it."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from synvec.errors import SynvecError

Item = TypeVar("Item")
Output = TypeVar("Output")

ITEMS_BEFORE_WORKERS = 4  # a small corpus is done before workers would have started
_MAX_PROCESSES = 16  # one caller cannot feed more
_ITEMS_A_PROCESS = 4


def usable_cores() -> int:
    """Return the number of cores that the affinity mask and a container's CPU quota allow."""
    return cpu_count()


def map_ahead(
    function: Callable[[Item], Output], items: Iterable[Item], threads: int
) -> Iterator[Output]:
    """Map in order, with up to `threads` outputs in the making while the caller works."""
    with ThreadPoolExecutor(threads) as pool:
        yield from _map_in(pool, function, items, threads)


def map_in_processes(
    function: Callable[[Item], Output], items: Iterable[Item], processes: int
) -> Iterator[Output]:
    """Map in order on worker processes, with only a bounded number of items in memory."""
    remaining = iter(items)
    processes = min(processes, _MAX_PROCESSES)
    is_alone = processes == 1 or multiprocessing.current_process().daemon
    yield from map(function, islice(remaining, None if is_alone else ITEMS_BEFORE_WORKERS))
    if first := list(islice(remaining, 1)):
        with process_pool(processes) as pool:
            ahead = _ITEMS_A_PROCESS * processes
            yield from _map_in(pool, function, chain(first, remaining), ahead)


@contextmanager
def process_pool(processes: int) -> Iterator[Executor]:
    """Yield a pool of workers that end with the block, or with this process."""
    # Unlike multiprocessing, loky neither forks (which breaks CUDA) nor reruns the user's script.
    pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(os.getpid(),))
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _map_in(
    pool: Executor, function: Callable[[Item], Output], items: Iterable[Item], ahead: int
) -> Iterator[Output]:
    pending: deque[Future[Output]] = deque()
    for future in _submitted(pool, function, items):
        pending.append(future)
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _submitted(
    pool: Executor, function: Callable[[Item], Output], items: Iterable[Item]
) -> Iterator[Future[Output]]:
    """Submit each item. Bad input is raised in its turn, since the caller may stop before it."""
    try:
        for item in items:
            yield pool.submit(function, item)
    except SynvecError as error:
        failed: Future[Output] = Future()
        failed.set_exception(error)
        yield failed


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=end_with, args=(parent,), daemon=True).start()


def end_with(parent: int) -> None:
    """End this process once its parent is gone, so that it holds no memory and no locks."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
