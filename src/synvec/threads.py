"""Work in parallel: threads for what releases the GIL, and processes for what holds it."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

ITEMS_BEFORE_WORKERS = 32  # a small corpus is done before workers would have started
_ITEMS_A_WORKER = 16


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_ahead(
    function: Callable[[Item], Output], items: Iterable[Item], threads: int
) -> Iterator[Output]:
    """Like `map`, but up to `threads` outputs are in the making while the caller works."""
    pending: deque[Future[Output]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def map_in_processes(
    function: Callable[[Item], Output], items: Iterable[Item], processes: int
) -> Iterator[Output]:
    """Like `map`. Items go out in rounds, so that only a bounded number is ever in memory."""
    remaining = iter(items)
    yield from map(function, islice(remaining, ITEMS_BEFORE_WORKERS if processes > 1 else None))
    while batch := list(islice(remaining, _ITEMS_A_WORKER * processes)):
        from joblib import Parallel, delayed

        yield from Parallel(processes, batch_size=1)(map(delayed(function), batch))
