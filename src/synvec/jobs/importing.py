"""Importing torch and Lightning, which is the longest part of a small job."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any


def import_for_good(module: str) -> Any:
    """Hide the libraries' many objects from the garbage collector, which would walk them often."""
    if module not in sys.modules and gc.isenabled():
        gc.disable()
        try:
            with _interrupt_put_off():
                _defer_torchmetrics()
                import_module(module)
            gc.freeze()
        finally:
            gc.enable()
    return import_module(module)


def _defer_torchmetrics() -> None:
    """Put off torchmetrics' `__init__` until someone asks for more of it than Lightning does.

    It loads every metric, and with them much of SciPy and transformers: a third of a job's start.
    """
    if "torchmetrics" in sys.modules:
        return
    spec: Any = find_spec("torchmetrics")
    package = sys.modules["torchmetrics"] = module_from_spec(spec)

    def load_the_rest(name: str) -> Any:
        del package.__getattr__
        spec.loader.exec_module(package)
        return getattr(package, name)

    needed = vars(package)
    needed["_logger"] = logging.getLogger("torchmetrics")
    needed["__version__"] = import_module("torchmetrics.__about__").__version__
    import_module("torchmetrics.utilities")  # first, since it and `metric` import each other
    needed["Metric"] = import_module("torchmetrics.metric").Metric
    needed["MetricCollection"] = import_module("torchmetrics.collections").MetricCollection
    needed["__getattr__"] = load_the_rest


@contextmanager
def _interrupt_put_off() -> Iterator[None]:
    """A library that is being imported may swallow Ctrl-C, or abort. A second one acts at once."""
    usual = signal.default_int_handler
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return

    def note(*_: Any) -> None:
        signal.signal(signal.SIGINT, usual)
        os.write(2, b"Stopping once the libraries have loaded. Ctrl-C again stops at once.\n")

    signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        if signal.signal(signal.SIGINT, usual) is usual:
            raise KeyboardInterrupt
