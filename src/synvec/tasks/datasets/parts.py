"""A dev part and a test part for a data set that comes without them."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np

PARTS = ("all", "dev", "test")


def in_part(part: str, keys: Sequence[str], dev_share: float = 1 / 2) -> np.ndarray:
    """Which items are in the part. Those with the same key stay together.

    The keys are shuffled by their hashes, so no seed, order of rows or library can move an item.
    """
    if part == "all":
        return np.ones(len(keys), bool)
    shuffled = sorted(set(keys), key=lambda key: hashlib.sha256(key.encode()).digest())
    dev = set(shuffled[: math.ceil(dev_share * len(shuffled))])
    return np.array([(key in dev) == (part == "dev") for key in keys], bool)


def part_protocol(part: str) -> dict[str, str]:
    """Results from before there were parts are for the whole, and have no such setting."""
    return {} if part == "all" else {"split": part}
