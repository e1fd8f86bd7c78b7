"""Connections between rank 0 and each other rank, on which they notice that one is gone.

NCCL would wait for half an hour, and name nobody. Nothing here imports torch, so a rank that is
just starting is watched too.
"""

import json
import math
import os
import selectors
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from synvec.errors import SynvecError, check_number

_LIMIT = "SYNVEC_RANK_TIMEOUT"
_BEATS = 20  # that a rank may miss in a row
_GRACE_BEATS = 5  # for the main thread to leave a collective by itself


class RankLost(SynvecError):
    """Another rank ended, froze or failed."""


def time_limit() -> float:
    """The seconds of silence after which a rank counts as frozen."""
    given: str | float = os.environ.get(_LIMIT) or 20.0
    with suppress(ValueError):
        given = float(given)
    check_number(_LIMIT, given, positive=True)
    return float(given)


class Links:
    """A message is a word and a text, about one job. It is one line; NUL bytes are beats."""

    def __init__(
        self, peers: dict[int, socket.socket], on_loss: Callable[[str, bool], None] | None = None
    ) -> None:
        self.job, self._peers, self._on_loss = 0, peers, on_loss
        self._beat = time_limit() / _BEATS
        self.grace = _GRACE_BEATS * self._beat
        self._heard: dict[tuple[int, str], dict[int, str]] = {}
        self._loss, self._gone = "", set[int]()
        self._news, self._speaking = threading.Condition(), threading.Lock()
        self._pulse = _start_pulse([peer.fileno() for peer in peers.values()], self._beat)
        self._listeners = [_started(self._listen, rank) for rank in peers]

    def say(self, word: str, text: str = "") -> None:
        line = json.dumps([self.job, word, text]).encode() + b"\n"
        with self._speaking:
            for rank in self._peers.keys() - self._gone:
                with suppress(OSError):  # its listener reports that
                    self._peers[rank].sendall(line)

    def heard(self, word: str) -> dict[int, str]:
        """What each rank that said the word in this job said with it."""
        return self._heard.get((self.job, word), {})

    def wait(self, *words: str) -> None:
        """Until each peer has said one of the words, however long a busy one takes."""

        def is_said() -> bool:
            return all(any(rank in self.heard(word) for word in words) for rank in self._peers)

        with self._news:
            self._news.wait_for(lambda: is_said() or self.trouble())
        if not is_said():
            raise RankLost(self.trouble())

    def trouble(self, within: float = 0) -> str:
        """What went wrong on another rank, if anything did or does within so many seconds."""
        with self._news:
            return self._news.wait_for(
                lambda: next(iter(self.heard("failed").values()), self._loss), within
            )

    @contextmanager
    def guarding(self, on_trouble: Callable[[str], None]) -> Iterator[None]:
        """Around collectives. No exception reaches a thread that waits in one, so if it does not
        come out by itself, the process ends."""
        left = threading.Event()

        def guard() -> None:
            while not (trouble := self.trouble()):
                if left.wait(self._beat):
                    return
            with suppress(Exception):
                on_trouble(trouble)
            if not left.wait(self.grace):
                print(f"error: {trouble}", file=sys.stderr, flush=True)
                os._exit(1)

        guarding = _started(guard)
        try:
            yield
        except Exception as error:  # gloo's own error names no rank
            if not isinstance(error, SynvecError) and self.trouble(2 * self._beat):
                raise RankLost(self.trouble()) from None
            raise
        finally:
            left.set()
            guarding.join()

    def close(self) -> None:
        self._pulse.kill()
        self._pulse.wait()
        for peer, listener in zip(self._peers.values(), self._listeners, strict=True):
            with peer, suppress(OSError):
                peer.shutdown(socket.SHUT_RDWR)
                listener.join()

    def _listen(self, rank: int) -> None:
        peer, unread, missed = self._peers[rank], b"", 0
        with selectors.DefaultSelector() as selector, suppress(OSError):
            selector.register(peer, selectors.EVENT_READ)
            # Beats are counted, not seconds, so a job that is suspended as a whole can go on.
            while (missed := 0 if selector.select(self._beat) else missed + 1) < _BEATS:
                if not missed:
                    if not (received := peer.recv(2**16)):
                        break
                    *lines, unread = (unread + received.replace(b"\0", b"")).split(b"\n")
                    for line in lines:
                        self._note(rank, *json.loads(line))
        self._lose(rank, is_frozen=missed == _BEATS)

    def _note(self, rank: int, job: int, word: str, text: str) -> None:
        with self._news:
            self._heard.setdefault((job, word), {})[rank] = text
            self._loss = self._loss or text * (word == "lost")
            self._news.notify_all()

    def _lose(self, rank: int, is_frozen: bool) -> None:
        silence = f"froze: it gave no sign of life for {math.ceil(_BEATS * self._beat)} s"
        loss = f"Rank {rank} {silence if is_frozen else 'ended unexpectedly'}."
        loss += " The same command resumes from the last checkpoint."
        self._gone.add(rank)
        if self._on_loss is not None:
            self._on_loss(loss, is_frozen)
        self._note(rank, self.job, "lost", loss)
        self.say("lost", loss)  # only rank 0 hears all the others


def _start_pulse(descriptors: list[int], seconds: float) -> subprocess.Popen[bytes]:
    script = Path(__file__).with_name("pulse.py")
    return subprocess.Popen(
        [sys.executable, "-I", "-S", *map(str, [script, os.getpid(), seconds, *descriptors])],
        pass_fds=descriptors,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _started(function: Callable[..., None], *arguments: int) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread
