"""`synvec ...` in a process of its own, forked from one that has already imported the libraries.

A new interpreter would spend five seconds on them. tests/test_cli.py does start new ones.
"""

import atexit
import multiprocessing
import os
import sys
import tempfile
import threading
from pathlib import Path
from subprocess import CompletedProcess

from synvec import cli
from tests.composing import compose_from_memory

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "synvec.jobs.pipeline", "sklearn.linear_model", "wandb"])


class Forked:
    def __init__(self, *arguments, cwd, **variables):
        self._arguments, self._folder = list(map(str, arguments)), tempfile.TemporaryDirectory()
        self._outputs = [Path(self._folder.name, name) for name in ("out", "err")]
        given = self._arguments, cwd, os.environ | variables, self._outputs
        self.process = _FORKS.Process(target=_run, args=given)
        self.process.start()

    def wait_until(self, condition):
        """Or until the process ends."""
        while self.process.is_alive() and not condition():
            self.process.join(0.005)

    def finish(self, sending=None):
        if sending:
            os.kill(self.process.pid, sending)
        self.process.join(600)
        self.process.kill()
        with self._folder:
            texts = [file.read_text() for file in self._outputs]
        return CompletedProcess(self._arguments, self.process.exitcode, *texts)


def forked(*arguments, cwd, **variables):
    return Forked(*arguments, cwd=cwd, **variables).finish()


def _run(arguments, cwd, variables, outputs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(variables)
    sys.path[:0] = filter(None, variables.get("PYTHONPATH", "").split(os.pathsep))
    for descriptor, file in enumerate(outputs, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), descriptor)
    compose_from_memory()
    sys.argv = ["synvec", *arguments]
    try:
        cli.main()
    finally:  # as an interpreter ends; multiprocessing would first wait for joblib's idle workers
        threading._shutdown()
        atexit._run_exitfuncs()
