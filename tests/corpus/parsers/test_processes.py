import os
import subprocess
import sys

import pytest
from filelock import FileLock

from synvec.corpus.parsers.processes import call_in_processes
from synvec.errors import SynvecError, check_integer

HOLDS_A_LOCK = """
import sys, time
from filelock import FileLock
from synvec.corpus.parsers.processes import call_in_processes

def hold(path):
    with FileLock(path):
        print("locked", flush=True)
        time.sleep(100)

list(call_in_processes(hold, [(sys.argv[1],)], 1))
"""


def test_an_error_for_the_user_comes_through():
    with pytest.raises(SynvecError, match="key must be a whole number"):
        list(call_in_processes(check_integer, [("key", 0)], 1))


def test_a_worker_that_dies_is_reported():
    with pytest.raises(SynvecError, match="lack of memory"):
        list(call_in_processes(os._exit, [(1,)], 1))


def test_workers_end_when_their_job_is_killed(tmp_path):
    command = [sys.executable, "-c", HOLDS_A_LOCK, tmp_path / "lock"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        assert job.stdout.readline().strip() == b"locked"
        job.kill()
    with FileLock(tmp_path / "lock", timeout=60) as lock:
        assert lock.is_locked
