"""Dividing a data set into a dev and a test split by a hash of its items."""

import hashlib
import math
from collections.abc import Container, Sequence

import numpy as np


def in_split(split: str, keys: Sequence[str], dev_share: float = 1 / 2) -> np.ndarray:
    """Return which items are in the split. Those with the same key stay together.

    The keys are shuffled by their hashes, so no seed, order of rows or library can move an item.
    """
    if split == "all":
        return np.ones(len(keys), bool)
    shuffled = sorted(set(keys), key=lambda key: hashlib.sha256(key.encode()).digest())
    dev = set(shuffled[: math.ceil(dev_share * len(shuffled))])
    return np.array([(key in dev) == (split == "dev") for key in keys], bool)


def choose_file(files: Container[str], split: str) -> tuple[str, str]:
    """Return which of the train, dev and test `files` to score, and the split to take of it.

    This is for tasks that train on nothing, so a train file can stand in for a dev file.
    A file that has to serve both splits is halved.
    """
    test = next(name for name in ("test", "dev", "train") if name in files)
    dev = next(name for name in ("dev", "train", "test") if name in files)
    return dev if split == "dev" else test, split if dev == test else "all"
