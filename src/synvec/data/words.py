"""A vocabulary and nothing to train on, for random vectors."""

from synvec.data.base import TrainingData
from synvec.data.batches import Batch


class WordsOnly(TrainingData):
    n_batches = 0

    def __init__(self) -> None:
        super().__init__(epochs=1, batch_size=1, seed=0)

    def batch(self, epoch: int, index: int) -> Batch:
        raise IndexError("there are no batches")
