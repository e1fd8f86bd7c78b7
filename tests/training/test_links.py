"""Real processes that are busy, stopped or killed. They import no torch, and so start quickly."""

import signal
import socket
import subprocess
import sys

import pytest

from synvec.errors import SynvecError
from synvec.training.links import Links, RankLost, time_limit

PEER = """
import ctypes, socket, sys, time
from synvec.training.links import Links
links = Links({0: socket.socket(fileno=int(sys.argv[1]))})
links.say("ready")
"""
STUCK = "with links.guarding(print): time.sleep(99)"


@pytest.fixture
def ranks(monkeypatch):
    monkeypatch.setenv("SYNVEC_RANK_TIMEOUT", "2")
    started, opened = [], []

    def start(*scripts):
        peers = {}
        for rank, script in enumerate(scripts, 1):
            peers[rank], theirs = socket.socketpair()
            with theirs:
                arguments = [sys.executable, "-c", PEER + script, str(theirs.fileno())]
                options = {"pass_fds": [theirs.fileno()], "stderr": subprocess.PIPE, "text": True}
                started.append(subprocess.Popen(arguments, **options))
            peers[rank].recv(1, socket.MSG_PEEK)
        opened.append(Links(peers))
        opened[0].wait("ready")
        return opened[0], *started

    yield start
    opened[0].close()
    for process in started:
        with process:
            process.kill()


@pytest.mark.parametrize(
    ("number", "fate"), [(signal.SIGSTOP, "froze"), (signal.SIGKILL, "ended unexpectedly")]
)
def test_every_rank_names_the_lost_one_even_from_inside_a_collective(ranks, number, fate):
    links, waiting, lost = ranks(STUCK, "time.sleep(99)")
    lost.send_signal(number)
    with pytest.raises(RankLost, match=f"Rank 2 {fate}.*same command resumes"):
        links.wait("done")
    assert waiting.wait(20) == 1 and f"error: Rank 2 {fate}" in waiting.stderr.read()


def test_a_rank_that_holds_the_gil_beyond_the_limit_is_only_busy(ranks):
    links, _ = ranks("ctypes.PyDLL(None).sleep(3); links.say('done', 'x' * 10**6); time.sleep(99)")
    links.wait("done")
    assert links.heard("done") == {1: "x" * 10**6} and not links.trouble()


def test_a_failure_belongs_to_its_own_job(ranks):
    links, _ = ranks("links.say('failed', 'no memory'); time.sleep(99)")
    with pytest.raises(RankLost, match="no memory"):
        links.wait("done")
    links.job += 1
    assert not links.trouble()


@pytest.mark.parametrize("limit", ["soon", "0", "nan"])
def test_a_bad_limit_is_named(monkeypatch, limit):
    monkeypatch.setenv("SYNVEC_RANK_TIMEOUT", limit)
    with pytest.raises(SynvecError, match="SYNVEC_RANK_TIMEOUT must be a number"):
        time_limit()
