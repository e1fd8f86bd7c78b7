"""Four stand-in GPUs, of which number 2 is full. They answer synvec's check, and nothing else."""

import os
from itertools import takewhile

import torch

CARDS = ["0", "1", "2", "3"]
FULL = "2"
_ones = torch.ones


def visible():
    """CUDA ignores a name that it does not know, and all names after it."""
    names = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(CARDS)).split(",")
    return list(takewhile(CARDS.__contains__, names))


def ones(*size, device=None, **options):
    if str(device).startswith("cuda"):
        if visible()[torch.device(device).index] == FULL:
            raise RuntimeError("CUDA error: out of memory\nCUDA kernel errors might be reported")
        device = "cpu"
    return _ones(*size, device=device, **options)


def install(patch=setattr):
    patch(torch.cuda, "device_count", lambda: len(visible()))
    patch(torch, "ones", ones)
