"""Hide the log messages of some modules for a while."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def muted(*modules: str, below: int) -> Iterator[None]:
    """Hide the messages of some modules that are `below` a level."""
    levels = {logger: logger.level for logger in map(logging.getLogger, modules)}
    for logger in levels:
        logger.setLevel(max(below, logger.getEffectiveLevel()))
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
