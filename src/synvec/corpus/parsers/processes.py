"""Worker processes that keep their function, and so its loaded models, from call to call."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, as_completed
from typing import Any, TypeVar

from synvec.errors import SynvecError

Output = TypeVar("Output")

_function: Callable[..., Any]  # set in each worker process


def call_in_processes(
    function: Callable[..., Output], calls: Iterable[tuple[Any, ...]], processes: int
) -> Iterator[Output]:
    """`function(*arguments)` for each of `calls`, begun in order and given as they finish."""
    # Unlike multiprocessing, loky neither forks (CUDA breaks) nor reruns the user's script.
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(processes, initializer=_start, initargs=(function, os.getpid()))
    try:
        for future in as_completed([pool.submit(_call, *arguments) for arguments in calls]):
            yield future.result()
    except BrokenExecutor as error:
        raise SynvecError(
            "A parser process died, most likely for lack of memory. Finished shards are kept; "
            "repeat the command with lower parser.workers or parser.batch_words."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _start(function: Callable[..., Any], parent: int) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _call(*arguments: Any) -> Any:
    return _function(*arguments)


def _end_with(parent: int) -> None:
    """A killed job must not leave workers that hold memory and the locks of shards."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
