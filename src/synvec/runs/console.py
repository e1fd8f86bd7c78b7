"""Sending the package's messages to standard error."""

import logging
import sys


class _StandardError(logging.Handler):
    """Looks the stream up each time, since notebooks and tests replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno == logging.WARNING else ""
        print(prefix + self.format(record), file=sys.stderr, flush=True)


def show_messages() -> None:
    logger = logging.getLogger("synvec")
    if not any(isinstance(handler, _StandardError) for handler in logger.handlers):
        logger.addHandler(_StandardError())
        logger.setLevel(logging.INFO)
