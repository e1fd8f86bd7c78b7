"""Processes for work that holds the GIL: stripping markup and tokenising prose."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

ITEMS_BEFORE_WORKERS = 32  # a small corpus is done before workers would have started
_ITEMS_A_WORKER = 16


def map_in_processes(
    function: Callable[[Item], Output], items: Iterable[Item], processes: int
) -> Iterator[Output]:
    """Like `map`. Items go out in rounds, so that only a bounded number is ever in memory."""
    remaining = iter(items)
    yield from map(function, islice(remaining, ITEMS_BEFORE_WORKERS if processes > 1 else None))
    while batch := list(islice(remaining, _ITEMS_A_WORKER * processes)):
        from joblib import Parallel, delayed

        yield from Parallel(processes, batch_size=1)(map(delayed(function), batch))
