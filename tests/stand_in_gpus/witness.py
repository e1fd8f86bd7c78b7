"""A model that notes, in `seen/`, which process made it and which GPUs that process saw."""

import json
import os
import time
from pathlib import Path

from synvec.errors import SynvecError
from synvec.sources.random import Random
from synvec.vectors.reference import Reference


class Witness(Random):
    def __init__(self, *, dim, seed, role, base: Reference | None = None):
        super().__init__(dim=dim, seed=seed)
        self.role = role

    def word_vectors(self):
        note = {"process": os.getpid(), "gpus": os.environ["CUDA_VISIBLE_DEVICES"]}
        Path(f"seen/{self.role}-{self.dim}-{self.seed}").write_text(json.dumps(note))
        if self.role == "slow":
            wait_until(lambda: any(Path("seen").glob("last-*")))
        if self.role == "paired":  # it ends only if a second GPU is at work too
            wait_until(lambda: len(list(Path("seen").glob("paired-*"))) > 1)
        if self.role == "failing":
            raise SynvecError("This job fails.")
        return super().word_vectors()


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.1)
    raise SynvecError("No other job came.")
