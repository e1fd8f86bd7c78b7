"""Linking ranks that torchrun or srun started, which know only rank 0's address and one port."""

import os
import secrets
import socket
from contextlib import suppress
from functools import cache

import torch.distributed as dist
from torch.distributed.constants import default_pg_timeout

from synvec.errors import SynvecError
from synvec.training.links import Links, time_limit


@cache
def outside_links(address: str, port: int, rank: int, size: int) -> Links:
    """They last as long as the process, so a rank is watched between a multirun's jobs too."""
    os.environ.update(MASTER_ADDR=address, MASTER_PORT=str(port))
    try:
        store, *_ = next(dist.rendezvous("env://", rank, size))
        store = dist.PrefixStore(f"synvec{os.environ.get('TORCHELASTIC_RESTART_COUNT')}", store)
        return Links(_accept(store, size) if rank == 0 else {0: _connect(store, address, rank)})
    except (dist.DistError, OSError) as error:
        raise SynvecError(
            f"Rank {rank} could not meet the others at {address}:{port} ({error}). Check that all "
            "ranks were started, and that their machines can reach each other."
        ) from error


def _accept(store: dist.Store, size: int) -> dict[int, socket.socket]:
    passwords = {secrets.token_hex(16): rank for rank in range(1, size)}
    both = socket.has_dualstack_ipv6()
    family, peers = socket.AF_INET6 if both else socket.AF_INET, dict[int, socket.socket]()
    with socket.create_server(("", 0), family=family, dualstack_ipv6=both) as server:
        server.settimeout(default_pg_timeout.total_seconds())
        for password, rank in passwords.items():
            store.set(f"invitation{rank}", f"{server.getsockname()[1]} {password}")
        while len(peers) < size - 1:
            peer, _ = server.accept()
            peer.settimeout(time_limit())
            with suppress(KeyError, OSError):  # a stranger
                peers[passwords[peer.recv(32).decode("latin-1")]] = peer
    for peer in peers.values():
        peer.settimeout(None)
        peer.sendall(b"\0")
    return peers


def _connect(store: dist.Store, address: str, rank: int) -> socket.socket:
    port, password = store.get(f"invitation{rank}").split()
    peer = socket.create_connection((address, int(port)))
    peer.sendall(password)
    peer.recv(1)  # rank 0 begins to beat once all have come
    return peer
