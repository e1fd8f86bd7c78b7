"""A count-based baseline: positive pointwise mutual information, factorised (Levy et al. 2015)."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from scipy.sparse import csr_array

from synvec.data.cooccurrences import CooccurrenceData
from synvec.disk.files import writing_to
from synvec.errors import SynvecError, check_number
from synvec.models.base import EmbeddingModel

_BYTES_A_CELL = 128  # while a piece of M-bar is worked on
_ITERATIONS = 4  # of the randomised method's power step


class SVD(EmbeddingModel):
    """A word's vector is its row of U, with each column scaled by a power of its singular value."""

    has_steps, named_by = False, ("model", "data")
    data: CooccurrenceData

    def __init__(self, *, dim: int, smoothing: float, shift: float, power: float) -> None:
        super().__init__(dim=dim)
        check_number("model.smoothing", smoothing)
        check_number("model.shift", shift, positive=True)
        check_number("model.power", power)
        self.smoothing, self.shift, self.power = smoothing, shift, power

    def build(self, data: CooccurrenceData) -> None:
        from sklearn.utils.extmath import randomized_svd

        super().build(data)
        with writing_to(data.store.root), TemporaryDirectory(dir=data.store.root) as folder:
            left, values, _ = randomized_svd(
                self.ppmi(Path(folder)),
                self.dim,
                n_iter=_ITERATIONS,
                random_state=data.random().integers(2**32),
            )
        missing = self.dim - len(values)  # a tiny vocabulary has fewer singular values
        self.table = torch.from_numpy(np.pad(left * values**self.power, [(0, 0), (0, missing)]))

    def ppmi(self, folder: Path) -> csr_array:
        """[words, contexts], mapped from files in `folder`, so that it need not fit in memory."""
        shape = len(self.vocabulary), self.data.extractor.n_contexts
        totals = self._totals(shape)
        sizes = sum(np.bincount(w, minlength=shape[0]) for w, _, _ in self._positive(*totals))
        starts = np.append(0, np.cumsum(sizes))
        if starts[-1] == 0:
            raise SynvecError("No pair has a positive PMI. Lower model.shift, or use more text.")
        index = np.int32 if starts[-1] < 2**31 else np.int64  # or SciPy would copy the indexes
        columns, entries = (
            np.memmap(folder / name, kind, "w+", shape=starts[-1])
            for name, kind in (("columns", index), ("entries", np.float32))
        )
        free = starts[:-1].copy()
        for words, contexts, values in self._positive(*totals):
            order, counts = np.argsort(words, kind="stable"), np.bincount(words, minlength=shape[0])
            places = np.repeat(free - counts.cumsum() + counts, counts) + np.arange(len(words))
            columns[places], entries[places] = contexts[order], values[order]
            free += counts
        return csr_array((entries, columns, starts.astype(index)), shape)

    def _totals(self, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's count, and each context's smoothed share."""
        of_words, of_contexts = np.zeros(shape[0]), np.zeros(shape[1])
        for words, contexts, counts in self._pieces():
            of_words += np.bincount(words, counts, shape[0])
            of_contexts += np.bincount(contexts, counts, shape[1])
        smoothed = np.where(of_contexts > 0, of_contexts**self.smoothing, 0)
        return of_words, smoothed / smoothed.sum()

    def _positive(self, totals: np.ndarray, shares: np.ndarray) -> Iterator[list[np.ndarray]]:
        for words, contexts, counts in self._pieces():
            values = np.log(counts / (totals[words] * shares[contexts] * self.shift))
            yield [column[values > 0] for column in (words, contexts, values)]

    def _pieces(self) -> Iterator[list[np.ndarray]]:
        cells, size = self.data.cells, max(1, self.data.memory_bytes // _BYTES_A_CELL)
        for start in range(0, cells.n_cells, size):
            yield cells.read(start, min(start + size, cells.n_cells))
