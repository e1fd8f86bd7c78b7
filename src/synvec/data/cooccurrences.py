"""Cells of M-bar, for GloVe."""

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
    """`batch_size` counts cells. They are stored shuffled, and each epoch shuffles the batches."""

    def __init__(self, *, weighting: str, memory_gb: float, **context_settings: Any) -> None:
        super().__init__(**context_settings)
        check_choice("context.weighting", weighting, WEIGHTINGS)
        self.weighting, self.memory_bytes = weighting, int(memory_gb * 2**30)

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int, world_size: int) -> None:
        super().prepare(corpus, store, threads, world_size)
        self.cells = CooccurrenceFile(
            self.extractor, weighting=self.weighting, memory_bytes=self.memory_bytes, store=store
        )
        self.facts["cooccurrences"] = self.cells.key
        self.n_batches = self.count_batches(self.cells.n_cells)

    def batch(self, epoch: int, index: int) -> Cooccurrences:
        words, contexts, counts = self.cells.read(*self._share(self.cells.n_cells, index))
        first_token, last_token = self._share(self.corpus.n_tokens, index)
        arrays = words, contexts, counts.astype(np.float32)
        return Cooccurrences._make([*map(torch.from_numpy, arrays), last_token - first_token])

    def _share(self, total: int, index: int) -> tuple[int, int]:
        return total * index // self.n_batches, total * (index + 1) // self.n_batches
