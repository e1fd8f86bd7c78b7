"""Worker processes that keep their function, and so its loaded models, from call to call."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, as_completed
from typing import Any, TypeVar

from synvec.errors import SynvecError
from synvec.threads import process_pool

Output = TypeVar("Output")

_function: Callable[..., Any]  # set in each worker process


def call_in_processes(
    function: Callable[..., Output], calls: Iterable[tuple[Any, ...]], processes: int
) -> Iterator[Output]:
    """`function(*arguments)` for each of `calls`, begun in order and given as they finish."""
    try:
        with process_pool(processes, _keep, function) as pool:
            for future in as_completed([pool.submit(_call, *arguments) for arguments in calls]):
                yield future.result()
    except BrokenExecutor as error:
        raise SynvecError(
            "A parser process died, most likely for lack of memory. Finished shards are kept; "
            "repeat the command with lower parser.workers or parser.batch_words."
        ) from error


def _keep(function: Callable[..., Any]) -> None:
    global _function
    _function = function


def _call(*arguments: Any) -> Any:
    return _function(*arguments)
