"""Batches of cells of the co-occurrence matrix, for GloVe."""

from typing import Any

import numpy as np
import torch

from synvec.contexts.cooccurrences import WEIGHTINGS, CooccurrenceFile
from synvec.corpus.encoded import EncodedCorpus
from synvec.data.batches import Cooccurrences
from synvec.data.contexts import ContextData
from synvec.disk.store import Store
from synvec.errors import check_choice


class CooccurrenceData(ContextData):
    """Reads batches of `batch_size` cells from a file that stores them shuffled."""

    def __init__(self, *, weighting: str, memory_gb: float, **context_settings: Any) -> None:
        super().__init__(**context_settings)
        check_choice("context.weighting", weighting, WEIGHTINGS)
        self.weighting = weighting
        self.memory_bytes = int(memory_gb * 2**30)

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int, world_size: int) -> None:
        super().prepare(corpus, store, threads, world_size)
        self.cells = CooccurrenceFile(
            self.extractor, weighting=self.weighting, memory_bytes=self.memory_bytes, store=store
        )
        self.facts["cooccurrences"] = self.cells.key
        self.n_batches = self.count_batches(self.cells.n_cells)

    def batch(self, epoch: int, index: int) -> Cooccurrences:
        words, contexts, counts = self.cells.read(*self.batch_range(self.cells.n_cells, index))
        first_token, last_token = self.batch_range(self.corpus.n_tokens, index)
        arrays = words, contexts, counts.astype(np.float32)
        return Cooccurrences._make([*map(torch.from_numpy, arrays), last_token - first_token])
